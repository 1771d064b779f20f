"""An argument parser whose errors are short, and suggest what was meant."""

import re
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import NoReturn


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message, or an empty string where nothing is close."""
    from difflib import get_close_matches

    # The dashes would make any two options look alike.
    bare = {each.lstrip("-"): each for each in known}
    word = word.lstrip("-").lower()
    begun = [each for each in bare if len(word) > 2 and each.startswith(word)]
    close = begun[:3] or get_close_matches(word, bare, 1)
    return f"; did you mean {' or '.join(bare[each] for each in close)}?" if close else ""


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if choice := re.fullmatch(r"(argument (\S+): invalid choice: '(.*)') \(choose from (.*)\)", message):
            hint = did_you_mean(choice[3], re.findall(r"[\w-]+", choice[4]))
            if choice[2] == "COMMAND":
                message = f"there is no command '{choice[3]}'{hint}"
            elif hint:
                message = choice[1] + hint
        elif option := re.match(r"unrecognized arguments:.*? (--[^\s=]+)", message):
            message = f"there is no option {option[1]}{did_you_mean(option[1], self._option_string_actions)}"
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")
