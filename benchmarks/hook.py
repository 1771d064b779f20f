"""Times the hook as Claude Code runs it: one process for each event, from its start to its exit.

    python benchmarks/hook.py PATH/TO/readest/apps/readest-app/.claude/memory

That memory is only read; the cache and the state go to a temporary folder. Exits 1 if a median misses its target.
"""

import argparse
import compileall
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from filelock import FileLock

from memory_hygiene.core import settings
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.pipeline.scan import scan

COMMAND = [str(Path(sys.executable).with_name("memory-hygiene")), "hook"]
HEADING = f"{'milliseconds':<34} target  median   worst     cpu   spoke"


def call(project, file=None, tool="Read", command=COMMAND):
    if not file:
        return send(project, "SessionStart", command)
    return send(project, "PostToolUse", tool_name=tool, tool_input={"file_path": str(file)})


def send(project, name, command=COMMAND, **fields):
    """Wall and CPU milliseconds, and whether the hook said anything."""
    event = {"session_id": "benchmark", "cwd": str(project), "hook_event_name": name, **fields}
    cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, check=True)
    wall = time.perf_counter() - start
    if done.stderr:
        sys.exit(done.stderr)
    return wall * 1000, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu) * 1000, bool(done.stdout)


def row(name, target, calls):
    walls, cpus, spoke = zip(*calls, strict=True)
    median = statistics.median(walls)
    figures = f"{median:7.0f} {max(walls):7.0f} {statistics.median(cpus):7.0f} {sum(spoke):4}/{len(spoke):<3}"
    print(f"{name:<34} {target:6} {figures} {'' if median <= target else 'MISSED'}", flush=True)
    return median <= target


def wait_for_warming(cache):
    time.sleep(3)  # for it to start
    while locks := [lock for lock in cache.glob("*/warming-*.lock") if is_held(lock)]:
        with FileLock(locks[0]):
            time.sleep(1)


def is_held(file):
    try:
        with FileLock(file, timeout=0):
            return False
    except TimeoutError:
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--calls", type=int, default=20)
    given = parser.parse_args()
    compileall.compile_dir(Path(settings.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("CLAUDE_PROJECT_DIR", None)
        os.environ |= {f"XDG_{kind}_HOME": f"{folder}/{kind.lower()}" for kind in ("CACHE", "STATE", "CONFIG")}
        (root,) = enumerate_roots([given.root], settings.load())
        project, cache = root.project, Path(folder, "cache")
        pages = root.pages[:: max(1, len(root.pages) // given.calls)][: given.calls]
        print(f"{len(root.pages)} pages\n{HEADING}")
        met = [row("read a page, cold cache", 1000, [call(project, pages[0])])]
        wait_for_warming(cache)
        # Each page is read for the first time, so only the warming can have prepared its answer.
        met.append(row("read a page, warm", 150, [call(project, page) for page in pages]))
        entries = scan([root.path], settings.load({"offline": True}, project)).entries
        if drifted := [entry.path for entry in entries if entry.verdict == "DRIFTED"][: given.calls]:
            met.append(row("read a drifted page, warm", 150, [call(project, page) for page in drifted]))
        for name in ("src/main.ts", "README.md"):
            met.append(row(f"not memory: {name}", 50, [call(project, project / name) for _ in pages]))
        row(
            "for comparison: python -c pass", 50, [call(project, command=[sys.executable, "-c", "pass"]) for _ in pages]
        )
        os.environ["XDG_CACHE_HOME"] = str(cache := Path(folder, "second-cache"))
        met.append(row("session start, cold cache", 1000, [call(project)]))
        wait_for_warming(cache)
        met.append(row("session start, warm", 1000, [call(project) for _ in range(5)]))
        wait_for_warming(cache)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
