"""The markdown report, and its sections for run logs and artifacts.

Markdown viewers render HTML and fetch images, so text from memory only ever appears through `code`, `prose` or `fence`.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from textwrap import wrap
from typing import Any

from memory_hygiene.core.model import Proposal, Report, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import summary
from memory_hygiene.reports.summary import Names, plural, printable

LIMIT = 50
_FENCED_LINES = 200
_WIDTH = 72
_WHOLE_WORDS: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
_WORD = re.compile(r"`[^`]{1,300}`|[^ `]+|[ `]")
# What could start markup, a bare link, a mention, a formula or an emoji.
_ACTIVE = re.compile(r"[`\\<>\[\]*_~|&#@${}]|[.:][\w/]|//")


def code(text: object) -> str:
    """One line of code, safe in a paragraph and in a table cell."""
    # Viewers disagree about a pipe inside a span, so each pipe stands outside, escaped.
    return r"\|".join(map(_span, _one_line(text).split("|")))


def prose(text: object) -> str:
    """A sentence for the middle of a line: plain words as they are, everything else as code."""
    pieces = []
    for active, words in groupby(_WORD.findall(_one_line(text)), lambda word: bool(_ACTIVE.search(word))):
        joined = "".join(word[1:-1] if len(word) > 2 and word[0] == "`" else word for word in words)
        pieces.append(code(joined) if active else joined)
    return "".join(pieces)


def fence(text: str, language: str = "text") -> str:
    """A code block that its content cannot close. It must start a line, outside any list or quotation."""
    bar = "`" * max(3, _longest_run(text) + 1)
    body = printable(text).removesuffix("\n")
    return f"{bar}{language}\n{body}\n{bar}"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Cells are taken as markdown."""
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def render(report: Report, settings: Settings) -> str:
    if summary.all_fresh(report) and not settings.verbose:
        return f"{summary.ALL_FRESH}\n"
    return f"# Memory hygiene\n\n{full(report, None if settings.verbose else LIMIT, notes=settings.verbose)}\n"


def full(report: Report, limit: int | None = LIMIT, *, notes: bool = False, diffs: bool = True) -> str:
    """Every section that has something to say, under second-level headings."""
    sections = {
        "Run": outcome(report.run) if report.run else "",
        "Findings": findings(report, limit, notes=notes),
        "Proposals": proposals(report, limit) if diffs else _in_brief(report, limit),
        "Pages": roster(report, limit),
        "Skipped": _bullets(report.skipped),
        "Remarks": _bullets(report.remarks),
        "Roots": roots(report, limit),
    }
    return _blocks(overview(report), *(f"## {title}\n\n{text}" for title, text in sections.items() if text))


def overview(report: Report) -> str:
    counts = summary.counts(report)
    return _blocks(f"{summary.checked(report)}.", table(list(counts), [list(counts.values())]))


def outcome(run: Run) -> str:
    lines = [
        f"State: {run.state}",
        run.snapshot and f"Snapshot: {code(run.snapshot)}",
        run.stamped and f"Stamped {plural(len(run.stamped), 'page')}",
        run.applied and f"Applied {plural(len(run.applied), 'proposal')}",
        *(f"Refused {prose(refusal)}" for refusal in run.refused),
        run.log and f"Log: {code(run.log)}",
        prose(run.message),
    ]
    return "\n".join(f"- {line}" for line in lines if line)


# Each section below is an empty string when it has no rows. A limit of None shows them all.


def roots(report: Report, limit: int | None = LIMIT) -> str:
    listed = [root for root in report.roots if root.state != "ABSENT"]
    absent = ", ".join(code(root.path) for root in report.roots if root.state == "ABSENT")
    lines = [
        f"- {code(root.path)}: {summary.state_of(root)}, {root.layout}"
        + (f", about {code(root.project)}" if root.project else "")
        + (f". {prose(root.problem)}" if root.problem else "")
        for root in listed[:limit]
    ]
    return _blocks("\n".join(lines), _more(root.state for root in listed[len(lines) :]), absent and f"ABSENT: {absent}")


def roster(report: Report, limit: int | None = LIMIT) -> str:
    """Drifted pages of any age, then the other stale ones, then those of unknown age. A table would be too wide."""
    name, lines = Names(report.roots), []
    fresh = [entry for entry in report.entries if entry.freshness == "FRESH" and entry.verdict == "DRIFTED"]
    listed = [*summary.roster(report), *fresh, *summary.of_unknown_age(report)]
    listed.sort(key=lambda entry: entry.verdict != "DRIFTED")
    for entry in listed[:limit]:
        age = "age unknown" if entry.age_days is None else f"{entry.age_days}d old"
        stale = "never stale" if entry.threshold is None else f"stale after {entry.threshold}d"
        facts = "; ".join(filter(None, (f"{prose(entry.type)}, {age}, {stale}", summary.statements(entry))))
        head = f"- **{entry.verdict or entry.freshness}** {code(name(entry.path))} ({facts})"
        lines.append(f"{head}: {prose(entry.reason)}" if entry.reason else head)
    return _blocks("\n".join(lines), _more(entry.verdict or entry.freshness for entry in listed[len(lines) :]))


def findings(report: Report, limit: int | None = LIMIT, *, notes: bool = False) -> str:
    """The worst first. Those that one commit caused stand together."""
    name, new = Names(report.roots), summary.new_ids(report)
    listed = [each for group in summary.errors_by_commit(report) for each in group]
    listed += summary.ranked(report, "warning") + (summary.ranked(report, "note") if notes else [])
    blocks = []
    for each in listed[:limit]:
        mark = " (new)" if id(each) in new else ""
        head = f"**{each.severity}{mark}** {code(name.place(each))} {each.rule}: {prose(each.message)}"
        blocks.append(_blocks(head, _excerpt(each.evidence), each.fix and f"Fix: {prose(each.fix)}"))
    return _blocks(*blocks, _more(each.rule for each in listed[len(blocks) :]))


def proposals(report: Report, limit: int | None = LIMIT) -> str:
    name, blocks = Names(report.roots), []
    for number, each in enumerate(report.proposals[:limit], 1):
        head = f"### {number}. {_titled(each, name)}\n\nProposal {code(each.id)}: {prose(each.reason)}"
        # A diff is never cut: it is what a yes is given to.
        blocks.append(_blocks(head, _excerpt(each.evidence), each.diff and fence(_folded(each.diff), "diff")))
    return _blocks(*blocks, _more(each.action for each in report.proposals[len(blocks) :]))


def verb(proposal: Proposal) -> str:
    """What stands before the page's name."""
    return {"strike": "strike from", "mark": "mark as past in"}.get(proposal.way, proposal.action)


def changes(done: Iterable[Proposal], name: Names) -> str:
    """A line for each proposal, without its diff."""
    return "\n".join(f"- {_titled(each, name)}: {prose(each.reason)}" for each in done)


def _in_brief(report: Report, limit: int | None) -> str:
    shown = report.proposals[:limit]
    return _blocks(changes(shown, Names(report.roots)), _more(each.action for each in report.proposals[len(shown) :]))


def _titled(proposal: Proposal, name: Names) -> str:
    return f"{verb(proposal)} {code(name.place(proposal))}"


def _one_line(text: object) -> str:
    return " ".join(printable(str(text)).split())


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _span(text: str) -> str:
    if not text.strip():
        return text
    bar, pad = "`" * (_longest_run(text) + 1), " " if "`" in text or text[0] == text[-1] == " " else ""
    return f"{bar}{pad}{text}{pad}{bar}"


def _folded(diff: str) -> str:
    """Viewers do not wrap code, which would leave the changed word of a long line out of sight."""
    lines = []
    for line in diff.removesuffix("\n").split("\n"):
        pieces = [line[at : at + _WIDTH] for at in range(1, len(line), _WIDTH)] or [""]
        lines += [f"{line[:1]}{'↪' * bool(number)}{piece}" for number, piece in enumerate(pieces)]
    return "\n".join(lines)


def _excerpt(text: str) -> str:
    lines = [part for line in text.strip("\n").split("\n") for part in wrap(line, _WIDTH, **_WHOLE_WORDS) or [""]]
    cut = [f"… {plural(len(lines) - _FENCED_LINES, 'more line')}"] if len(lines) > _FENCED_LINES else []
    return fence("\n".join(lines[:_FENCED_LINES] + cut)) if text.strip() else ""


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {prose(line)}" for line in lines)


def _blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _more(labels: Iterable[str]) -> str:
    counted = summary.tally(labels)
    return counted and f"Not shown: {counted}. `memory-hygiene scan --verbose` lists all."
