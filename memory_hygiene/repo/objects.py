"""Git's objects, by their ids."""

import os
import subprocess
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Self

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo.git import git, start


class Objects(Source):
    """For questions that arise one at a time."""

    changes = "never"

    def __init__(self, top: Path) -> None:
        self._content, self._kind = Batch(top, "cat-file", "--batch"), Batch(top, "cat-file", "--batch-check")
        self._recent = lru_cache(64)(self._read)

    @classmethod
    def of(cls, top: Path, cache: Cache) -> Self:
        return cache.shared(("objects", top), lambda: cls(top))

    def read(self, name: str) -> bytes | None:
        """None if this clone lacks it."""
        return self._recent(name)

    def find_commit(self, prefix: str) -> str | None:
        sha, _, kind = self._kind.ask(f"{prefix}\n".encode()).partition(b" ")
        return sha.decode() if kind.startswith(b"commit ") else None

    def close(self) -> None:
        self._content.close()
        self._kind.close()

    def _read(self, name: str) -> bytes | None:
        header = self._content.ask(f"{name}\n".encode()).split()
        return self._content.read(int(header[2]) + 1)[:-1] if len(header) == 3 else None


class Batch:
    """A git process that stays open, and answers one question at a time."""

    def __init__(self, top: Path, *command: str) -> None:
        self._start = partial(start, top, *command)
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: bytes, separator: bytes = b"\n", fields: int = 1) -> bytes:
        """Empty if git gives up, as it does on a path beyond a symlink. The next question starts it again."""
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        answer = b""
        with suppress(OSError):
            process.stdin.write(question)
            process.stdin.flush()
            read = process.stdout.readline if separator == b"\n" else partial(process.stdout.read, 1)
            while answer.count(separator) < fields and (piece := read()):
                answer += piece
        if answer.count(separator) < fields:
            self.close()
            return b""
        return answer

    def read(self, size: int) -> bytes:
        assert self._process and self._process.stdout
        return self._process.stdout.read(size)

    def close(self) -> None:
        if self._process:
            with suppress(OSError):
                self._process.communicate()
            self._process = None


def read_all(top: Path, ids: Sequence[str]) -> Iterator[bytes | None]:
    """Many blobs, in order. None for one that this clone lacks."""
    done = 0
    for data in _stream(top, ids) if ids else ():
        done += 1
        yield data
    if rest := ids[done:]:
        # In a partial clone, git would try to fetch each missing blob in turn.
        listed = git(top, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        held = set(os.fsdecode(listed).split())
        stream = _stream(top, [each for each in rest if each in held])
        yield from (next(stream, None) if each in held else None for each in rest)


def _stream(top: Path, ids: Sequence[str]) -> Generator[bytes, None, None]:
    """Ends early at a missing blob."""
    with start(top, "cat-file", "--batch", "--buffer") as process:
        assert process.stdin and process.stdout
        asking = threading.Thread(target=_send, args=(process.stdin, "\n".join([*ids, ""]).encode()))
        asking.start()
        try:
            while len(header := process.stdout.readline().split()) == 3:
                data = process.stdout.read(int(header[2]))
                if not process.stdout.read(1):  # the line break after it
                    return
                yield data
        finally:
            process.kill()
            asking.join()


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)
