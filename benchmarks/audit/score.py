#!/usr/bin/env python3
"""Scores `memory-hygiene scan`, or a peer, on pages whose statements were each checked against the code.

CLONES holds one clone per row of the set's repos.tsv, named owner+name, at the listed commit.
"""

from __future__ import annotations

import argparse
import csv
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from tools import PEERS, Alarm, Command, report_of

Row = dict[str, str]
Trials = defaultdict[str, Counter[bool]]  # for each figure, how many cases it holds and fails for

OURS = "memory-hygiene"
FIGURES = ("precision", "claims", "lookup", "pages")
OWN_FIGURES = ("repaired", "false-verified", "true-verified")
GROUPS = ("form", "harm", "kind", "proof")
HOUSEKEEPING = {"expired", "index-dead-link", "secret", "unreadable"}  # errors that say nothing about the code
UNTIL_STALE = timedelta(days=31)  # only a stale page gets a verdict


@dataclass
class Result:
    """What a tool said about one repository. Peers give alarms only."""

    alarms: list[Alarm]
    verdicts: dict[str, str] = field(default_factory=dict)
    rewritten: set[tuple[str, str]] = field(default_factory=set)  # page, and a line's text that an update takes out


def rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def copy_outside(clone: Path, memory: str, into: Path) -> None:
    """Copies the memory out of git's sight, each page with its last commit's time as its mtime."""
    shutil.copytree(clone / memory, into / memory)
    for copy in (into / memory).rglob("*.md"):
        when = int(
            subprocess.check_output(["git", "log", "-1", "--format=%ct", "--", copy.relative_to(into)], cwd=clone)
        )
        os.utime(copy, (when, when))


def scan(args: argparse.Namespace, clone: Path, repo: Row, pages: list[str], scratch: Path) -> Result:
    day = date.fromisoformat(repo["date"]) + UNTIL_STALE
    command: Command = [*shlex.split(args.command), "scan", "--offline", "--as-of", str(day), "--format", "json"]
    root = clone
    if repo["memory"] == "instructions":
        command += pages
    elif args.outside:
        root = scratch / "copy"
        copy_outside(clone, repo["memory"], root)
        command += [root / repo["memory"], "--project", clone]
    else:
        command.append(repo["memory"])
    if args.state_dir:
        command += ["--state-dir", args.state_dir.resolve()]
    report = report_of(command, clone, scratch)

    def page(item: Row) -> str:
        return Path(os.path.relpath(item["path"], root)).as_posix()

    return Result(
        [
            Alarm(page(finding), finding["line"], finding["subject"], finding["rule"], finding["message"])
            for finding in report["findings"]
            if is_alarm(finding["rule"], finding["severity"])
        ],
        {page(entry): entry["verdict"] for entry in report["entries"]},
        {
            (page(proposal), line[1:].strip())
            for proposal in report["proposals"]
            if proposal["action"] == "update"
            for line in proposal["diff"].splitlines()
            if line.startswith("-")
        },
    )


def is_alarm(rule: str, severity: str) -> bool:
    return severity != "note" if rule == "disputed" else severity == "error" and rule not in HOUSEKEEPING


def run(args: argparse.Namespace, clone: Path, repo: Row, pages: list[str], tools: Path) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if args.tool == OURS:
            return scan(args, clone, repo, pages, scratch)
        return Result(list(PEERS[args.tool](clone, pages, tools, scratch)))


def matches(alarm: Alarm, claim: Row) -> bool:
    """A fact that a page repeats is labelled once, so an alarm about the same token counts on any line."""
    if alarm.line == int(claim["line"]):
        return True
    token = alarm.subject.strip("`/ ").removesuffix("()")
    return len(token) > 3 and re.search(rf"(?<!\w){re.escape(token)}(?!\w)", claim["quote"]) is not None


def outcomes(clone: Path, page: Row, claims: list[Row], result: Result) -> Iterator[tuple[str, bool, str]]:
    """Each case that the page adds to a figure: the figure, whether it holds, and a remark for --list."""
    name, verdict = page["page"], result.verdicts.get(page["page"])
    text = (clone / name).read_text(encoding="utf-8").split("\n")
    alarms = [alarm for alarm in result.alarms if alarm.page == name]
    for line in dict.fromkeys(alarm.line for alarm in alarms):
        on_line = [alarm for alarm in alarms if alarm.line == line]
        if any(matches(alarm, claim) for alarm in on_line for claim in claims):
            yield "precision", True, ""
            yield "repaired", (name, text[(line or 1) - 1].strip()) in result.rewritten, ""
        elif page["complete"] == "yes":
            yield "precision", False, f"unlisted\t{name}:{line}\t{on_line[0].rule}\t{on_line[0].message!r}"
    verified = verdict == "VERIFIED"
    if claims:
        yield "false-verified", verified, f"VERIFIED but false\t{name}" if verified else ""
    if page["sample"] != "random":
        return
    if page["verdict"] == "true" and verdict in ("VERIFIED", "UNVERIFIABLE", "DRIFTED"):
        yield "true-verified", verified, ""
    found = [any(matches(alarm, claim) for alarm in alarms) for claim in claims]
    if claims:
        yield "pages", any(found), ""
    for claim, hit in zip(claims, found, strict=True):
        miss = f"missed\t{name}:{claim['line']}\t{claim['kind']}\t{claim['proof']}\t{claim['quote']}"
        yield "claims", hit, "" if hit else miss
        if claim["proof"] == "lookup":
            yield "lookup", hit, ""
        for group in GROUPS:
            yield f"{group} {claim[group]}", hit, ""


def share(cases: Counter[bool]) -> str:
    ratio = f"{cases[True] / cases.total():.3f}" if cases else "-"
    return f"{ratio} ({cases[True]}/{cases.total()})"


def score(args: argparse.Namespace, tools: Path) -> None:
    all_pages, claims = rows(args.set / "pages.tsv"), defaultdict(list)
    for claim in rows(args.set / "claims.tsv"):
        claims[claim["repo"], claim["page"]].append(claim)
    total: Trials = defaultdict(Counter)
    for repo in rows(args.set / "repos.tsv"):
        clone = clone_of(args.clones, repo)
        pages = [page for page in all_pages if page["repo"] == repo["repo"]]
        result = run(args, clone, repo, [page["page"] for page in pages], tools)
        here: Trials = defaultdict(Counter)
        for page in pages:
            for figure, holds, remark in outcomes(clone, page, claims[page["repo"], page["page"]], result):
                here[figure][holds] += 1
                total[figure][holds] += 1
                if args.list and remark:
                    print(f"  {remark}")
        print(f"{repo['repo']:48} claims {share(here['claims']):16} precision {share(here['precision'])}", flush=True)
    for figure in sorted(figure for figure in total if figure.startswith(GROUPS)):
        print(f"{figure:20} {share(total[figure])}")
    shown = FIGURES + OWN_FIGURES if args.tool == OURS else FIGURES
    print("all: " + "  ".join(f"{figure} {share(total[figure])}" for figure in shown))


def clone_of(clones: Path, repo: Row) -> Path:
    return (clones / repo["repo"].replace("/", "+")).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--set", type=Path, required=True, metavar="DIR", help="the folder with the three lists")
    parser.add_argument("--tool", choices=[OURS, *PEERS], default=OURS)
    parser.add_argument("--list", action="store_true", help="list each miss, unlisted alarm and wrong VERIFIED")
    parser.add_argument("--outside", action="store_true", help="scan a copy of the memory that git does not track")
    parser.add_argument("--state-dir", type=Path, metavar="DIR", help="where the judge's answers are kept")
    parser.add_argument("--command", default=OURS, help="how to start memory-hygiene")
    parser.add_argument("--tools", type=Path, metavar="DIR", help="keep the installed peers here, for the next run")
    args = parser.parse_args()
    if args.tool != OURS and (args.outside or args.state_dir):
        parser.error(f"--outside and --state-dir are for {OURS} only")
    if not (args.set / "repos.tsv").is_file():
        parser.error(f"no repos.tsv in {args.set}")
    for repo in rows(args.set / "repos.tsv"):
        if not clone_of(args.clones, repo).is_dir():
            parser.error(f"no clone of {repo['repo']} in {args.clones}")
    with tempfile.TemporaryDirectory() as scratch:
        score(args, (args.tools or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
