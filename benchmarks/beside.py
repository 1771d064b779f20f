"""Times this version beside another, taking turns, so that both meet the same load on the machine.

    python benchmarks/beside.py OTHER/bin/memory-hygiene PATH/TO/readest apps/readest-app/.claude/memory

The repository is cloned to a temporary folder, where the caches and the state go too.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

OURS = str(Path(sys.executable).with_name("memory-hygiene"))
WHO = {f"GIT_{role}_{key}": "benchmark" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], env=os.environ | WHO, capture_output=True, text=True)
    return done.stdout.strip()


class Version:
    def __init__(self, command, home, memory):
        self.command, self.home, self.memory, self.project = command, home, memory, memory.parents[1]
        self.times = defaultdict(list)

    def run(self, name, *arguments, event=None):
        start = time.perf_counter()
        done = subprocess.run(
            [self.command, *arguments],
            cwd=self.project,
            env={"PATH": os.environ["PATH"], "HOME": str(self.home)},
            input=json.dumps(event),
            capture_output=True,
            text=True,
        )
        self.times[name].append(time.perf_counter() - start)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)

    def scan(self, name):
        self.run(name, "scan", str(self.memory), "--offline", "--format", "json")

    def hook(self, name, tool="", file=None):
        used = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": {"file_path": str(file)}}
        event = {"session_id": "benchmark", "cwd": str(self.project), "hook_event_name": "SessionStart"}
        self.run(name, "hook", event=event | (used if tool else {}))


def one_round(versions, top, memory):
    source = top / git(top, "ls-files", "*.ts", "*.py", "*.rs", "*.go").split("\n")[0]
    pages = sorted(page for page in memory.glob("*.md") if page.name != "MEMORY.md")
    pages = pages[:: max(1, len(pages) // 5)]
    for version in versions:
        shutil.rmtree(version.home, ignore_errors=True)
        version.home.mkdir()
        version.scan("cold scan")
    for version in versions * 3:
        version.scan("warm scan")
    for _ in range(2):
        source.write_bytes(source.read_bytes() + b"\n")
        git(top, "commit", "-qm", "One more line", str(source))
        for version in versions:
            version.scan("scan after one commit")
    for version in versions:
        version.hook("")
        time.sleep(4)  # it goes on preparing its answers
        version.hook("hook, session start")
    for page in pages:
        for version in versions:
            version.hook("hook, read of source", "Read", source)
            version.hook("hook, read of a page", "Read", page)
    for page in pages:
        page.write_bytes(page.read_bytes() + b"\nOne more line.\n")
        for version in versions:
            version.hook("hook, edit of a page", "Edit", page)
    git(top, "checkout", "-q", str(memory))
    time.sleep(4)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", help="the other version's command")
    parser.add_argument("repository", type=Path)
    parser.add_argument("memory", help="a .claude/memory folder, from the repository's top")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        git(work, "clone", "-q", "--shared", str(given.repository.resolve()), "project")
        memory = work / "project" / given.memory
        ours, other = Version(OURS, work / "ours", memory), Version(given.other, work / "other", memory)
        for number in range(given.rounds):
            one_round([ours, other] if number % 2 else [other, ours], work / "project", memory)
    print(f"{'median, ms':<24}{'this':>8}{'other':>8}{'ratio':>8}")
    for name in filter(None, ours.times):
        mine, theirs = (statistics.median(each.times[name]) * 1000 for each in (ours, other))
        print(f"{name:<24}{mine:8.0f}{theirs:8.0f}{mine / theirs:8.2f}")


if __name__ == "__main__":
    main()
