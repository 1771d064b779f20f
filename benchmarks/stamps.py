"""Stamps every yardstick page that has frontmatter, and shows that only the stamp was inserted.

    python benchmarks/stamps.py CHECKOUTS

CHECKOUTS holds the repositories of yardstick/repos.tsv, each as OWNER+NAME. The new bytes stay in memory, and are
judged by difflib and PyYAML, not by the product's own reader. Exits 1 if any page is refused or changes otherwise.
"""

from __future__ import annotations

import csv
import sys
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import yaml

from memory_hygiene.core import settings
from memory_hygiene.layouts.memory import opened
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.pages.fields import set_metadata
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import decode

DAY = "2026-06-15"
STAMP = f"verified_at: {DAY}".encode()
GOOD = {(STAMP,): "one line inserted", (b"metadata:", STAMP): "two lines inserted"}


def stamped(page: Page) -> str:
    splice = set_metadata(page, "verified_at", DAY)
    if splice is None:
        return "refused"
    data = decode(page.data).spliced([(splice.start, splice.end, splice.text)])
    old, new = page.data.splitlines(keepends=True), data.splitlines(keepends=True)
    changes = [each for each in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if each[0] != "equal"]
    if [each[0] for each in changes] != ["insert"]:
        return "other lines changed"
    before, after = strictly(page.data), strictly(data)
    if before and after != before | {"metadata": dict(before.get("metadata") or {}, verified_at=DAY)}:
        return "other values changed"
    return GOOD.get(tuple(line.strip() for line in new[changes[0][3] : changes[0][4]]), "other lines inserted")


def strictly(data: bytes) -> dict[str, dict[str, str]]:
    """Empty for frontmatter that is not valid YAML."""
    try:
        first = next(yaml.load_all(data.partition(b"\n---")[0], yaml.BaseLoader), None)
    except yaml.YAMLError:
        return {}
    return first if isinstance(first, dict) else {}


def main(checkouts: Path) -> int:
    with (Path(__file__).parent / "yardstick" / "repos.tsv").open(encoding="utf-8") as table:
        folders = [
            checkouts / row["repo"].replace("/", "+") / row["memory"]
            for row in csv.DictReader(table, dialect="excel-tab")
        ]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        sys.exit(f"{missing[0]} is missing")
    loaded, results = settings.load(), Counter[str]()
    with opened(enumerate_roots(folders, loaded), loaded) as memories:
        for page in (page for memory in memories for page in memory.pages if page.body_start):
            results[result := stamped(page)] += 1
            if result not in GOOD.values():
                print(f"{page.path}: {result}")
    print(f"{results.total()} pages with frontmatter in {len(folders)} repositories")
    for result, count in results.most_common():
        print(f"{count:6} {result}")
    return int(not results or not results.keys() <= set(GOOD.values()))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()) if len(sys.argv) == 2 else __doc__)
