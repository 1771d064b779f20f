"""CPU time of the review alone, cold and warm, as a root grows.

    python benchmarks/review.py [SHAPE ...] [PAGES ...]

Three shapes of root: `varied` pages of about 3 KB with one near-duplicate in a hundred, pages that all share one
`template`, and `copies` of one page. The pages are read before the clock starts.
"""

from __future__ import annotations

import random
import sys
import tempfile
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

from memory_hygiene.core import settings
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.collector import collect_rarely
from memory_hygiene.crosspage import run as crosspage
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots

_RANDOM = random.Random(0)
_WORDS = ["".join(_RANDOM.choices("abcdefghiklmnoprtuvw", k=_RANDOM.randint(3, 9))) for _ in range(50_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def prose(seed: int, sentences: int) -> str:
    words = random.Random(seed).choices(_WORDS, cum_weights=_ZIPF, k=sentences * 14)
    return "\n".join(" ".join(words[at : at + 14]).capitalize() + "." for at in range(0, len(words), 14))


def body(shape: str, number: int) -> str:
    if shape == "varied":
        return prose(number - 50, 28) + "\n\n" + prose(-number, 2) if number % 100 == 99 else prose(number, 30)
    if shape == "template":
        return f"{_FORM}\n\nThe service listens on port {number}, and `svc_{number}` owns it."
    return _FORM


_FORM = prose(0, 12)


def measure(shape: str, pages: int, folder: Path) -> str:
    memory = folder / ".claude" / "memory"
    memory.mkdir(parents=True)
    for number in range(pages):
        link = f"\n\nSee [[page-{(number + 1) % pages}]]." if shape == "varied" else ""
        (memory / f"page-{number}.md").write_text(f"---\nname: page-{number}\n---\n{body(shape, number)}{link}\n")
    (memory / "MEMORY.md").write_text("".join(f"- [{at}](page-{at}.md)\n" for at in range(pages)))
    chosen = settings.load({"offline": True, "state_dir": folder / "state"}, folder)
    (root,) = enumerate_roots([memory], chosen)
    seconds = []
    for _ in ("cold", "warm"):
        with Cache(folder / "cache") as cache:
            opened = Memory(root, chosen, cache)
            assert opened.texts
            start = time.process_time()
            found = Counter(finding.rule for finding in crosspage.check(opened).findings)
            seconds.append(time.process_time() - start)
    cold, warm = seconds
    return f"{shape:9}{pages:>8,}{cold:>9.2f}{cold / pages * 1000:>11.2f}{warm:>9.3f}{found['duplicate']:>12,}"


if __name__ == "__main__":
    collect_rarely()  # as the command line does
    print(f"{'shape':9}{'pages':>8}{'cold s':>9}{'ms a page':>11}{'warm s':>9}{'duplicates':>12}")
    for shape in [word for word in sys.argv[1:] if not word.isdigit()] or ("varied", "template", "copies"):
        for pages in [int(word) for word in sys.argv[1:] if word.isdigit()] or (1000, 10_000):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(shape, pages, Path(folder).resolve()), flush=True)
