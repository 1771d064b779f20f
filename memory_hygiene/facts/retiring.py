"""Repairs for false words that have no successor: strike them into the archive, or mark them as past.

Striking comes first only where nothing else is lost by it: for an entry of its own, or an item of a list.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_hygiene.core.model import Archive, Edit, Fact, Finding, Repair, Splice
from memory_hygiene.facts import markup
from memory_hygiene.facts.context import Result
from memory_hygiene.facts.severity import Judged
from memory_hygiene.pages import links
from memory_hygiene.statements import listings, marks, names, places, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import comments
from memory_hygiene.text.markdown import Block, Span

_GONE = {"path-gone", "symbol-gone", "section-gone", "dependency-gone", "script-gone", "command-gone", "schema-changed"}
_ITEM = r"(?:\*\*)?(?:`[^`\n]+`|[\w@./-]*[\w/]\??)(?:\*\*)?(?: \([^()\n]{1,40}\))?"
_RUN = re.compile(rf"(?:^|(?<=[({{|#—–:]) ?|(?<=:\*\*) |(?<= - ))({_ITEM}(?:, {_ITEM})+)(?= *(?:[)}}|;]|\.(?:\s|$)|$))")
_BEFORE_ENTRY = re.compile(r"[\s*`\d|]*(?:(?:fn|def|struct|class|enum) )?")
_AFTER_ENTRY = re.compile(r"(?:\(\))?[`*]*(?: *$| *[|:(—–]|\*\*| -+ )")
_LABEL = re.compile(r"[^`:\n]{1,40}:\** `?")
_MARGIN = re.compile(r"[\s>]*(?:[-*+•]|\d+[.)])?[\s|]*")
_LONGEST_ENTRY = 200  # characters


def with_repairs(page: Sequence[Judged], statements: Statements) -> Iterator[Finding]:
    """The page's findings. Each error's repair then covers all of its false words, where their place allows."""
    errors = [each for each in page if each.finding and each.finding.severity == "error"]
    gone = {fact.start for each in errors for fact, result in each.unrepaired if _is_gone(result)}
    for judged in page:
        if finding := judged.finding:
            is_archived = finding.repair and isinstance(finding.repair.edits[0], Archive)
            is_open = finding.severity == "error" and judged.unrepaired and not is_archived
            yield _repaired(finding, judged, gone, statements) if is_open else finding


def _repaired(finding: Finding, judged: Judged, gone: set[int], statements: Statements) -> Finding:
    known = finding.repair.edits if finding.repair else ()
    notes = [_marked(fact, result, statements) for fact, result in judged.unrepaired]
    clean = [_struck_alone(fact, gone, statements) if fact.start in gone else None for fact, _ in judged.unrepaired]
    if all(result.moved_to for _, result in judged.unrepaired):
        return replace(finding, repair=Repair("update", _apart(*known, *notes))) if any(notes) else finding
    marked = _apart(*known, *notes) if all(notes) else ()
    whole = [own or _struck(fact, statements) for own, (fact, _) in zip(clean, judged.unrepaired, strict=True)]
    struck = _apart(*known, *whole) if all(whole) else ()
    mixed = [own or note for own, note in zip(clean, notes, strict=True)]
    if any(clean) and all(mixed):
        fix = "Strike it into the archive" + ", or mark it as past" * bool(marked)
        repair = Repair("update", _apart(*known, *mixed), way="strike", instead=marked)
    elif marked:
        fix = "Mark it as past" + ", or strike the statement" * bool(struck)
        repair = Repair("update", marked, way="mark", instead=struck)
    else:
        return finding
    return replace(finding, repair=repair, fix=finding.fix if known else f"{fix}.")


def _is_gone(result: Result) -> bool:
    return (result.rule in _GONE or result.is_gone) and not result.moved_to


def _marked(fact: Fact, result: Result, statements: Statements) -> Splice | None:
    page, outline, is_gone = statements.page, statements.outline, _is_gone(result)
    block, at = outline.block_at(fact.start), marks.place(outline, fact.start, fact.end)
    # A note stands after the whole of a quotation, of which the rest may still be there.
    is_gone = is_gone and not _is_quoted_with_others(fact, statements)
    if block is None or not (result.commit or result.moved_to or is_gone):
        return None
    if result.of_absence and page.text.startswith("[ ]", block.start) and _is_alone(fact, block, statements):
        return page.splice(block.start, block.start + 3, "[x]")
    verb = "done" if result.of_absence else "gone" if is_gone else "changed"
    sha = result.commit.sha if result.commit else ""
    note = marks.since(verb, sha, "" if block.kind == "code" else result.now)
    if result.moved_to:
        note = f"(moved to {result.moved_to})" if block.kind == "code" else f"(moved to `{result.moved_to}`)"
    if block.kind != "code":
        plain = [] if result.moved_to else [marks.since(verb, sha)]  # for where today's value would break the markup
        splices = (page.splice(at, at, f" {each}") for each in (note, *plain))
        return next((each for each in splices if markup.survives(page, each, is_note=True)), None)
    line, ending = page.lines[fact.line - 1], "sh" if _is_plain(block) else tokens.ending_of(block.language)
    opener = next((each for each in ("#", "//", "--") if not comments.removed(f"a.{ending}", f"{each} a")), "")
    if not opener or line.rstrip().endswith("\\"):
        return None
    has_comment = comments.removed(f"a.{ending}", line) != line
    return page.splice(at, at, f" {note}" if has_comment else f"  {opener} {note}")


def _struck_alone(fact: Fact, gone: set[int], statements: Statements) -> Splice | None:
    """Takes out an item of a list, or an entry that is about nothing else."""
    page, block = statements.page, statements.outline.block_at(fact.start)
    if block is None or block.kind in ("front", "heading") or not _is_sure(block, statements):
        return None
    if block.kind == "code":
        return _undrawn(fact, block, statements)
    items = _items_around(fact, block, statements)
    lost = [any(start <= each < end for each in gone) for start, end in items]
    if not all(lost):
        if fact.kind != "member" and _is_quoted_with_others(fact, statements):
            return None  # what is left would be code that no one wrote
        at = next(number for number, (_, end) in enumerate(items) if fact.start < end)
        # Each takes the comma on the side away from the first item that stays, so that no two overlap.
        span = (items[at][0], items[at + 1][0]) if all(lost[:at]) else (items[at - 1][1], items[at][1])
        return page.splice(*span, "", keep=True)
    first, last = (items[0][0], items[-1][1]) if items else (fact.start, fact.end)
    before, after = page.text[block.start : first], page.text[last : block.end]
    is_entry = (_BEFORE_ENTRY.fullmatch(before) and _AFTER_ENTRY.match(after)) or (
        _LABEL.fullmatch(before) and not after.strip("`*. ")
    )
    others = (each.start for each in _cited(block, statements) if not first <= each.start < last)
    is_bullet = block.kind == "row" or not re.search(r"\d", page.text[page.line_span(fact.line)[0] : block.start])
    is_short = block.end - block.start <= _LONGEST_ENTRY and len(statements.outline.sentences(block)) == 1
    # A link to anything else may be all that leads there, as in an index.
    own = (each for each in links.find(page) if block.start <= each.start < block.end)
    leads_on = any(not any(each.target_start <= at < each.target_end for at in gone) for each in own)
    if is_entry and block.kind != "text" and is_bullet and is_short and gone.issuperset(others) and not leads_on:
        return _struck(fact, statements)
    return None


def _struck(fact: Fact, statements: Statements) -> Splice | None:
    """Takes out the whole statement. None where that would break the markup, or what stands under it."""
    page, outline, (start, end, block, _) = statements.page, statements.outline, statements.at(fact.start)
    text = page.text[start:end].rstrip()
    if not text or block.kind in ("front", "heading", "code") or not _is_sure(block, statements):
        return None
    if any(text.count(each) % 2 for each in ("**", "`", "~~")) or text.count("(") != text.count(")"):
        return None
    first, last = page.line_span(page.line_of(start), page.line_of(start + len(text) - 1))
    if len(outline.sentences(block)) == 1 and _MARGIN.fullmatch(page.text[first:start]):
        leads = any(each.lead is block for each in outline.blocks)
        return None if leads and block.kind != "text" else page.splice(first, last, "", keep=True)
    if end == block.end:
        start = block.start + len(page.text[block.start : start].rstrip())
    return page.splice(start, end, "", keep=True)


def _undrawn(fact: Fact, block: Block, statements: Statements) -> Splice | None:
    """Takes an entry out of a drawing, with all that is drawn in it."""
    page = statements.page
    entries = next((each.entries for each in listings.read(statements) if each.block is block), [])
    if not (own := next((each for each in entries if each.start == fact.start), None)):
        return None
    if "," in own.note[:2] or own is entries[0]:
        return None
    column, last = own.start - page.line_span(fact.line)[0], fact.line
    while last < page.line_of(block.end - 1) and len(re.split(r"[\w.#]", page.lines[last])[0]) > column:
        last += 1
    return page.splice(*page.line_span(fact.line, last), "", keep=True)


def _items_around(fact: Fact, block: Block, statements: Statements) -> list[Span]:
    """The list in a run of words that has the fact as one whole item; empty if there is none."""
    text = statements.page.text[block.start : block.end]
    for run in _RUN.finditer(text) if len(text) < 5000 else ():
        if run.start(1) <= fact.start - block.start < run.end(1):
            found = [*re.compile(_ITEM).finditer(text, *run.span(1))]
            is_whole = any(re.fullmatch(rf"\W*{re.escape(fact.subject)}\W*(?: \(.*\))?", each[0]) for each in found)
            return [(block.start + each.start(), block.start + each.end()) for each in found if is_whole]
    return []


def _cited(block: Block, statements: Statements) -> Iterator[Fact]:
    facts = (*places.read(statements), *names.read(statements))
    return (each for each in facts if block.start <= each.start < block.end and not each.form)


def _is_alone(fact: Fact, block: Block, statements: Statements) -> bool:
    return all(each.start == fact.start for each in _cited(block, statements))


def _is_quoted_with_others(fact: Fact, statements: Statements) -> bool:
    code = statements.outline.code_around(fact.start)
    if code and fact.start == code[0] and re.match(r"[(.]| ?[=:]", statements.page.text[fact.end : code[1]]):
        return False  # the rest is its value, or its arguments
    rest = statements.page.text[code[0] : fact.start] + statements.page.text[fact.end : code[1]] if code else ""
    return fact.kind in ("symbol", "member") and bool(re.search(r"\w.*(?:,| [+|&] )|(?:,| [+|&] ).*\w", rest))


def _is_plain(block: Block) -> bool:
    return block.language in (*tokens.SHELLS, "text", "txt", "plaintext", "plain", "tree")


def _is_sure(block: Block, statements: Statements) -> bool:
    """Statements are read past a fence that was left open. Nothing is struck on that guess."""
    strict = statements.page.outline.block_at(block.start)
    return strict is not None and strict.kind == block.kind


def _apart(*edits: Edit | None) -> tuple[Edit, ...]:
    """Without those that lie within a strike."""
    splices = [each for each in dict.fromkeys(edits) if isinstance(each, Splice)]

    def is_within(one: Splice, other: Splice) -> bool:
        return (
            other is not one
            and not other.text
            and other.start < one.end
            and one.start < other.end
            and (other.end - other.start >= one.end - one.start)
        )

    return tuple(each for each in splices if not any(is_within(each, other) for other in splices))
