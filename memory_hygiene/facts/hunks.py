"""The few lines of code that show why a statement is false."""

import difflib
import re

from memory_hygiene.core.model import Fact
from memory_hygiene.facts.context import CheckContext, Result
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.log import Commit
from memory_hygiene.text import filenames, secrets

_LINES, _WIDTH = 8, 160
_MARGIN = 60  # lines that are masked together with a hunk, since a secret may begin above it


def of(fact: Fact, result: Result, context: CheckContext) -> str:
    """The commit's change if there is one, else the place as it is now. A path that left needs no code."""
    path, line = context.sources.get(result.evidence, ("", 0))
    if not path or result.rule == "path-gone" or filenames.is_credentials(path):
        return ""
    words = set(re.findall(r"\w+(?:\.\d+)*", f"{fact.target} {fact.stated}"))
    if result.commit:
        rows, at = _changed(path, result.commit, words, context)
        title = f"{path} in {result.commit.sha[:7]}"
    else:
        rows = [f" {each}" for each in (context.contents.text(context.file(path)) or "").split("\n")]
        at, title = line - 1 if line else _best(rows, words), path
    if not 0 <= at < len(rows):
        return ""
    above = min(at, _MARGIN)
    near = rows[at - above : at + _MARGIN]
    masked = secrets.mask("\n".join(each[1:] for each in near)).split("\n")
    if len(masked) != len(near):
        return ""
    shown = [(row[0], text.expandtabs(2)) for row, text in zip(near, masked, strict=True)][above : above + _LINES]
    end = next((number for number, (sign, text) in enumerate(shown) if sign == "@" or not text.strip()), _LINES)
    indent = min((len(text) - len(text.lstrip()) for _, text in shown[:end]), default=0)
    lines = [sign + _cut(text[indent:]) for sign, text in shown[:end]]
    return "\n".join([secrets.mask(title.removeprefix(context.prefix)), *lines]) if lines else ""


def versions(path: str, commit: Commit, context: CheckContext) -> tuple[File, File]:
    """The file before the commit and after it, under its new name if the commit moved it."""
    history = context.revision.history
    own = history.versions(path)
    after = next((each.blob for each in own if each.commit == commit), "")
    earlier = (each.blob for each in reversed(own) if each.commit < commit and history.has(each.commit.sha, commit.sha))
    before = File(path, next(earlier, ""))
    if not after and history.removal(path) == commit and (new := context.revision.first_move(path)):
        return before, File(new, next((each.blob for each in history.versions(new) if each.commit == commit), ""))
    return before, File(path, after)


def _cut(line: str) -> str:
    """Between words: the start of a secret that a page holds would not be known for one, and so not be masked."""
    return line if len(line) <= _WIDTH else re.sub(r"\S*\Z", "…", line[:_WIDTH], count=1)


def _changed(path: str, commit: Commit, words: set[str], context: CheckContext) -> tuple[list[str], int]:
    rows = context.once(_diff, path, commit)
    at = _best([row * (row[0] == "-") for row in rows], words)
    if at < 0:  # something was added, perhaps below the words
        at = _best([row * (row[0] == "+") for row in rows], words)
    if at < 0 and (near := _best(rows, words)) >= 0:
        at = next((number for number in range(near, min(len(rows), near + _LINES)) if rows[number][0] in "+-"), -1)
    return rows, at


def _diff(context: CheckContext, path: str, commit: Commit) -> list[str]:
    old, new = ((context.contents.text(each) or "").splitlines() for each in versions(path, commit, context))
    return [*difflib.unified_diff(old, new, lineterm="", n=_MARGIN)][2:]


def _best(rows: list[str], words: set[str]) -> int:
    """The first row with the most of the words, by their length; -1 if none has any."""
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(words)))})(?!\w)")
    scores = [sum(map(len, set(pattern.findall(row[1:])))) if row[:1] != "@" else 0 for row in rows]
    return scores.index(max(scores)) if any(scores) else -1
