"""`dependency-gone`: the page offers as in use a library that the manifests dropped, and that no code still uses."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import stack
from memory_hygiene.facts.context import CheckContext, Result, serves, uncommitted
from memory_hygiene.repo.dropped import Dropped, words
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_RULE = "dependency-gone"
_MOST_READ = 40  # files that have a library's name; with more, it is in use or a common word
_MOST_SEARCHED = 6  # manifests whose history is read, for one library
_MOST_MENTIONS = 50
_IN_A_WORD = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256)).lower()
_IMPORTS = r"\b(?:import|from|require\w*|use|using|extern|include|alias)\b|::|^\s*(?:\w+ )?\"[^\"]*\"$"
_MEANS = re.compile(r"(?i)(?:\b(?:with|via|through|by|in|on|mit|con|com|avec)|\+)[ `*]+$")
_USING = re.compile(r"(?i)\b(?:uses?|using|(?:built|depends) on|via|powered by)[ *]+$")
_A_WORD = re.compile(r"\w[ *]+$")
_ALONE = re.compile(r"(?m)\**(?: *(?:$|[^\w\s])| (?:and|to|as|with|in|v?\d[\d.]*|crate|gem|library|package)\b)")
_PURPOSE = re.compile(r"[`*]* (?:for|handles|provides|manages|powers|is used)\b")


def read(statements: Statements) -> Iterator[Fact]:
    """Any word may be a library's name, and only the manifests can tell. So each block of prose is one fact."""
    for block in statements.outline.blocks:
        if block.kind not in ("code", "comment"):
            yield Fact("dependency", "", block.start, block.end, 0, form="block")


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    if context.around.repo is None:
        return None
    block, statements, mentions = facts[0], context.statements, context.once(_mentions)
    here = [(fact, rows) for fact, rows in mentions if block.start <= fact.start < block.end]
    gone: dict[str, Result] = {}
    for fact, rows in here:
        if fact.target in gone or not _is_offered(fact, statements) or _is_in_code(fact, rows, context):
            continue
        namesakes = (each for each, _ in mentions if each.target == fact.target)
        if any(statements.reader.read(each.start, each.end).removed for each in namesakes):
            continue  # the page tells of the removal itself
        if result := _removal(fact, rows, context):
            gone[fact.target] = result
    if not gone:
        return None
    first, *others = {each.facts[0].end: each for each in gone.values()}.values()
    more = ", ".join(f"`{each.facts[0].subject}`" for each in others)
    return first._replace(observed=f"{first.observed}; also gone: {more}", also=tuple(others)) if more else first


def _mentions(context: CheckContext) -> list[tuple[Fact, list[Dropped]]]:
    dropped, text = context.revision.manifests.dropped(), context.page.text
    on_page = set(text.encode("ascii", "replace").translate(_IN_A_WORD).decode().split()) if dropped else set()
    by_spelling: dict[str, list[Dropped]] = {}
    for row in dict.fromkeys(row for word in sorted(on_page & dropped.keys()) for row in dropped[word]):
        if serves(row.path, context.prefix) and (on_page >= {*words(row.spelling)} or _joined(row.spelling) in on_page):
            by_spelling.setdefault(row.spelling, []).append(row)
    mentions = []
    for spelling, rows in by_spelling.items():
        name = "[-_./: ]?".join(words(spelling))
        pattern = rf"(?ai)(?<![\w@/.-])@?{name}(?:\.js)?(?![\w(-]|\.\w)"
        for found in [*re.finditer(pattern, text)][:_MOST_MENTIONS]:
            if context.statements.is_told(found.start()):
                mentions.append((context.statements.fact("dependency", *found.span(), spelling), rows))
    return mentions


def _is_offered(fact: Fact, statements: Statements) -> bool:
    text, statement = statements.page.text, statements.at(fact.start)
    code = statements.outline.code_around(fact.start)
    if code and not re.fullmatch(r"(?:[@ =^~>]+v?\d[\w.]*)?", text[code[0] : fact.start] + text[fact.end : code[1]]):
        return False  # part of a command, a path or an expression
    if " " in fact.subject and fact.subject.islower():
        return False  # "file type" is no name
    before, purpose = text[max(statement.start, fact.start - 20) : fact.start], _PURPOSE.match(text, fact.end)
    if code or not (fact.subject.isalpha() and fact.subject.islower()):
        is_said = (
            purpose
            or stack.is_listed(fact, statements)
            or stack.is_used(fact, statements, 40)
            or stack.is_described(fact, statements)
            or stack.is_in_a_row(fact, statements)
            or _MEANS.search(before)
            or (statement.block.kind == "heading" and len(statement.text.split()) <= 4)
        )
    else:
        # It may be an ordinary word, unless it stands where only a name can.
        is_placed = purpose or _ALONE.match(text, fact.end)
        is_led = _USING.search(before) or (purpose and not _A_WORD.search(before))
        is_said = bool(is_placed and (is_led or stack.is_listed(fact, statements, 0)))
    return bool(is_said) and not stack.is_denied(fact, statements) and not statements.past(fact)


def _is_in_code(fact: Fact, rows: list[Dropped], context: CheckContext) -> bool:
    """It may come with another package, be vendored, or be a service that is now reached without its library."""
    revision, parts = context.revision, words(fact.target)
    longest = max(parts, key=len)
    forms = {"_".join(parts), "".join(parts), longest, *re.findall(r"\w+", fact.subject)} - ({*parts} - {longest})
    spellings = sorted({each for form in forms for each in (form, form.capitalize(), form.upper())})
    if any(revision.paths.ending(each) for each in sorted({fact.subject, fact.target})):
        return True
    files = sorted({path for each in spellings for path in revision.code.files_with(each) if "lock" not in path})
    # A list of dependencies is about packages. Elsewhere, the word may stand for whatever does that work now.
    is_package = any(_joined(row.name) == _joined(fact.subject) for row in rows) and stack.is_listed(
        fact, context.statements
    )
    if len(parts) == 1 and len(files) > _MOST_READ:
        return True
    name = re.compile(rf"(?im)^.*(?<![a-z]){'[-_./:]?'.join(parts)}.*$")
    for path in files[: _MOST_READ * 10]:
        lines = name.findall(context.contents.code(context.file(path)) or "") if _may_have(path, name, context) else ()
        is_program = not filenames.is_source(path) or path.endswith((".sh", ".html")) or ".config." in path
        if any(is_program or not is_package or re.search(_IMPORTS, line) for line in lines):
            return True
    return not revision.code.is_whole()


def _may_have(path: str, name: re.Pattern[str], context: CheckContext) -> bool:
    return not filenames.is_memory(path) and bool(name.search(context.contents.text(context.file(path)) or ""))


def _removal(fact: Fact, rows: list[Dropped], context: CheckContext) -> Result | None:
    manifests = context.revision.manifests
    if {row.path for row in rows} & {*manifests.unreadable()}:
        return Result("unknown", f"the manifest that had `{fact.subject}` cannot be read", facts=[fact])
    for row in rows:
        if row.path in manifests.declaring(row.name, True):
            return uncommitted(_RULE, f"`{fact.subject}` is gone from {row.path}")._replace(facts=[fact])
    removals = ((manifests.dependency_removal(row.path, row.name), row) for row in rows[:_MOST_SEARCHED])
    if not (last := max(((commit, row) for commit, row in removals if commit), default=None)):
        return None
    commit, row = last
    observed = f"`{fact.subject}` is no longer a dependency: {row.path} had {row.name}, and no manifest has it now"
    return Result("false", observed, _RULE, context.proof("removed", commit, row.path), commit=commit, facts=[fact])


def _joined(name: str) -> str:
    return "".join(words(name))
