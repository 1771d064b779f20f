"""Starts the process that warms the cache. It outlives the hook."""

import subprocess
import sys
from contextlib import suppress


def start_warming(cwd: str, file: str = "") -> None:
    """For the root of one file; with none, for all of the project's."""
    # -P keeps the project's own files off the import path.
    argv, nowhere = [sys.executable, "-P", "-m", "memory_hygiene.agent.warm", cwd, file], subprocess.DEVNULL
    with suppress(OSError):
        subprocess.Popen(argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
