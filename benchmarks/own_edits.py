"""Times the hook while an agent edits code, and when it finishes. The cache is warm.

    python benchmarks/own_edits.py CLONES/readest+readest apps/readest-app

It works in a copy of the clone. The edits are real ones: each takes back a recent commit, or one file of it.
Exits 1 if a median misses its target.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hook import HEADING, call, row, send, wait_for_warming

from memory_hygiene.agent import conversation_start, notices
from memory_hygiene.text import filenames


def git(top, *arguments):
    return subprocess.run(["git", "-C", top, *arguments], capture_output=True, check=True).stdout


def commits(top, count):
    """Each with the files that it modified, if any of them is source."""
    found = []
    for commit in git(top, "rev-list", "--no-merges", f"-{count * 5}", "HEAD").decode().split():
        names = git(top, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", f"{commit}^", commit)
        files = [
            each for each in os.fsdecode(names).split("\0") if (top / each).is_file() and not filenames.is_memory(each)
        ]
        files.sort(key=lambda each: not filenames.is_source(each) or filenames.is_test(each))
        found += [(commit, files)] * any(map(filenames.is_source, files))
    return found[:count]


def turn(top, project, cache, commit, files):
    """The times of the prompt, of the last edit and of the stop."""
    prompt = send(project, "UserPromptSubmit")
    wait_for_warming(cache)
    kept = {name: (top / name).read_bytes() for name in files}
    for name in files:
        (top / name).write_bytes(git(top, "show", f"{commit}^:{name}"))
        edit = call(project, top / name, "Edit")
    stop = send(project, "Stop")
    for name, data in kept.items():
        (top / name).write_bytes(data)
    return prompt, edit, stop


def page_edits(project, cache, count):
    pages = conversation_start.roots(notices.settings_in(str(project)))[-1].pages
    for page in pages[:: max(1, len(pages) // count)][:count]:
        wait_for_warming(cache)
        page.write_bytes(page.read_bytes() + b"\nOne more line.\n")
        yield call(project, page, "Edit")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("folder", nargs="?", default=".", help="where in the clone the agent is started")
    parser.add_argument("--commits", type=int, default=11)
    given = parser.parse_args()
    compileall.compile_dir(Path(filenames.__file__).parents[1], quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("CLAUDE_PROJECT_DIR", None)
        os.environ |= {f"XDG_{kind}_HOME": f"{folder}/{kind.lower()}" for kind in ("CACHE", "STATE", "CONFIG")}
        top, cache = Path(shutil.copytree(given.clone, Path(folder, "clone"), symlinks=True)), Path(folder, "cache")
        project, real = top / given.folder, commits(top, given.commits)
        call(project)
        wait_for_warming(cache)
        print(HEADING)
        met = [row("stop, with no edit", 50, [send(project, "Stop") for _ in real])]
        prompts, edits, stops = zip(*(turn(top, project, cache, each, files[:1]) for each, files in real), strict=True)
        met += [row("prompt", 1000, prompts), row("edit of code", 50, edits), row("stop, one file", 1000, stops)]
        met.append(row("stop, a whole commit", 1000, [turn(top, project, cache, *each)[2] for each in real]))
        met.append(row("shell command", 50, [send(project, "PostToolUse", tool_name="Bash") for _ in real]))
        send(project, "SessionStart")
        met.append(row("edit of a page", 1000, [*page_edits(project, cache, given.commits)]))
        wait_for_warming(cache)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
