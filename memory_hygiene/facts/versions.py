"""`version-changed`: the page states a version that the manifest once had and has no longer."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact, Proof
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, serves, uncommitted
from memory_hygiene.repo.manifest_formats import OWN
from memory_hygiene.repo.manifests import Manifests, key_of
from memory_hygiene.statements.page import Statements

_NUMBER = re.compile(r"\d(?<=[ @=`*(v^~]\d)\d{0,3}(?:\.\d{1,4}){0,2}(?![\w%+/:-]|[.,]\w| ?\+)")
_NAME_BEFORE = re.compile(
    r"(?<![\w@/.-])((?:[A-Z][a-z]{1,12} (?=[A-Z]))?@?[A-Za-z][\w./-]*+)"
    r"(?:@|==|[`*]{0,3}(?::[`*]{0,2}|(?: is)?(?: pinned)?(?: at| to| on)?(?: version)?| +\|) +[`*(]{0,3})[v^~]?$"
)
_OWN_WORDS = {"version", "currentversion", "projectversion", "appversion", "packageversion"}
# A version after or before these is a bound, a step of an upgrade, or where some behaviour was seen.
_BOUND = (
    r"(?i)(?:\b(?:since|from|before|after|until|least|minimum|min|upgrad\w+|bump\w*|migrat\w+"
    r"|(?:added|fixed|introduced|bug|removed|new|broken) in)|[<>≥≤]=?)(?: \w+)?[\s`*:(]*$"
)
_STEP = r"(?i)[`*]* ?(?:→|->|=>|to v?\d|or (?:later|newer|higher|above)|and (?:later|up|above))"
_IN_USE = (
    r"(?i)\b(?:use|uses|using|(?:we're|are|is) (?:on|at)|pinned|pins|built (?:on|with)|depends on|runs? on|stack"
    r"|requires?|needs?|dependenc\w+|deps|current(?:ly)?|versions?|frameworks?|librar\w+|technolog\w+)\b"
    r"|技術|技术|기술|依存|依赖|стек"
)


def read(statements: Statements) -> Iterator[Fact]:
    """Any name before a number, which is `stated`. The manifests decide which names are dependencies."""
    text = statements.page.text
    for number in _NUMBER.finditer(text):
        if "." not in number[0] and len(number[0]) > 2:
            continue
        name = _NAME_BEFORE.search(text, max(0, number.start() - 80), number.start())
        if name and ("." in number[0] or name[1][0].isupper() or "@" in name[0]) and statements.is_told(name.start()):
            yield statements.fact("version", name.start(), number.end(), name[1], number[0])


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    manifests, statements, stated = context.revision.manifests, context.statements, facts[0].stated
    if (name := _dependency(facts[0].target, manifests)) is None:
        return None
    facts = [each for each in facts if not statements.past(each) and not _is_bound(context.page.text, each)]
    package, every = context.package(facts), manifests.versions(name)
    listed = [row for row in every if row[0].startswith(package)] or [row for row in every if serves(row[0], package)]
    if not facts or not listed:
        return None
    if where := next((path for path, version in listed if version.agrees(stated)), None):
        # A range proves only the digits that it fixes, and every manifest must fix them alike.
        is_exact = all(f"{version.fixed}.".startswith(f"{stated}.") for _, version in listed)
        # Uncommitted work is on no branch yet, so it proves nothing to memory that serves them all.
        is_exact &= not context.record.shared or {*listed} <= {*manifests.versions(name, True)}
        proofs = tuple(_proof(each, name, manifests) for each in facts if is_exact)
        return Result("holds", f"`{SUBJECT}` agrees with {where}", proofs=proofs)
    now = {path: version.number for path, version in listed}
    if had := [path for path, version in manifests.versions(name, True) if path in now and version.agrees(stated)]:
        observed = f"the page says {stated}, but {had[0]} now has {now[had[0]]}"
        return uncommitted("version-changed", observed)._replace(facts=facts)
    changes = [(commit, path) for path in now if (commit := manifests.version_change(path, name, stated))]
    if not changes:
        return Result("unknown", f"`{SUBJECT}` is not the version in {listed[0][0]}") if name else None
    commit, path = max(changes)
    in_use = [each for each in facts if _says_in_use(each, statements)]
    # A loose range such as ">=1.2" says nothing of the digits after it.
    new = ".".join(now[path].split(".")[: stated.count(".") + 1])
    return Result(
        "false",
        f"the page says {stated}, but {path} now has {name or 'version'} {now[path]}",
        "version-changed",
        context.proof("changed", commit, path),
        f"Write {new}." if in_use else f"Check that this still holds for {new}.",
        commit,
        doubt="" if in_use else "the line may be about that version, and not about the one in use",
        facts=facts,
        repair=lambda fact: context.page.splice(fact.end - len(stated), fact.end, new) if fact in in_use else None,
    )


def _proof(fact: Fact, name: str, manifests: Manifests) -> Proof:
    """Leaves out a word before the dependency's name, as in "Avoid React 18"."""
    first, _, last = fact.target.rpartition(" ")
    extra = len(first) + 1 if first and name != OWN and _dependency(last, manifests) == name else 0
    return Proof("version", fact.start + extra, fact.end)


def _is_bound(text: str, fact: Fact) -> bool:
    last_word = fact.start + fact.target.rfind(" ") + 1
    before, after = text[max(0, last_word - 40) : last_word], text[fact.end : fact.end + 20]
    return bool(re.search(_BOUND, before) or re.match(_STEP, after))


def _says_in_use(fact: Fact, statements: Statements) -> bool:
    """A list of the stack and "we use X 1.2" go wrong with an upgrade; "X 1.2 has a bug" stays true."""
    statement = statements.at(fact.start)
    if statements.reader.looks_back(fact.start):
        return False
    if len(statement.text) < len(fact.subject) + 12:
        return True
    above = [text[:100] for text in statements.context(statement) if statement.block.kind != "text"]
    opening = statements.page.text[max(statement.start, fact.start - 100) : fact.end]
    return any(re.search(_IN_USE, text) for text in (opening, *above))


def _dependency(written: str, manifests: Manifests) -> str | None:
    """The manifests' name for "Next.js", "Tailwind CSS" or "Uses React"."""
    for key in map(key_of, (written, written.rpartition(" ")[2])):
        if key in _OWN_WORDS:
            return OWN if key_of(written) in _OWN_WORDS else None
        if name := manifests.dependency(key):
            return name
    return None
