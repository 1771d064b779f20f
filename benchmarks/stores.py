"""Builds a project whose memory is committed beside its code, the same each time.

usage: stores.py FOLDER PAGES COMMITS

The code has one file for every five pages, and at least 2,000. Pages are committed weekly for 40 weeks of a
year's history. In the rest, 1 file in 100 is moved, 1 deleted, and 1 loses a function. A page has frontmatter and
1 to 2 KB of prose with links; most cite paths and symbols. The index leads to hubs of 99 pages each.
"""

from __future__ import annotations

import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate
from pathlib import Path

MEMORY = ".claude/memory"
TODAY = date(2026, 1, 1)

_RANDOM = random.Random(0)
_COMMON = "the to a of and is in for that it on with when not was by as we so but from before after only now"
_RARE = ["".join(_RANDOM.choices("abcdefghiklmnoprtuvw", k=_RANDOM.randint(4, 9))) for _ in range(50_000)]
_WORDS = [*_COMMON.split(), *_RARE]
_ZIPF = list(accumulate(1 / rank for rank in range(2, len(_WORDS) + 2)))
_KINDS = ("project",) * 6 + ("reference",) * 2 + ("feedback", "user")
_HUB, _WEEKS = 100, 40
_CITATIONS = (
    "The logic lives in `{path}`.",
    "See `{symbol}()` in `{path}` for the details.",
    "Call `{symbol}` before the first request.",
    "The fix is in `{path}`, next to `{symbol}`.",
)
_ASIDES = (
    "Run `npm run build` first.",
    "This used to be slower (PR #{number}, merged).",
    "Background: https://example.org/notes/{number}",
    "Checked on 2025-03-14 with {number} records.",
    "\n\n```sh\nnpm test -- --grep case-{number}\n```\n\n",
)
Files = dict[str, str | None]  # None deletes the file


def sentences(chance: random.Random, count: int) -> list[str]:
    """Words are drawn with the frequencies that words have in real text."""
    return [" ".join(chance.choices(_WORDS, cum_weights=_ZIPF, k=14)).capitalize() + "." for _ in range(count)]


def _name(number: int) -> str:
    return f"{_RARE[number % 997]}_{_RARE[1000 + number // 7 % 40_000]}"


def _path(file: int) -> str:
    return f"src/{_RARE[file % 40]}/{_RARE[40 + file % 200]}/{_name(file)}.ts"


def _symbol(file: int, position: int) -> str:
    return ("load", "save", "parse", "check")[position] + _name(file).title().replace("_", "")


def _source(file: int, revision: int, functions: int = 4) -> str:
    body = "(input: string) {{\n  // {}\n  return input.trim();\n}}\n\n"
    notes = sentences(random.Random(file), functions)
    parts = (f"export function {_symbol(file, at)}{body.format(note)}" for at, note in enumerate(notes))
    return "".join(parts) + f"export const revision = {revision};\n"


def _stem(number: int) -> str:
    return f"{_KINDS[number % 10]}_{_name(number)}"


def _page(number: int, pages: int, files: int, written: date) -> str:
    chance = random.Random(f"page {number - 50 if number % 200 == 199 else number}")  # a few repeat another
    description, *prose = sentences(chance, chance.randint(10, 17))
    for _ in range(chance.choice((0, 1, 2, 3, 4, 6))):
        file = chance.randrange(files)
        citation = chance.choice(_CITATIONS).format(path=_path(file), symbol=_symbol(file, chance.randrange(4)))
        prose.insert(chance.randrange(len(prose)), citation)
    prose.insert(4, chance.choice(_ASIDES).format(number=number + 100))
    related = [_stem(chance.randrange(pages)) if chance.random() < 0.99 else f"gone-{number}" for _ in range(2)]
    modified = f"  modified: {written}\n" if number % 2 else ""
    bullets = "".join(f"- {line.strip()}\n" for line in prose[8:])
    return (
        f"---\nname: {_stem(number)}\ndescription: {description}\nmetadata:\n  type: {_KINDS[number % 10]}\n{modified}"
        f"---\n\n{' '.join(prose[:6])}\n\n**Why:** {' '.join(prose[6:8])}\n\n## Details\n\n{bullets}\n"
        f"Related: [[{related[0]}]], [[{related[1]}]]\n"
    )


def _index(pages: int, count: int) -> Files:
    """One page in 500 is in no hub."""
    hubs: dict[str, str] = defaultdict(str)
    for number in (number for number in range(pages) if number % 500 != 499):
        hubs[f"hub-{number * count // pages}.md"] += (
            f"- [{_name(number)}]({_stem(number)}.md) — {_RARE[number % 5000]}\n"
        )
    index = "# Memory\n\n" + "".join(f"- [{name[:-3]}]({name}) — more pages\n" for name in hubs)
    return {f"{MEMORY}/{name}": text for name, text in (*hubs.items(), ("MEMORY.md", index))}


def _history(entries: int, commits: int) -> Iterator[tuple[datetime, Files]]:
    pages = entries - entries // _HUB  # the hubs are entries too
    files, writing = max(pages // 5, 2000), commits * _WEEKS // 52
    start = datetime(TODAY.year - 1, TODAY.month, TODAY.day, tzinfo=UTC)
    first: Files = {_path(file): _source(file, 0) for file in range(files)}
    yield start, first | {"README.md": "# Sample\n", "package.json": '{"scripts": {"build": "tsc", "test": "mocha"}}\n'}
    drift: dict[int, Files] = defaultdict(dict)
    for file in range(0, files - 2, 100):
        moved = {_path(file): None, _path(file).replace("src/", "lib/"): _source(file, 0)}
        at = writing + 1 + (commits - writing - 1) * file // files
        drift[at] |= moved | {_path(file + 1): None, _path(file + 2): _source(file + 2, 0, functions=3)}
    for at in range(1, commits):
        when = start + timedelta(days=364) * at / commits
        file = _RANDOM.randrange(files // 100) * 100 + _RANDOM.randrange(3, 100)
        changed: Files = {_path(file): _source(file, at)} | drift[at]
        before, week = (min(each * _WEEKS // writing, _WEEKS) for each in (at - 1, at))
        for number in range(pages * before // _WEEKS, pages * week // _WEEKS):
            changed[f"{MEMORY}/{_stem(number)}.md"] = _page(number, pages, files, when.date())
        yield when, changed | (_index(pages, entries - pages) if at == writing else {})


def build(folder: Path, pages: int, commits: int) -> None:
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        assert git.stdin
        for number, (when, files) in enumerate(_history(pages, commits)):
            parts = [f"commit refs/heads/main\ncommitter Bench <bench@example.org> {when.timestamp():.0f} +0000\n"]
            parts.append(_data(f"Change {number}"))
            parts += (f"M 644 inline {path}\n{_data(text)}" if text else f"D {path}\n" for path, text in files.items())
            git.stdin.write("".join(parts).encode())
    subprocess.run(["git", "-C", folder, "reset", "--quiet", "--hard", "main"], check=True)


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


if __name__ == "__main__":
    build(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
