#!/usr/bin/env python3
"""Fits the weights that tell a current mention from history, and writes them to statements/tense/weights.tsv.

CLONES holds one clone for each repository in labels.tsv, named owner+name. Pages that are missing are left out.
"""

from __future__ import annotations

import argparse
import csv
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy import optimize, sparse, special, stats

from memory_hygiene.pages.page import parse
from memory_hygiene.statements.tense import odds
from memory_hygiene.statements.tense.features import Features
from memory_hygiene.statements.tense.reader import Reader

# By label: the chance that the mention is current, and how much it counts. Few of those marked O were ever in the code.
LABELS = {"D": (0.97, 1), "d": (0.7, 1), "h": (0.3, 1), "H": (0.03, 1), "O": (0.1, 0.25)}
FEWEST_REPOSITORIES = 5  # so that no term is one project's own
VARIANCE = 0.35  # of a weight's prior
DAMPED = dict.fromkeys(("name", "folder", "title", "description", "top"), 0.6)  # a page's mentions all repeat these
FOLDS = 5

Feature = tuple[str, str]  # zone and term


class Example(NamedTuple):
    repo: str
    page: str
    label: str
    shares: dict[Feature, float]


def examples_of(clones: Path, row: dict[str, str]) -> list[Example]:
    argv = ["git", "-C", str(clones / row["repo"].replace("/", "+")), "cat-file", "blob", row["blob"]]
    done = subprocess.run(argv, capture_output=True, check=False)
    if done.returncode:
        return []
    reader = Reader(parse(Path("/", row["page"]), done.stdout))
    features, found = Features(reader), []
    for mark in row["marks"].split():
        start, end = map(int, mark[1:].split("-"))
        if block := reader.outline.block_at(start):
            zones = features.of_page | features.of_mention(block, start, end)
            shares = {(zone, term): share for zone, terms in zones.items() for term, share in terms.items()}
            found.append(Example(row["repo"], row["page"], mark[0], shares))
    return found


def vocabulary(examples: list[Example]) -> list[Feature]:
    repos: dict[Feature, set[str]] = defaultdict(set)
    for each in examples:
        for feature in each.shares:
            repos[feature].add(each.repo)
    return sorted(feature for feature, seen in repos.items() if len(seen) >= FEWEST_REPOSITORIES)


def matrix(examples: list[Example], features: list[Feature]) -> sparse.csr_array:
    column = {feature: at for at, feature in enumerate(features)}
    starts, columns, values = [0], [], []
    for each in examples:
        known = [feature for feature in each.shares if feature in column]
        columns += map(column.get, known)
        values += map(each.shares.get, known)
        starts.append(len(columns))
    return sparse.csr_array((values, columns, starts), shape=(len(examples), len(features)))


def importance(examples: list[Example]) -> np.ndarray:
    """Mentions on one page, and pages of one repository, are alike and count for less."""
    pages, repos = Counter(each[:2] for each in examples), Counter(each.repo for each in examples)
    return np.array(
        [
            LABELS[each.label][1] * min(1, 3 / pages[each[:2]]) ** 0.5 * min(1, 60 / repos[each.repo]) ** 0.4
            for each in examples
        ]
    )


def regress(table: sparse.csr_array, chance: np.ndarray, counts: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Logistic regression. The last of the weights is the prior."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        sums, pull = table @ weights[:-1] + weights[-1], weights[:-1] / variance
        errors = counts * (special.expit(sums) - chance)
        cost = counts @ (np.logaddexp(0, sums) - chance * sums) + weights[:-1] @ pull / 2
        return cost, np.append(errors @ table + pull, errors.sum())

    return optimize.minimize(loss, np.zeros(table.shape[1] + 1), jac=True, method="L-BFGS-B", tol=1e-7).x


def fit(examples: list[Example], most: int) -> tuple[list[Feature], np.ndarray]:
    """Fits all features, then again only those that move the sums most."""
    features = vocabulary(examples)
    table, counts = matrix(examples, features), importance(examples)
    chance = np.array([LABELS[each.label][0] for each in examples])
    variance = np.array([VARIANCE * DAMPED.get(zone, 1) ** 2 for zone, _ in features])
    effect = np.abs(regress(table, chance, counts, variance)[:-1]) * (counts @ table.power(2)) ** 0.25
    kept = np.sort(np.argsort(-effect, kind="stable")[:most])
    return [features[at] for at in kept], regress(table[:, kept], chance, counts, variance[kept])


def held_out(examples: list[Example], most: int) -> str:
    """The area under the ROC curve, each mention scored by weights that never met its repository."""
    sums: dict[bool, list[float]] = {True: [], False: []}
    for fold in range(FOLDS):
        apart = {each.repo for each in examples if crc32(each.repo.encode()) % FOLDS == fold}
        features, weights = fit([each for each in examples if each.repo not in apart], most)
        tested = [each for each in examples if each.repo in apart and each.label != "O"]
        for each, total in zip(tested, matrix(tested, features) @ weights[:-1] + weights[-1], strict=True):
            sums[each.label in "Dd"].append(total)
    area = stats.mannwhitneyu(sums[True], sums[False]).statistic / len(sums[True]) / len(sums[False])
    return f"held out by repository: area under the curve {area:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--labels", type=Path, default=Path(__file__).with_name("labels.tsv"))
    parser.add_argument("--most", type=int, default=6000, help="how many weights to keep")
    parser.add_argument("--check", action="store_true", help="cross-validate, and write nothing")
    args = parser.parse_args()
    with args.labels.open(encoding="utf-8", newline="") as file, ProcessPoolExecutor() as pool:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        pages = [page for page in pool.map(partial(examples_of, args.clones), rows, chunksize=50) if page]
    examples = [each for page in pages for each in page]
    repos = len({each.repo for each in examples})
    print(f"{len(examples):,} mentions on {len(pages):,} of {len(rows):,} pages, from {repos} repositories")
    if not vocabulary(examples):
        sys.exit(f"too few of the labelled repositories are in {args.clones}")
    if args.check:
        print(held_out(examples, args.most))
        return
    features, weights = fit(examples, args.most)
    named = zip([*features, odds.PRIOR], weights, strict=True)
    lines = (f"{zone}\t{term}\t{weight:.2f}\n" for (zone, term), weight in named if round(weight, 2))
    Path(odds.WEIGHTS).write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
