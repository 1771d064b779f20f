"""What files declare to the outside: routes, commands, targets and tables. Patterns read them, once for each blob."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memory_hygiene.text import filenames, secrets

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|mocks?|spec|e2e|testdata|fixtures?|[\w.]+\.Tests?)/|[._-](?:test|spec)\.\w+$"
    r"|(?:^|/)test_[^/]*$|[a-z]Tests?\.\w+$"
)


class Declared(NamedTuple):
    """It has no line, so that it is equal in each version of a file that has it."""

    kind: str
    name: str
    owner: str = ""  # a route's router, or a column's table
    to: str = ""  # what a mount leads to, or a new name


Files = dict[str, tuple[Declared, ...]]


class Family(NamedTuple):
    """Things of one sort, and where to look for them."""

    name: str
    reader: Callable[[str, str], Iterable[Declared]]  # of a path and its text
    named: str  # a pattern for the paths that are read in any case, even after they left
    endings: tuple[str, ...] = ()  # other files are read if they end so and have one of the `cues`
    cues: tuple[str, ...] = ()

    def read(self, path: str, text: str) -> tuple[Declared, ...]:
        return tuple(Declared(*map(_masked, each)) for each in self.reader(path, text))


def is_own(path: str) -> bool:
    return not (filenames.is_foreign(path) or _TEST.search(path))


def stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def nested(code: str, opener: Callable[[str], str | None]) -> Iterator[tuple[str, list[str]]]:
    """Each line, with what `opener` made of the lines that it is indented under."""
    above: list[tuple[int, str]] = []
    for line in code.split("\n"):
        if (text := line.strip()[:500]) not in ("", "{"):
            depth = len(line) - len(line.lstrip())
            above = [each for each in above if each[0] < depth]
            yield text, [name for _, name in above]
            if (name := opener(text)) is not None:
                above.append((depth, name))


def _masked(text: str) -> str:
    return secrets.mask(text) if len(text) > 16 and re.search(r"\d", text) else text
