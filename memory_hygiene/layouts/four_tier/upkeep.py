"""The weekly and monthly upkeep, as repairs. Each step takes its items out of the running, so no two edits overlap."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

from memory_hygiene.core.model import Edit, Fact, Finding, Repair
from memory_hygiene.layouts.four_tier import format, items, lessons, long_term, schedule
from memory_hygiene.layouts.four_tier.items import Item
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.statements import calendar
from memory_hygiene.text import sameness

FINISHED_DAYS = 7
DEFERRED_DAYS = 14
_OPEN = (
    r"(?i)\[ \]|\b(?:not|isn['’]t|be|get|half|almost|nearly|partly|when|once|until|if)(?: \w+){0,2}[ -]done\b|\btodo\b"
)
_DONE = r"(?i)\[x\]|✅|\bdone\b"
_LESSON = r"(?i)^\W*(?:lessons?|learn(?:ed|t|ing)?)\b"
_MILESTONE = r"(?i)^(?:\[x\]|\W)*milestone\b\W*"


def find(memory: Memory) -> Iterator[Finding]:
    upkeep = _Upkeep(memory)
    steps = (
        upkeep.milestones, upkeep.recurring_lessons, upkeep.old_events, upkeep.finished, upkeep.deferred,
        upkeep.repeats, upkeep.spare_runs, upkeep.relative_dates, upkeep.covered_by_skills, upkeep.similar_lessons,
    )  # fmt: skip
    for step in steps:
        yield from step()


class _Upkeep:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.today = memory, memory.settings.as_of
        tiers = {format.tier_of(page.path): page for page in memory.texts if page.path.parent == memory.root.folder}
        self.page, log = tiers.get(format.WORKING), tiers.get(format.EVENTS)
        self.long_term = long_term.LongTerm(memory)
        self.claims = calendar.find(self.page) if self.page else []
        # A secret is redacted first: a copy would spread it, and the two edits would collide.
        self.working = [item for item in (items.of(self.page) if self.page else []) if not item.holds_secret]
        self.events = [item for item in (items.of_log(log) if log else []) if not item.holds_secret]
        self.taken: set[Item] = set()

    def milestones(self) -> Iterator[Finding]:
        """Those in the log stay there as well."""
        verbs = {"milestone", *(verb.lower() for verb in self.memory.settings.milestone_verbs)}
        logged = [item for item in self.events if item.kind in verbs and item.is_older(format.EVENT_DAYS, self.today)]
        noted = [item for item in self.working if re.match(_MILESTONE, item.words) and self._is_spent(item)]
        self.taken.update(logged, noted)
        said = {(item.day, re.sub(_MILESTONE, "", item.words)): item for item in (*logged, *noted)}
        new = {
            key: item
            for key, item in said.items()
            if not self.long_term.records(key[1].removeprefix(f"{item.kind}:"), key[0])
        }
        lines = [f"- {day} milestone: {words}" for day, words in sorted(new)]
        if self.long_term.is_writable and (concerned := [*new.values(), *noted]):
            edits = (*items.removal(noted), *self.long_term.adding(format.MILESTONES, lines))
            yield _due(concerned, "milestones", "copy {} to long-term.md", edits, "milestone")

    def recurring_lessons(self) -> Iterator[Finding]:
        learned = [item for item in self.events if re.match(_LESSON, item.kind)]
        learned += (
            item for item in self.working if any(re.match(_LESSON, each) for each in (item.words, *item.headings))
        )
        for kept, others in _alike(self._free(learned)).items():
            if not others or self.long_term.lessons.covering(kept.lesson) or self._skills.covering(kept.lesson):
                continue
            group = [kept, *others]
            spent = [item for item in group if self._is_spent(item)]
            self.taken.update(spent)
            if self.long_term.is_writable:
                line = " ".join(map(str, ["-", *sorted(filter(None, (each.day for each in group)))[-1:], kept.lesson]))
                edits = (*items.removal(spent), *self.long_term.adding(format.LESSONS, [line]))
                yield _due(group, kept.words[:80], "promote a lesson that recurs in {} to long-term.md", edits)

    def old_events(self) -> Iterator[Finding]:
        old = filter(self._is_spent, self._free(self.events))
        yield from self._trim(old, "old events", f"trim {{}} over {format.EVENT_DAYS} days old", "event")

    def finished(self) -> Iterator[Finding]:
        spent = filter(self._is_spent, self._free(self.working))
        yield from self._trim(spent, "finished items", f"trim {{}} over {FINISHED_DAYS} days old", "finished item")

    def deferred(self) -> Iterator[Finding]:
        """An item with a deadline is late, not deferred, and stays in sight."""
        moved = [
            item
            for item in self._free(self.working)
            if item.kind == "item" and item.is_older(DEFERRED_DAYS, self.today) and not _is_finished(item)
            if item.is_under(format.PENDING)
            or (re.search(r"(?i)\bdeferred\b", item.text) and not item.is_under(format.RULES))
            if not any(claim.kind == "planned" and "deferred" not in claim.subject.lower() for claim in self._in(item))
        ]
        if moved and self.long_term.is_writable:
            self.taken.update(moved)
            lines = list(dict.fromkeys(item.text.rstrip("\n") for item in moved))
            edits = (*items.removal(moved), *self.long_term.adding(format.DEFERRED, lines))
            yield _due(moved, "deferred items", f"move {{}} deferred over {DEFERRED_DAYS} days to long-term.md", edits)

    def repeats(self) -> Iterator[Finding]:
        """The latest of each stays. A numbered step may well come twice."""
        latest: dict[tuple[object, ...], Item] = {}
        listed = sorted(self._free(self.working), key=lambda item: item.day or date.min, reverse=True)
        folded = [
            item
            for item in listed
            if item.kind != "text" and item.words and (item.day or not re.match(r"\s*\d", item.text))
            if latest.setdefault((item.headings, item.above, sameness.gist(item.words)), item) is not item
        ]
        yield from self._trim(folded, "repeats", "fold {}", "repeated item")

    def spare_runs(self) -> Iterator[Finding]:
        """Where the usual upkeep leaves the file too large, the runs beyond the limit go early."""
        if self.page is None:
            return
        freed = sum(format.size_of(item.text) for item in self.working if item in self.taken)
        if format.size_of(self.page.text) - freed > format.BYTES[format.WORKING]:
            runs = [item for item in self._free(self.working) if item.is_under(format.ACTIONS) and _is_finished(item)]
            most = format.MOST_ITEMS[format.ACTIONS]
            spare = set(sorted({item.day for item in runs if item.day})[:-most])
            early = (item for item in runs if item.day in spare and not re.match(_MILESTONE, item.words))
            yield from self._trim(early, "spare runs", f"trim {{}} from before the last {most} runs", rule="over-size")

    def relative_dates(self) -> Iterator[Finding]:
        page, entry = self.page, self.memory.entries.get(self.page.path) if self.page else None
        if page is None or entry is None:
            return
        # A confirmation says when the page was last read, not when "today" was.
        confirmed = entry.age_source in ("confirmation", "verified_at")
        written = self.memory.layout.stamp_of(page) if confirmed else entry.dated
        if written is None or not schedule.in_earlier_week(written, self.today):
            return
        found = [(item, claim) for item in self._free(self.working) for claim in self._in(item)]
        dated = [(item, claim, calendar.as_date(claim, written)) for item, claim in found if claim.stated != "present"]
        if edits := [page.splice(claim.start, claim.end, words, keep=True) for _, claim, words in dated if words]:
            concerned = list(dict.fromkeys(item for item, _, words in dated if words))
            yield _due(concerned, "relative dates", f"write the relative dates in {{}} as dates, from {written}", edits)

    def covered_by_skills(self) -> Iterator[Finding]:
        for item in self._lessons():
            if len(lessons.words(item.words)) > 2 and (skill := self._skills.covering(item.lesson)):
                edits = items.removal([item]) if item.day else ()
                self.taken.update([item] if edits else [])
                action = "trim {}" if edits else "{} has no date, so trim it by hand"
                action += f": the skill `{skill.parent.name}` covers it"
                yield _due([item], item.words[:80], action, edits, "lesson", str(skill))

    def similar_lessons(self) -> Iterator[Finding]:
        for kept, others in _alike(self._lessons()).items():
            action = f"merge {{}} into the one on line {kept.line}"
            yield from self._trim(others, kept.words[:80], action, "similar lesson")

    @cached_property
    def _skills(self) -> lessons.Lessons[Path]:
        return lessons.in_skills(self.memory)

    def _lessons(self) -> list[Item]:
        other = r"(?i)milestone|deferred|pending"
        return [
            item
            for item in self._free(self.long_term.items)
            if item.kind == "item" and not item.holds_secret
            if not any(re.search(other, each) for each in (item.words[:20], *item.headings[:1]))
        ]

    def _free(self, listed: Iterable[Item]) -> list[Item]:
        return [item for item in listed if item not in self.taken]

    def _in(self, item: Item) -> list[Fact]:
        first, last = (bisect_left(self.claims, at, key=lambda claim: claim.start) for at in (item.start, item.end))
        return self.claims[first:last]

    def _is_spent(self, item: Item) -> bool:
        if item.page is self.page:
            return item.is_older(FINISHED_DAYS, self.today) and _is_finished(item)
        return item.is_older(format.EVENT_DAYS, self.today)

    def _trim(
        self, gone: Iterable[Item], subject: str, action: str, noun: str = "item", rule: str = "upkeep-due"
    ) -> Iterator[Finding]:
        if gone := list(gone):
            self.taken.update(gone)
            yield replace(_due(gone, subject, action, items.removal(gone), noun), rule=rule)


def _is_finished(item: Item) -> bool:
    if item.is_under(format.RULES) or re.search(_OPEN, item.text):
        return False
    # One finished step does not finish the item above it.
    return item.is_under(format.ACTIONS) or bool(re.search(_DONE, re.split(r"\n\s*(?:[-*+]|\d+\.) ", item.text)[0]))


def _alike(listed: list[Item]) -> dict[Item, list[Item]]:
    """The fullest wording of each lesson, with the items that say no more than it does."""
    known: lessons.Lessons[Item] = lessons.Lessons()
    groups: dict[Item, list[Item]] = {}
    for item in sorted(listed, key=lambda each: (len(sameness.gist(each.lesson)), each.day or date.min), reverse=True):
        if kept := known.covering(item.lesson):
            groups[kept].append(item)
        else:
            known.add(item.lesson, item)
            groups[item] = []
    return groups


def _due(
    concerned: Sequence[Item], subject: str, action: str, edits: Sequence[Edit], noun: str = "item", proof: str = ""
) -> Finding:
    """`action` has a `{}` where the count goes."""
    ordered = sorted(set(concerned), key=lambda item: (item.page.path, item.start))
    message = action.replace("{}", f"{len(ordered)} {noun}{'s' * (len(ordered) != 1)}", 1)
    shown = [f"{item.page.path.name}:{item.line}: {item.first_line[:100]}" for item in ordered[:3]]
    evidence = "\n".join(filter(None, [*shown, "…" * (len(ordered) > 3), proof]))
    repair = Repair("update", tuple(edits)) if edits else None
    first = ordered[0]
    return Finding("upkeep-due", "warning", first.page.path, first.line, subject, message, evidence, repair=repair)
