"""Fails each write, rename and sync of a command in turn, and checks that memory ends up old or new, never between.

    python -m tests.faults.sweep [SCENARIO…]

A kill leaves what was on the disk at that instant, so one pass copies the disk before each call. Each recovery is then
really killed. That forks, so the sweep runs in a process of its own, away from pytest's threads.
"""

import errno
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest import mock

from memory_hygiene.changes import journal, writer
from memory_hygiene.core import disk
from memory_hygiene.core.collector import collect_rarely
from memory_hygiene.core.errors import HygieneError
from tests.faults.scenarios import SCENARIOS
from tests.helpers import Project, isolated_environment, tree

CALLS = ("fsync", "rename", "replace", "link", "unlink", "utime")
MODES = ("error", "full disk", "kill", "kill, no atomic exchange")
UNTOUCHED, FAILED, SURVIVED = 10, 11, 12


class Faults:
    def __init__(self, at, mode):
        self.left, self.mode, self.fired = at, mode, False

    @contextmanager
    def installed(self):
        calls = {name: self.before(getattr(os, name), needs_room=name == "fsync") for name in CALLS}
        rename = (lambda *_, **__: False) if "exchange" in self.mode else self.before(disk._rename)
        with (
            mock.patch.multiple(os, **calls),
            mock.patch.object(disk, "_rename", rename),
            mock.patch.object(disk, "open", lambda *arguments: Torn(open(*arguments), self)),
        ):
            yield

    def before(self, real, needs_room=False):
        return lambda *arguments, **options: self.strike(needs_room) or real(*arguments, **options)

    def strike(self, needs_room):
        self.left -= 1
        if self.left == -1 or (self.fired and needs_room and self.mode == "full disk"):
            self.fired = True
            if self.mode.startswith("kill"):
                os.kill(os.getpid(), signal.SIGKILL)
            code = errno.ENOSPC if self.mode == "full disk" else errno.EIO
            raise OSError(code, os.strerror(code))


class Kills(Faults):
    """Keeps what a kill would leave at each point, and lets the command go on."""

    def __init__(self, mode, world):
        super().__init__(0, mode)
        self.world, self.copies = world, []

    def strike(self, needs_room):
        self.copies.append(self.world.with_name(f"killed-{len(self.copies)}"))
        subprocess.run(["cp", "-a", self.world, self.copies[-1]], check=True)  # it keeps hard links


class Torn:
    """A file whose first write can stop halfway."""

    def __init__(self, file, faults):
        self.file, self.faults = file, faults

    def write(self, data):
        if self.file.tell():
            return self.file.write(data)
        self.file.write(data[: len(data) // 2])
        self.file.flush()
        self.faults.strike(needs_room=True)
        return self.file.write(data[len(data) // 2 :])

    def __getattr__(self, name):
        return getattr(self.file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()


def attempt(action, at, mode):
    faults = Faults(at, mode)
    try:
        with faults.installed():
            action()
        return SURVIVED if faults.fired else UNTOUCHED
    except HygieneError:
        return FAILED if faults.fired else 1
    except BaseException:
        traceback.print_exc()
        return 1


def in_child(action, at, mode):
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os._exit(attempt(action, at, mode))


def observed(project):
    folders = {path.relative_to(project.path).as_posix() for path in project.path.rglob("*") if path.is_dir()}
    history = (project.path / ".git").exists() and project.git("rev-list", "--count", "--all")
    # Compaction's proposal files are not memory, and are cleared after the change.
    files = {name: data for name, data in tree(project.path).items() if ".proposed" not in name}
    return files, {name for name in folders if not name.startswith(".git") and ".proposed" not in name}, history


def sweep(name, scratch):
    world, template = scratch / name, scratch / f"{name}-template"
    os.environ.update(isolated_environment(world / "home"))
    project = Project(world / "project")
    action, state = SCENARIOS[name](project), project.settings().state_dir
    # The world is copied for every fault, so it keeps only what the command needs.
    shutil.rmtree(project.path / (".git/hooks" if name == "compact" else ".git"), ignore_errors=True)
    shutil.copytree(world, template)
    old = observed(project)
    action()
    new = observed(project)
    assert old != new

    def failed(mode):
        for at in count():
            reset()
            if (status := attempt(action, at, mode)) == UNTOUCHED:
                return
            assert status in (FAILED, SURVIVED), f"{name}: a bug at {mode} {at}"
            yield [new] if status == SURVIVED else [old, new]

    def killed(mode):
        reset()
        with (kills := Kills(mode, world)).installed():
            action()
        for at, copy in enumerate(kills.copies):
            shutil.rmtree(world)
            copy.rename(world)
            # The recovery is killed too, each time at another point.
            status = in_child(lambda: writer.recover(state), at % 7, mode)
            assert status in (UNTOUCHED, -signal.SIGKILL), f"{name}: a bug at {mode} {at}"
            yield [old, new]

    def reset():
        shutil.rmtree(world)
        shutil.copytree(template, world)

    injected = dict.fromkeys(MODES, 0)
    for mode in MODES:
        for at, allowed in enumerate((killed if mode.startswith("kill") else failed)(mode)):
            writer.recover(state)
            assert observed(project) in allowed, f"{name}: torn at {mode} {at}"
            assert journal.unfinished(state) is None
            injected[mode] += 1
    return injected


if __name__ == "__main__":
    logging.disable()
    collect_rarely()
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps({name: sweep(name, Path(folder).resolve()) for name in sys.argv[1:] or SCENARIOS}))
