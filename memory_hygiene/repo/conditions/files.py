"""File tests and greps for `conditions`, kept inside the project and inside a time limit."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.repo.conditions.project import SECONDS, Cannot, Project
from memory_hygiene.text.encoding import decode

Seen = tuple[bool, str]  # whether a test passed, and what was seen
_REPEATS = 10_000
_FILE_TESTS: dict[str, tuple[Callable[[Project, Path], object], str]] = {
    "-e": (Project.kind, "exists"),
    "-f": (lambda project, path: project.kind(path) == "file", "is a file"),
    "-d": (lambda project, path: project.kind(path) == "folder", "is a folder"),
    "-s": (
        lambda project, path: (kind := project.kind(path)) and (kind != "file" or project.read(path)),
        "is not empty",
    ),
    "-L": (lambda _, path: os.path.islink(path), "is a symlink"),
}
_LONG_OPTIONS = {
    "quiet": "q", "silent": "q", "ignore-case": "i", "recursive": "r", "fixed-strings": "F", "extended-regexp": "E",
    "word-regexp": "w", "line-regexp": "x", "invert-match": "v", "no-messages": "s", "line-number": "n",
}  # fmt: skip


def relative(name: str) -> str:
    parts = re.split(r"[/\\]", name)
    if not name or re.match(r"[/\\~-]|[A-Za-z]:", name) or ".." in parts or ".git" in parts or "{" in name:
        raise Cannot(f"{name[:80]!r} is not a plain path inside the project")
    return name


def file_test(words: Sequence[str]) -> Callable[[Project], Seen]:
    negated = bool(words) and words[0] == "!"
    if len(words) != 2 + negated or words[negated] not in _FILE_TESTS:
        raise Cannot(f"a file test takes one path and one of {', '.join(_FILE_TESTS)}")
    (passes, wording), name = _FILE_TESTS[words[negated]], relative(words[-1])

    def test(project: Project) -> Seen:
        paths = project.named(name)
        holds, there = any(passes(project, path) for path in paths), any(map(project.kind, paths))
        return holds != negated, f"{name} {wording if holds else f'fails {words[-2]}' if there else 'does not exist'}"

    return test


class Grep:
    def __init__(self, program: str, words: Iterable[str], *, piped: bool = False) -> None:
        self._flags = set({"egrep": "E", "fgrep": "F", "rg": "Pr", "git": "r"}.get(program, ""))
        self._tracked = program in ("git", "rg")
        patterns, operands = self._options(iter(words))
        self._patterns = patterns or [operands.pop(0) for _ in operands[:1]]
        if not self._patterns or (operands if piped else not operands and "r" not in self._flags):
            raise Cannot("a grep takes a pattern and the files to search")
        self.name_files(operands or ["."])
        self._compile()

    def name_files(self, names: Iterable[str]) -> None:
        self._names = [relative(name) for name in names]

    def in_files(self, project: Project) -> Seen:
        for file in self._files(project):
            name = file.relative_to(project.top).as_posix()
            try:
                data = project.read(file)
            except Unreadable as error:
                raise Cannot(f"{name} cannot be read: {error}") from error
            try:
                text = decode(data).text
            except Unreadable:
                text = data.decode("latin-1")  # grep searches binary files too
            if (fact := self.in_text(project, name, text))[0]:
                return fact
        names = ", ".join(self._names)
        missing = not any(project.kind(path) for name in self._names for path in project.named(name))
        return False, f"{names} does not exist" if missing else f"no line of {names} matches {self._wanted}"

    def in_text(self, project: Project, name: str, text: str) -> Seen:
        with _timed():
            # Most files do not match at all, which one search over the whole text shows.
            if text and ("v" in self._flags or self._regex.search(text, timeout=project.time_left())):
                for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
                    if bool(self._regex.search(line, timeout=project.time_left())) != ("v" in self._flags):
                        return True, f"line {number} of {name} matches {self._wanted}"
        return False, f"no line of {name} matches {self._wanted}"

    @property
    def _wanted(self) -> str:
        return ("anything but " if "v" in self._flags else "") + " or ".join(f"'{each}'" for each in self._patterns)

    def _files(self, project: Project) -> Iterator[Path]:
        if self._tracked:
            files = (project.top / name for name in project.tracked(self._names))
            yield from (file for file in files if not os.path.islink(file) and project.kind(file) == "file")
            return
        for path in (path for name in self._names for path in project.named(name)):
            if (kind := project.kind(path)) == "folder":
                if "r" not in self._flags:
                    raise Cannot(f"{path.name} is a folder, and the grep has no -r")
                yield from project.files(path)
            elif kind:
                yield path

    def _options(self, words: Iterator[str]) -> tuple[list[str], list[str]]:
        patterns, operands = list[str](), list[str]()
        for word in words:
            if word == "--":
                operands += words
            elif word[:1] != "-":
                operands.append(word)
            elif not re.fullmatch(r"[qiEFPwxvrRsnlHhocI]*e?", letters := _LONG_OPTIONS.get(word[2:], word[1:])):
                raise Cannot(f"the grep option {word[:40]} is not known")
            else:
                self._flags |= set(letters.replace("R", "r"))
                patterns += [next(words, "")] if letters.endswith("e") else []
        return patterns, operands

    def _compile(self) -> None:
        import regex  # unlike `re`, it can be given a timeout

        flags = self._flags
        source = "|".join(regex.escape(each) if "F" in flags else _translated(each, flags) for each in self._patterns)
        # Counted repeats are unrolled while compiling, before any timeout applies.
        if math.prod(max(1, int(count[:9])) for count in re.findall(r"(?<!\\)\{\s*(\d+)", source)) > _REPEATS:
            raise Cannot("the pattern repeats too often")
        if "F" not in flags and re.search(r"(?<!\\)\(\?(?![:=!]|<[=!]|i\))", source):
            raise Cannot("the pattern uses an extension that is not known")
        source = f"^(?:{source})$" if "x" in flags else rf"(?<!\w)(?:{source})(?!\w)" if "w" in flags else source
        try:
            self._regex = regex.compile(source, regex.M | (regex.I if "i" in flags else 0))
        except (regex.error, RecursionError, OverflowError) as error:
            raise Cannot(f"the pattern is not valid: {error}") from error


def _translated(pattern: str, flags: set[str]) -> str:
    """In a basic expression, `\\|` is the operator and `|` the character."""

    def swap(found: re.Match[str]) -> str:
        token = found[0]
        if token in (r"\<", r"\>"):
            return r"\b"
        if flags & set("EP") or token[0] == "[" or token[-1] not in "+?|(){}":
            return token
        return token[1:] if len(token) == 2 else f"\\{token}"

    return re.sub(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*+\]|\\.|[+?|(){}]", swap, pattern)


@contextmanager
def _timed() -> Iterator[None]:
    try:
        yield
    except (TimeoutError, MemoryError) as error:
        raise Cannot(f"the pattern takes more than {SECONDS:g} s") from error
