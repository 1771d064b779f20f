"""The four tiers' limits and shape. These findings have no repair: trimming is the upkeep's job."""

from collections.abc import Iterator

from memory_hygiene.core.model import Finding, Severity
from memory_hygiene.layouts.four_tier import format, items
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.text import dates

_LISTED = 20


def find(memory: Memory) -> Iterator[Finding]:
    for page in memory.texts:
        tier = format.tier_of(page.path) if page.path.parent == memory.root.folder else ""
        if tier == format.EVENTS:
            yield from _events(page)
        elif tier:
            yield from _size(page, tier)
            yield from _sections(page, tier)


def _size(page: Page, tier: str) -> Iterator[Finding]:
    if (size := format.size_of(page.text)) > (limit := format.BYTES[tier]):
        message = f"{page.path.name} has {size:,} bytes of text, over its limit of {limit // 1024} KB"
        fix = "Shorten it by hand." if tier == format.CORE else "Approve its upkeep, and shorten what is left by hand."
        yield Finding("over-size", "warning", page.path, None, page.path.name, message, f"{size} > {limit}", fix)
    listed = items.of(page) if tier == format.WORKING else []
    for title, most in format.MOST_ITEMS.items():
        under = [item for item in listed if item.is_under(title)]
        # One run may take several bullets, so runs are counted by their days.
        runs = title == format.ACTIONS
        count = len({item.day for item in under} - {None}) if runs else sum(item.kind == "item" for item in under)
        if count > most:
            message = f"{title} holds {count} {'runs' if runs else 'bullets'}, over its limit of {most}"
            yield Finding("over-size", "warning", page.path, under[0].line, title, message, f"{count} > {most}")


def _sections(page: Page, tier: str) -> Iterator[Finding]:
    stamp = format.stamp(page.text)
    if stamp and not stamp.day:
        try:
            dates.parse(stamp.written)
        except ValueError as error:
            yield _malformed(page, page.line_of(stamp.start), format.UPDATED, f"its stamp cannot be read: {error}")
    if tier not in format.SECTIONS:
        return
    if not stamp and not page.get("modified"):
        yield _malformed(page, None, format.UPDATED, f"it has no time under `## {format.UPDATED}`")
    headings = [each.title for each in format.sections(page.text)]
    wanted = (title for title in format.SECTIONS[tier] if title != format.UPDATED)
    if missing := ", ".join(title for title in wanted if not any(format.is_titled(each, title) for each in headings)):
        yield _malformed(page, None, missing, f"it lacks these sections: {missing}", "note")


def _events(page: Page) -> Iterator[Finding]:
    wrong = [(number, event.problem) for number, event in format.events(page.lines) if event.problem]
    for number, problem in wrong[:_LISTED]:
        line = page.lines[number - 1].strip()[:80]
        yield _malformed(page, number, line, f"not an event line: {problem}")
    if rest := wrong[_LISTED:]:
        yield _malformed(page, rest[0][0], page.path.name, f"{len(rest)} more lines from here on are not event lines")


def _malformed(page: Page, line: int | None, subject: str, message: str, severity: Severity = "warning") -> Finding:
    fix = "Write it as `[2026-03-01T09:00:00Z] verb: text`." if page.path.suffix.lower() == ".log" else ""
    return Finding("malformed", severity, page.path, line, subject, message, subject if line else "", fix)
