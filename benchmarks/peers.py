"""Times a cold and a warm `scan --offline` beside ctxlint and dos-kernel, on one clone, in one run.

usage: peers.py CLONE MEMORY [--runs N] [--tools DIR]

The peers are installed from npm and PyPI into a scratch folder. They run with a scratch home, on a copy of the
memory, and with options that need no network.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CTXLINT, DOS_KERNEL = "@yawlabs/ctxlint@0.14.1", "dos-kernel==0.30.0"
Command = list[str | Path]


def install(tools: Path) -> tuple[Path, Path]:
    ctxlint, dos = tools / "node_modules/.bin/ctxlint", tools / "venv/bin/dos"
    steps: list[Command] = []
    if not ctxlint.exists():
        steps.append(["npm", "install", "--prefix", tools, "--ignore-scripts", "--no-audit", "--no-fund", CTXLINT])
    if not dos.exists():
        steps.append([sys.executable, "-m", "venv", tools / "venv"])
        steps.append([tools / "venv/bin/python", "-m", "pip", "install", "--quiet", DOS_KERNEL])
    for step in steps:
        subprocess.run(step, check=True, stdout=sys.stderr)
    return ctxlint, dos


def measure(command: Command, folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU with its child processes."""
    cpu, started = sum(os.times()[2:4]), time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started, sum(os.times()[2:4]) - cpu
    # Each tool has its own status for "found something", but one that failed prints no report.
    if not done.stdout.strip():
        sys.exit(f"{command[0]} exited {done.returncode} with no report: {done.stderr.strip()[-300:]}")
    return seconds


def compare(clone: Path, memory: Path, tools: Path, home: Path, runs: int) -> None:
    ctxlint, dos = install(tools)
    project = next((folder.parent for folder in memory.parents if folder.name == ".claude"), clone)
    # ctxlint reads memory only from the place where Claude Code keeps it.
    copy = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    shutil.copytree(memory, copy)
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}
    environment["XDG_CACHE_HOME"] = str(home / "cache")
    ours: Command = [sys.executable, "-m", "memory_hygiene", "scan", memory, "--offline"]
    commands: dict[str, Command] = {
        "cold scan": ours,
        "warm scan": ours,
        "dos-kernel": [dos, "memory", "verify", "--workspace", project, "--store", copy, "--reprobe"],
        "ctxlint": [ctxlint, project, "--session-only"],
    }
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(runs + 1):
        shutil.rmtree(home / "cache", ignore_errors=True)
        for name, command in commands.items():
            times[name].append(measure(command, project, environment))
    clock = {}
    for name, (_, *samples) in times.items():  # the first round only fills the system's file cache
        clock[name], cpu = map(statistics.median, zip(*samples, strict=True))
        print(f"{name:11} {clock[name]:6.2f} s  (CPU {cpu:.2f} s)")
    print(f"cold / dos-kernel {clock['cold scan'] / clock['dos-kernel']:.2f}")
    print(f"warm / ctxlint    {clock['warm scan'] / clock['ctxlint']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("memory", type=Path, help="the memory folder, relative to the clone")
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is shown")
    parser.add_argument("--tools", type=Path, help="keep the installed peers here, for the next run")
    args = parser.parse_args()
    clone = args.clone.resolve()
    if not (clone / args.memory).is_dir() or args.runs < 1:
        parser.error(f"{clone / args.memory} must be a folder, and --runs at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        compare(clone, clone / args.memory, (args.tools or home / "tools").resolve(), home, args.runs)


if __name__ == "__main__":
    main()
