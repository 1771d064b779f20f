"""`version-changed`: the page states a version of a dependency, a tool or the project, and the manifests differ."""

import re
from dataclasses import replace
from posixpath import basename

from memory_hygiene.core.model import Edit, Fact, Proof
from memory_hygiene.facts import severity, stack, stated_versions
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted, serves, uncommitted
from memory_hygiene.repo.formats.manifest import OWN, Version, digits
from memory_hygiene.repo.manifests import Listed, is_aside
from memory_hygiene.statements.page import Statements

read = stated_versions.read

_RULE = "version-changed"
_MOST_SEARCHED = 8  # files whose history is read, for one version
_NEAR = 40  # characters
_FEW = 4  # words before a name; after more, the entry describes something else
# A standard, a model or a server has versions of its own, which its client library does not share.
_NAMESAKES = re.compile(
    r"oauth2?|openid|uuid|https?|json.*|ya?ml|toml|xml|html|css|tls|ssl|openapi|swagger|graphql|unicode|markdown|sqlite3?"
    r"|openai|anthropic|claude|gemini|llama|whisper|redis|postgres|pg|mysql|mariadb|mongodb|elasticsearch|kafka|neo4j"
    r"|docker|kubernetes|git|protobuf|webgl|opengl|cuda|windows|chrome|chromium|ffmpeg|stripe|lua|semver|base|zip"
)
_OTHER_NAME = re.compile(r"\b(?!(?:Min|Minimum|Requires?d?|Needs?|Uses?|Using|Targets?|An?|The|Install) )[A-Z][\w.]* $")
_PLATFORMS = ("ios", "macos", "tvos", "watchos", "ubuntu", "windows", "debian", "alpine")


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    manifests, statements, text = context.revision.manifests, context.statements, context.page.text
    subjects = stated_versions.subjects(facts[0])
    if not subjects or (key := manifests.first_known(tuple(subjects))) is None:
        return None
    # Leaves out the words before the name, as in "Avoid React 18".
    named = (replace(each, start=each.start + subjects[key], subject=each.subject[subjects[key] :]) for each in facts)
    facts = [each for each in named if not stated_versions.is_bound(each, text) and not statements.past(each)]
    listed = _in_scope(manifests.versions(key), context.package(facts)) if facts else []
    if not any(map(_is_library, listed)):
        # Most that is said of "iOS 18" or "Node 20" is about those, and not about what the project asks for.
        facts = [each for each in facts if _is_in_use(each, statements, is_tool=True)]
    if all(each.form == "tag" for each in facts):
        listed = [row for row in listed if row[1].role == "image"] or listed
    is_label = key in ("msrv", "minsdk")
    exact = [each for each in facts if is_label or not stated_versions.is_minimum(each, text)]
    if not exact:
        listed = _minimums(listed)
    if not facts or not listed:
        return None
    facts, stated = exact or facts, _spelled(key, facts[0].stated)
    if where := next((path for path, version in listed if _shows(version, stated)), None):
        proofs = tuple(Proof("version", each.start, each.end) for each in exact if _is_sure(key, listed, each, context))
        return Result("holds", f"`{SUBJECT}` agrees with {where}", proofs=proofs)
    is_shown = {*map(basename, manifests.unreadable())}.isdisjoint(basename(path) for path, _ in listed)
    may_differ = is_shown and (exact or all(version.exceeds(stated) for _, version in listed))
    if may_differ and (result := _differing(key, facts, listed, context)):
        return result
    return Result("unknown", f"`{SUBJECT}` is not the version that {listed[0][0]} gives") if key != OWN else None


def _differing(key: str, facts: list[Fact], listed: Listed, context: CheckContext) -> Result | None:
    manifests, statements, stated = context.revision.manifests, context.statements, _spelled(key, facts[0].stated)
    rows = [row for row in listed if not row[1].admits(stated)]
    had = {(path, each.name) for path, each in manifests.versions(key, True) if each.agrees(stated)}
    if row := next((row for row in rows if (row[0], row[1].name) in had), None):
        return uncommitted(_RULE, _observed(stated, *row))._replace(facts=facts)
    in_use = [each for each in facts if _is_in_use(each, statements)]
    entries = [each for each in in_use if len(rows) == len(listed) and _is_entry(key, each, rows, statements)]
    searched = ((manifests.version_change(path, now, stated), path, now) for path, now in rows[:_MOST_SEARCHED])
    change = next((each for each in searched if each[0]), None)
    if change is None and not entries:
        return None
    commit, path, now = change or (None, *rows[0])
    # Of several that the file has, such as a matrix, none is the one to write.
    rivals = {_cut(each, stated) for at, each in rows if (at, each.role) == (path, now.role) or not commit}
    new, observed = _cut(now, stated), _observed(stated, path, now)
    evidence = context.proof("changed", commit, path) if commit else context.place(path)

    def repair(fact: Fact) -> Edit | None:
        early = re.compile(rf"{stated_versions.PRERELEASE}(?:\.?\d+)*").match(context.page.text, fact.end)
        # The version of today may be a prerelease as well, of which only the number is kept.
        is_plain = len(rivals) == 1 and not (
            early and f"{now.number}-" in (context.contents.text(context.file(path)) or "")
        )
        start, end = fact.end - len(fact.stated), early.end() if early else fact.end
        return context.page.splice(start, end, new) if is_plain and fact in in_use else None

    fix = f"Write {new}." if in_use else f"Check that this still holds for {new}."
    if commit is None or (entries and severity.written(entries[0], commit, context) == "after"):
        return contradicted(_RULE, observed, evidence)._replace(fix=fix, facts=entries, repair=repair)
    doubt = "" if in_use else "the line may be about that version, and not about the one in use"
    return Result(
        "false",
        observed,
        _RULE,
        evidence,
        fix,
        commit,
        doubt=doubt,
        facts=in_use or facts,
        repair=repair,
        now=new * (len(rivals) == 1),
    )


def _in_scope(every: Listed, package: str) -> Listed:
    """The most telling first: a manifest before a workflow, and the top before a sub-project."""
    rows = [row for row in every if row[0].startswith(package)] or [row for row in every if serves(row[0], package)]
    rows = [row for row in rows if not is_aside(row[0].removeprefix(package))]
    return sorted(rows, key=lambda row: (row[1].role in ("image", "action", "ci", "mode"), row[0].count("/")))


def _minimums(listed: Listed) -> Listed:
    """That of the top file stands for the project. Without one, any sub-project's may be meant."""
    rows = [row for row in listed if row[1].role == "minimum"]
    return [row for row in rows if "/" not in row[0]] or rows


def _is_library(row: tuple[str, Version]) -> bool:
    return row[1].role == "package" and row[1].name not in ("node", "python")


def _shows(version: Version, stated: str) -> bool:
    """The tag `15` does not show that the server is 15.4."""
    return version.agrees(stated) and not any(digits(stated)[len(digits(version.number)) :])


def _is_sure(key: str, listed: Listed, fact: Fact, context: CheckContext) -> bool:
    """A range proves only the digits that it fixes, and every manifest must fix them alike."""
    if not all(f"{version.fixed}.".startswith(f"{fact.stated}.") for _, version in listed):
        return False
    # Uncommitted work is on no branch yet, so it proves nothing to memory that serves them all.
    return not context.record.shared or {*listed} <= {*context.revision.manifests.versions(key, True)}


def _is_in_use(fact: Fact, statements: Statements, *, is_tool: bool = False) -> bool:
    """A list of the stack and "we use X 1.2" go wrong with an upgrade; "X 1.2 has a bug" stays true."""
    is_said = (
        len(statements.at(fact.start).text) < len(fact.subject) + 12
        or re.search(r"\w[:@]v?\d", fact.subject)
        or stack.is_listed(fact, statements)
        or stack.is_described(fact, statements)
        or stack.is_in_a_row(fact, statements)
        or (stack.is_used(fact, statements, _NEAR) if is_tool else stack.is_used(fact, statements))
    )
    if not is_said or statements.reader.looks_back(fact.start):
        return False
    return not (stack.is_denied(fact, statements) or stack.is_incidental(fact, statements))


def _is_entry(key: str, fact: Fact, rows: Listed, statements: Statements) -> bool:
    """Whether the page surely means what these are the versions of, although they may never have agreed."""
    roles, stated = {version.role for _, version in rows}, digits(_spelled(key, fact.stated))
    if key == OWN:
        numbers = {version.number for _, version in rows}
        is_kept_up = len(numbers) == 1 and not re.fullmatch(r"[01](?:\.[01])*", numbers.pop())
        return is_kept_up and len(stated) == 3 and bool(re.match(r"(?i)(?:current|app|project|package) ", fact.subject))
    # "Testing Library React 14" is not about React.
    if _OTHER_NAME.search(fact.target[: len(fact.target) - _named(fact)]):
        return False
    if roles <= {"ci", "image", "mode"} and not ("image" in roles and _NAMESAKES.fullmatch(key)):
        return False  # a developer may well run another
    if ("package" in roles and _NAMESAKES.fullmatch(key)) or (key in _PLATFORMS and roles != {"minimum"}):
        return False
    # Far from every version that the project has, it counts something else.
    firsts = [digits(version.number)[0] for _, version in rows]
    if not any(abs(first - stated[0]) <= max(2, first // 2) and (first or len(stated) > 1) for first in firsts):
        return False
    if stack.is_listed(fact, statements, _FEW):
        return True
    return key not in _PLATFORMS and (stack.is_described(fact, statements, _FEW) or stack.is_in_a_row(fact, statements))


def _named(fact: Fact) -> int:
    """How many characters at the end of its words are still in its subject."""
    return next((size for size in range(len(fact.target), 0, -1) if fact.subject.startswith(fact.target[-size:])), 0)


def _spelled(key: str, stated: str) -> str:
    """Java 1.8 is Java 8."""
    return stated.removeprefix("1.") if key == "java" else stated


def _cut(version: Version, stated: str) -> str:
    """To as many digits as the page gives."""
    return ".".join(version.number.split(".")[: stated.count(".") + 1])


def _observed(stated: str, path: str, now: Version) -> str:
    verb = "requires" if now.role == "minimum" else "has"
    return f"the page says {stated}, but {path} now {verb} {now.name or 'version'} {now.number}"
