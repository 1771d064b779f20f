"""Locks, kept outside the memory. The system releases them when a process dies."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from memory_hygiene.core import disk, places
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.state import folder
from memory_hygiene.state.records import key_of

_PATIENCE = 600


def lock_state(stack: ExitStack, state_dir: Path) -> None:
    folder.prepare(state_dir)
    with disk.naming(state_dir):
        _acquire(stack, state_dir / "journal" / "lock", state_dir)


def lock_roots(stack: ExitStack, roots: Iterable[Path]) -> None:
    """These live in the user's own folder, so that they also hold between runs with different state folders."""
    for root in sorted(set(roots)):
        # A service account may have no home to write to; the state folder's lock still holds.
        with suppress(OSError):
            _acquire(stack, places.user_state_dir() / "locks" / key_of(root), root)


def _acquire(stack: ExitStack, file: Path, what: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(file)
    try:
        try:
            lock.acquire(timeout=5, poll_interval=0.01)
        except Timeout:
            logging.getLogger(__name__).warning("Waiting for another command that is writing to %s", what)
            lock.acquire(timeout=_PATIENCE)
    except Timeout as error:
        raise HygieneError(f"{what} is still being written by another command after {_PATIENCE} s") from error
    stack.callback(lock.release)
