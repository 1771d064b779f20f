"""The commands on a page, as words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.statements.page import Statements

_WORD = re.compile(r"""&&|\|\||[;|()]|(?:"[^"]*"|'[^']*'|[^\s;|()])+""")
_BEFORE = re.compile(
    r"(?:[$>] |[A-Z_]+=\S* |(?:sudo|time|env|npx|bunx|uvx|dotenv --|bundle exec|(?:pnpm|mise) exec(?: --)?) "
    r"|(?:uv|poetry|pipenv|rye) run )*"
)


class Command(NamedTuple):
    words: tuple[str, ...]  # without the variables and wrappers before the program
    starts: tuple[int, ...]
    folder: str  # where a `cd` on the line leads

    def span(self, last: int) -> tuple[int, int]:
        """From the program to one of the words."""
        return self.starts[0], self.starts[last] + len(self.words[last])


def commands(statements: Statements) -> list[Command]:
    return statements.once(_all)


def _all(statements: Statements) -> list[Command]:
    return [each for start, line in statements.commands if line[:1] not in "#-{<" for each in _split(start, line[:500])]


def _split(start: int, line: str) -> Iterator[Command]:
    folder, words = "", list[re.Match[str]]()
    for word in (*_WORD.finditer(line), None):
        if word and word[0] not in ("&&", "||", ";", "|", "(", ")", "&") and not word[0].startswith("#"):
            words.append(word)
            continue
        if words and (before := _BEFORE.match(line, words[0].start())):
            words = [each for each in words if each.start() >= before.end()]
        if len(words) == 2 and words[0][0] == "cd":
            folder = words[1][0].strip("\"'/").removeprefix("./")
        elif len(words) > 1:
            yield Command(tuple(each[0] for each in words), tuple(start + each.start() for each in words), folder)
        if word and word[0].startswith("#"):
            return
        words = []
