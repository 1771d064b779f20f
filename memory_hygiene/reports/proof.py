"""The lines under a finding or a proposal in the terminal: the page's words, the code's, and how to check."""

from collections.abc import Iterator

from memory_hygiene.reports import word_diff
from memory_hygiene.reports.style import Span, Style

_LABEL = 6  # columns
_SIGNS = {"-": "red", "+": "green"}


def words(text: str, subject: str, style: Style, indent: int) -> Iterator[str]:
    if text:
        before, found, after = text.partition(subject) if subject else (text, "", "")
        yield style.line(("page  ", "dim"), before, (found, "yellow"), after, indent=indent, hang=_LABEL)


def code(hunk: str, style: Style, indent: int, most: int | None = None) -> Iterator[str]:
    if not hunk:
        return
    title, *rows = hunk.split("\n")
    if most and len(rows) > most:
        # What came in a line's place says more than the rest of what went.
        come = next((row for row in rows[most:] if row.startswith("+")), None)
        rows = [*rows[: most - 1], come] if come and all(row[:1] != "+" for row in rows[:most]) else rows[:most]
    yield style.line((f"code  {title}", "dim"), indent=indent, hang=_LABEL)
    yield from (style.cut(row, _SIGNS.get(row[:1], ""), indent + _LABEL) for row in rows)


def evidence(text: str, style: Style, indent: int, *, command_only: bool = False) -> Iterator[str]:
    for line in filter(None, text.split("\n")):
        said, mark, command = line.rpartition("check: ")
        if not mark or not (said.endswith("; ") or not said):
            yield style.line((line, "dim"), indent=indent)
            continue
        if said and not command_only:
            yield style.line((said.removesuffix("; "), "dim"), indent=indent)
        yield style.whole(mark + command, "dim", indent)


def changes(diff: str, style: Style, indent: int, *, context: bool) -> Iterator[str]:
    """Without colour, what goes is in [-brackets-] and what comes in {+braces+}, as git has them."""
    rows = word_diff.lines(diff, 60 if context else 30)
    names_files = sum(row[0][0] == "file" for row in rows) > 1
    label = "page  "
    for row in rows:
        sign, text = row[0]
        if sign == "file" and names_files:
            yield style.line((f"in    {text}", "dim"), indent=indent)
        elif any(sign in _SIGNS for sign, _ in row):
            yield style.line((label, "dim"), *(_marked(*each, style) for each in row), indent=indent, hang=_LABEL)
            label = " " * _LABEL
        elif context and sign != "file" and (sign == "gap" or text.strip()):
            yield style.cut(label + (text or "…"), "dim", indent)
            label = " " * _LABEL


def _marked(sign: str, text: str, style: Style) -> Span:
    if sign == "-":
        return (text, "gone") if style.color else f"[-{text}-]"
    if sign == "+":
        return (text, "come") if style.color else f"{{+{text}+}}"
    return text
