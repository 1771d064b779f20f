"""`expired` and `relative-date`: what the calendar has overtaken."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Archive, Fact
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.pages import fields
from memory_hygiene.statements import calendar, calendar_words
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import dates

_NO_EXPIRY = ("", "never", "none", "no", "false", "n/a", "-")


def read(statements: Statements) -> Iterator[Fact]:
    page = statements.page
    if (written := page.get("expires")).lower() not in _NO_EXPIRY:
        at = fields.offset_of(page, "expires")
        yield Fact("expires", written, at, at, page.line_of(at), target=written)
    for fact in calendar_words.read(statements.reader):
        if fact.start >= page.body_start or not fact.subject.lower().startswith("expires:"):
            yield fact


def key(fact: Fact) -> object:
    """A page's relative dates make one finding: its owner rereads the page, not the word."""
    return fact.kind, fact.kind == "relative" or fact.start


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    """A date that is still ahead has no result: it does not make the page true."""
    fact, page, record = facts[0], context.page, context.record
    if fact.kind == "expires":
        return _expiry(fact, context)
    if fact.kind == "relative":
        return _relative(facts, context) if record.freshness == "STALE" else None
    written = record.dated if record.freshness else dates.of_timestamp(page.mtime or 0)
    days = calendar.days_meant(fact, written)
    if days is None or not context.around.has_passed(days[1]):
        return None
    sentence = context.statements.at(fact.start).text[:300]
    if fact.kind == "planned":
        observed = f"`{SUBJECT}` went by, and the page does not say what came of it"
        return Result("unknown", observed, "relative-date", sentence, "Write what came of the plan.")
    fix = "Say what holds now, or put the line in the past tense."
    # A page that was knowingly written after the date may be telling history without a past tense.
    hindsight = record.age_source == "modified" and written and written > days[1]
    if fact.stated or hindsight or not calendar.has_year(fact):
        return Result(
            "unknown", f"`{SUBJECT}` has passed, unless the line only tells history", "expired", sentence, fix
        )
    # The expiry covers the whole page where it ends the title or the description, or the body is that one line.
    line = page.lines[fact.line - 1]
    heads = re.match(r"(?i)# |(?:description|title):", line) and not re.search(r";|\. ", line)
    is_whole = record.freshness and (heads or " ".join(page.body.split()) == sentence)
    archive = Archive(page.path, page.digest) if is_whole else None
    return Result("false", f"`{SUBJECT}` has passed", "expired", sentence, fix, repair=lambda _: archive)


def _expiry(fact: Fact, context: CheckContext) -> Result | None:
    try:
        day = dates.parse(fact.target)
    except ValueError as error:
        return Result(
            "unknown", f"`expires` cannot be read: {error}", "frontmatter-broken", fix="Write it as YYYY-MM-DD."
        )
    if not context.around.has_passed(day):
        return None
    observed, fix = f"the page expired on {day}", "Archive the page, or move the date if it still holds."
    archive = Archive(context.page.path, context.page.digest)
    return Result("false", observed, "expired", f"expires: {fact.target}", fix, repair=lambda _: archive)


def _relative(facts: list[Fact], context: CheckContext) -> Result:
    first = min(facts, key=lambda fact: bool(fact.stated))
    others = sorted({fact.line for fact in facts} - {first.line})
    also = f" (more on line{'s' * (len(others) > 1)} {', '.join(map(str, others[:5]))})" if others else ""
    return Result(
        "unknown",
        f'"{SUBJECT}" was written on {context.record.dated} or before{also}',
        "relative-date",
        context.statements.at(first.start).text[:300],
        "Write the date, or say what holds now.",
        minor=bool(first.stated),
        facts=[first],
    )
