"""Times `scan --offline` and `run --offline` as a store and its history grow, and prints a markdown table.

usage: scale.py [--pages N ...] [--commits N] [--flow N] [--keep DIR]

Each store is made by `stores.py` and committed in a real repository. A cold scan has an empty cache. CPU time
includes git; peak memory is that of the largest process. Needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from stores import MEMORY, TODAY

SHORT_HISTORY, PAGES_ON_LONG_HISTORY = 500, 1000
PROGRAM = (sys.executable, "-m", "memory_hygiene")


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    findings: int


def built(folder: Path, pages: int, commits: int) -> Path:
    project = folder / f"{pages}-pages-{commits}-commits"
    if not project.exists():
        unfinished = folder / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        # In another process: a child's peak memory starts at its parent's.
        builder = Path(__file__).with_name("stores.py")
        subprocess.run([sys.executable, builder, unfinished, str(pages), str(commits)], check=True)
        unfinished.rename(project)
    subprocess.run(["git", "-C", project, "checkout", "--quiet", "--", "."], check=True)  # undoes edits and stamps
    return project


def environment_in(home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}


def measure(command: str, project: Path, pages: int, home: Path) -> Cost:
    argv = [*PROGRAM, command, MEMORY, "--offline", "--format=json", f"--as-of={TODAY}"]
    with (home / "report.json").open("wb") as report, (home / "errors.txt").open("wb") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            argv, cwd=project, env=environment_in(home), stdin=subprocess.DEVNULL, stdout=report, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 1:  # every store has drift
        sys.exit(f"{command} exited {process.returncode}: {(home / 'errors.txt').read_text()[-2000:]}")
    # Objects shrink to their keys as they are read, so that this process stays small.
    kept = {"entries", "findings"}
    found = json.loads(
        (home / "report.json").read_text(), object_hook=lambda each: {key: each[key] for key in kept & each.keys()}
    )
    if len(found["entries"]) != pages:
        sys.exit(f"{command} reported {len(found['entries'])} of {pages} pages")
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak, len(found["findings"]))


def rows(folder: Path, pages: int, commits: int, *, flow: bool) -> None:
    project = built(folder, pages, commits)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()

        def row(label: str, command: str = "scan") -> None:
            cost = measure(command, project, pages, home)
            figures = f"{cost.wall:.1f} | {cost.cpu:.1f} | {cost.megabytes:,.0f} | {cost.findings:,}"
            print(f"| {pages:,} | {commits:,} | {label} | {figures} |", flush=True)

        row("cold scan")
        row("warm scan")
        with min((project / MEMORY).glob("project_*.md")).open("a") as page:
            page.write("\nThe retry loop is described in `README.md`.\n")
        row("scan after one edited page")
        if flow:
            # Prefect makes its database on first use, whatever the store's size.
            setup = [*PROGRAM, "run", f"{MEMORY}/hub-0.md", "--offline", "--dry-run"]
            subprocess.run(setup, cwd=project, env=environment_in(home), capture_output=True, check=False)
            shutil.rmtree(home / ".cache")
            row("cold run", "run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="*", default=[1000, 10_000, 100_000], help="the sizes of store")
    parser.add_argument("--commits", type=int, default=50_000, help="the length of the long history; 0 for none")
    parser.add_argument("--flow", type=int, default=10_000, help="also time `run` on the store of this size")
    parser.add_argument("--keep", type=Path, help="keep the built stores here, for the next run")
    args = parser.parse_args()
    if min(args.pages, default=200) < 200 or 0 < args.commits < SHORT_HISTORY:
        parser.error(f"a store needs at least 200 pages, and a history at least {SHORT_HISTORY} commits")
    print("| Pages | Commits | Command | Wall (s) | CPU (s) | Peak (MB) | Findings |\n|--:|--:|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for pages in args.pages:
            rows(folder, pages, SHORT_HISTORY, flow=pages == args.flow)
        if args.commits:
            rows(folder, PAGES_ON_LONG_HISTORY, args.commits, flow=False)


if __name__ == "__main__":
    main()
