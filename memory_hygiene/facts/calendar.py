"""`expired` and `relative-date`: what the calendar, or a page's own falsification condition, has overtaken."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date

from memory_hygiene.core.model import Archive, Entry, Fact, Finding, Outcome, Repair, Results
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page, digest_of
from memory_hygiene.statements import calendar
from memory_hygiene.text import dates

_NO_EXPIRY = ("", "never", "none", "no", "false", "n/a", "-")


def check(memory: Memory) -> Results:
    findings: list[Finding] = []
    conditions = []
    for page in memory.texts:
        if page.meta:
            findings += (expiry := list(_expiry(page, memory.settings.as_of)))
            if any(each.rule != "expired" for each in expiry):
                conditions.append(Results(outcomes=(Outcome(page.path, "unknown", "its expiry cannot be read"),)))
        if condition := memory.layout.condition(page):
            conditions.append(_condition(page, condition, memory))
    for page in with_claims(memory):
        claims, entry = _current(page, memory), memory.entries.get(page.path)
        findings += _overtaken(page, claims, entry, memory.settings.as_of)
        if entry and entry.freshness == "STALE":
            findings += _relative(page, claims, entry)
    return Results.join([Results(tuple(findings)), *conditions])


def _current(page: Page, memory: Memory) -> list[Fact]:
    claims = calendar.find(page, journal=memory.layout.is_journal(page))
    return [claim for claim in claims if not _is_field(page, claim)]


def with_claims(memory: Memory) -> Sequence[Page]:
    """Few pages have any, so one look-up for an unchanged root saves one for each of the rest."""
    pages = memory.texts
    if memory.only is not None:
        return pages
    mark = digest_of(ascii([memory.root.layout, *(f"{page.path}{page.fingerprint}" for page in pages)]).encode())
    numbers = memory.cache.memo(
        "calendar-root",
        str(memory.root.path),
        mark,
        lambda: [at for at, page in enumerate(pages) if _current(page, memory)],
    )
    return [pages[at] for at in numbers]


def _expiry(page: Page, today: date) -> Iterator[Finding]:
    """An expiry that is still ahead yields nothing: it does not make the page true."""
    written = page.get("expires")
    if written.lower() in _NO_EXPIRY:
        return
    line = _key_line(page, "expires")
    try:
        day = dates.parse(written)
    except ValueError as error:
        message = f"`expires` cannot be read: {error}"
        yield Finding("frontmatter-broken", "warning", page.path, line, written, message, fix="Write it as YYYY-MM-DD.")
        return
    if day < today:
        fix = "Archive the page, or move the date if it still holds."
        message, evidence = f"the page expired on {day}", f"expires: {written}"
        yield Finding("expired", "error", page.path, line, written, message, evidence, fix, repair=_archive(page))


def _condition(page: Page, condition: str, memory: Memory) -> Results:
    from memory_hygiene.facts import conditions

    met, detail = conditions.evaluate(condition, memory.root.project)
    if met is None:
        why = f"cannot evaluate false_if ({detail}); check it yourself: {condition[:300]}"
        return Results(outcomes=(Outcome(page.path, "unknown", why),), skipped=(f"{page.path}: {why}",))
    if not met:
        return Results(outcomes=(Outcome(page.path, "holds", f"its falsification condition is not met: {detail}"),))
    message, fix = "the page's own falsification condition is met", "Archive the page, or say what holds now."
    line = _key_line(page, "false[_ -]if")
    finding = Finding("expired", "error", page.path, line, condition, message, detail, fix, repair=_archive(page))
    return Results((finding,))


def _overtaken(page: Page, claims: list[Fact], entry: Entry | None, today: date) -> Iterator[Finding]:
    written = entry.dated if entry else dates.of_timestamp(page.mtime or 0)
    for claim in claims:
        days = calendar.days_meant(claim, written) if claim.kind != "relative" else None
        if days is None or days[1] >= today:
            continue
        where = (page.path, claim.line, claim.subject)
        if claim.kind == "planned":
            message = f"`{claim.subject}` went by, and the page does not say what came of it"
            yield Finding("relative-date", "warning", *where, message, claim.sentence, "Write what came of the plan.")
            continue
        # A page that was knowingly written after the date may be telling history without a past tense.
        hindsight = entry and entry.age_source == "modified" and written and written > days[1]
        proven = not claim.stated and calendar.has_year(claim) and not hindsight
        whole = proven and entry and _states_the_page(page, claim)
        yield Finding(
            "expired",
            "error" if proven else "warning",
            *where,
            f"`{claim.subject}` has passed" + ("" if proven else ", unless the line only tells history"),
            claim.sentence,
            "Say what holds now, or put the line in the past tense.",
            repair=_archive(page) if whole else None,
        )


def _relative(page: Page, claims: list[Fact], entry: Entry) -> Iterator[Finding]:
    """One finding a page: its owner rereads the page, not the word."""
    relative = sorted((claim for claim in claims if claim.kind == "relative"), key=lambda claim: bool(claim.stated))
    if relative:
        first, others = relative[0], sorted({claim.line for claim in relative} - {relative[0].line})
        also = f" (more on line{'s' * (len(others) > 1)} {', '.join(map(str, others[:5]))})" if others else ""
        yield Finding(
            "relative-date",
            "note" if first.stated else "warning",
            page.path,
            first.line,
            first.subject,
            f"`{first.subject}` stands on a page dated {entry.dated}{also}",
            first.sentence,
            "Write the date, or say what holds now.",
        )


def _states_the_page(page: Page, claim: Fact) -> bool:
    """Whether the expiry covers the whole page: it ends the title or the description, or the body is that one line."""
    line = page.lines[claim.line - 1]
    heads = re.match(r"(?i)# |(?:description|title):", line) and not re.search(r";|\. ", line)
    return bool(heads) or " ".join(page.body.split()) == claim.sentence


def _is_field(page: Page, claim: Fact) -> bool:
    return claim.start < page.body_start and claim.subject.lower().startswith("expires:")


def _key_line(page: Page, key: str) -> int | None:
    found = re.search(rf"(?i)(?<=[\s{{,\"']){key}[\"']?[ \t]*:", page.text[: page.body_start or None])
    return page.line_of(found.start()) if found else None


def _archive(page: Page) -> Repair:
    return Repair("archive", (Archive(page.path, page.digest),))
