#!/usr/bin/env python3
"""Measures `memory-hygiene questions` on a set's pages: how early the false statements come, and what comes back.

CLONES holds one clone per row of the set's repos.tsv, named owner+name.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from score import OURS, UNTIL_STALE, Row, rows

FIRST = 0.2  # of a repository's questions


def asked(clone: Path, repo: Row, pages: list[str], *flags: object) -> list[dict[str, Any]]:
    """The questions about these pages, in their order."""
    roots = pages if repo["memory"] == "instructions" else [repo["memory"]]
    as_of = date.fromisoformat(repo["date"]) + UNTIL_STALE
    argv = [OURS, "questions", *roots, "--all", "--limit", "999999", "--as-of", str(as_of), "--format", "json"]
    with tempfile.TemporaryDirectory() as home:
        output = subprocess.check_output(
            [*argv, *map(str, flags)], cwd=clone, env={"HOME": home, "PATH": os.environ["PATH"]}
        )
    wanted = {str(clone / page) for page in pages}
    return [each for each in json.loads(output)["questions"] if each["path"] in wanted and not each["other"]]


def order(clone: Path, questions: list[dict[str, Any]], claims: list[Row]) -> Counter[str]:
    def is_false(question: dict[str, Any]) -> bool:
        own = (each for each in claims if str(clone / each["page"]) == question["path"])
        words = " ".join(question["text"].split())
        return any(
            0 <= int(each["line"]) - question["line"] < 9 and " ".join(each["quote"].split()) in words for each in own
        )

    labels = [*map(is_false, questions)]
    false = [at for at, label in enumerate(labels) if label]
    return Counter(
        questions=len(labels),
        false=len(false),
        early=sum(at < FIRST * len(labels) for at in false),
        pairs=len(false) * (len(labels) - len(false)),
        ahead=sum(labels[at:].count(False) for at in false),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--set", type=Path, default=Path(__file__).parent / "tuned")
    parser.add_argument("--state-dir", type=Path, help="answers to every question, given at an earlier commit")
    args, total = parser.parse_args(), Counter[str]()
    for repo in rows(args.set / "repos.tsv"):
        clone = (args.clones / repo["repo"].replace("/", "+")).resolve()
        pages = [each["page"] for each in rows(args.set / "pages.tsv") if each["repo"] == repo["repo"]]
        if not clone.is_dir():
            continue
        questions = asked(clone, repo, pages)
        if args.state_dir:
            back = asked(clone, repo, pages, "--state-dir", args.state_dir.resolve())
            lapsed = sum(any(why.startswith("it was answered") for why in each["why"]) for each in back)
            own = Counter(questions=len(questions), back=len(back), lapsed=lapsed)
        else:
            own = order(
                clone, questions, [each for each in rows(args.set / "claims.tsv") if each["repo"] == repo["repo"]]
            )
        print(f"{repo['repo']:52}", *(f"{name} {count}" for name, count in own.items()))
        total.update(own)
    if args.state_dir:
        print(
            f"come back: {total['back']} of {total['questions']} questions, {total['lapsed']} as their evidence changed"
        )
    else:
        print(f"in the first {FIRST:.0%} of the questions: {total['early']} of {total['false']} false statements")
        print(f"a false statement comes before another of its repository: {total['ahead'] / total['pairs']:.2f}")


if __name__ == "__main__":
    main()
