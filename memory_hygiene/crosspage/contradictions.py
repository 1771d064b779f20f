"""Whether a sentence or a command goes against a rule. When in doubt, it does not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import digests
from memory_hygiene.crosspage import directives
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.text.words import stem

_FILLER = {"the", "a", "an", "any", "our", "your", "all", "to", "of", "for", "in", "on"}
_IRREGULAR = {"use": "used|using", "run": "ran", "write": "wrote", "make": "made", "send": "sent", "build": "built"}
_GAP = r"[`*\"']*(?:[ -]+(?:the|an?|any|our|your|all|to|of|for|in|on|it|this|that|some)\b){0,2}[ -]+[`*\"']*"
_USES = (
    r"(?:us(?:e[ds]?|ing)|r[au]n(?:s|ning)?|call(?:ed|ing)?|prefers?|asked for|(?:install|installed|built) "
    r"(?:\w+ )?with|(?:switch(?:ed|ing)?|mov(?:ed?|ing)|go|went)(?: back)? (?:to|with))"
)
_WAIVES = (
    r"(?:(?:do|did)(?: not|n['’]?t)|no need to|stop(?:ped)?|skip(?:ped)?|without|never|no longer)"
    r"(?: bother(?: to| with)?)?"
)
# A question, a complaint, a condition or a report of failure upholds the rule, or says nothing about it.
_NOT_MEANT = (
    r"(?i)\?\s*$|\b(?:why|if|unless|whether|would|should(?:n['’]t)? have|mistake|accident\w*|wrong\w*|oops"
    r"|forg[eo]t\w*|revert\w*|undo|broke\w*|fail\w*|told you|remember|reminder|used to|previously|consider\w*"
    r"|you (?:just )?(?:ran|keep|did|\w+ed))\b"
)
_NEGATED = r"(?i)\b(?:not|never|no|avoid\w*|stop\w*|without|instead of|rather than|dont)\b|n['’]t\b"
_OVERRULED = (
    r"\b(?:contradict(?:s|ed|ing)?|overr(?:ode|ides?|idden|uled?)|no longer (?:applies|holds)|(?:goes|went) against)\b"
)


class Rule(NamedTuple):
    page: Path
    subject: str
    offset: int
    hint: str  # lower-case text that any contradiction holds
    prose: str  # the patterns; group 1 starts at the deed
    command: str = ""


@per_page
def rules_of(page: Page) -> list[Rule]:
    """One rule for each directive, and one for a record that names the page as overruled."""
    rules: dict[str, Rule] = {}
    for directive in directives.of(page):
        action = directive.action
        words = [word for word in action.lower().split() if word not in _FILLER]
        if directive.is_tool:
            deed = rf"{_USES} (?:just |the |plain )?[`*\"']*{re.escape(action)}(?![\w-]|\.\w)"
            hint = max(action.lower().split(), key=len, default="")
        else:
            deed, hint = _GAP.join(map(_any_form, words)) + r"\b", max(map(stem, words[1:] or [""]), key=len)
        if len(hint) > 1 and hint.isascii():
            command = rf"(?m)(?:^|&& |; |\| )(?:sudo )?({re.escape(action)})(?!\S)" if directive.is_tool else ""
            prose = rf"(?i)\b({deed})" if directive.banned else rf"(?i)\b({_WAIVES} {deed})"
            if directive.is_tool and not directive.banned:
                prose += rf"|\b({_USES} \S+(?: \S+)? (?:instead of|rather than|in place of) `?{re.escape(action)}\b)"
            rules[prose] = Rule(page.path, action, directive.offset, hint, prose, command if directive.banned else "")
    name = page.path.stem
    named = re.escape(name) + (r"(?![\w-])" if re.search(r"[_-]", name) else r"(?:\.md|\]\])")
    overruled = rf"(?i)({_OVERRULED}).*{named}|{named}.*?({_OVERRULED})"
    return [*rules.values(), Rule(page.path, page.path.name, page.body_start, name.lower(), overruled)]


def _any_form(word: str) -> str:
    root = re.sub(r"(?<=\w\w)(\w)\1$", r"\1", stem(word))
    forms = [rf"{re.escape(root)}{re.escape(root[-1])}?(?:ing|ed|es|s|e|y|ied|ies)?"]
    forms += [_IRREGULAR[word]] if word in _IRREGULAR else []
    return f"(?:{'|'.join(forms)})"


class Matcher:
    """Gives the position of each rule that is contradicted, with the words that do it."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        patterns = [(rule.hint, rule.prose, rule.command) for rule in rules]
        self.fingerprint = digests.of(patterns)
        self.hints: dict[str, list[int]] = defaultdict(list)
        for number, rule in enumerate(rules):
            self.hints[rule.hint].append(number)

    def in_prose(self, text: str) -> Iterator[tuple[int, str]]:
        if numbers := self._hinted(text):
            for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
                for number in numbers if len(sentence) < 1000 and not re.search(_NOT_MEANT, sentence) else ():
                    if found := re.search(self.rules[number].prose, sentence):
                        clause = re.split(
                            r"[;—]|, (?:just|but|so|please) ", sentence[: found.start(found.lastindex or 0)]
                        )[-1]
                        if not re.search(_NEGATED, clause) and not _is_qualified(sentence[found.end() :]):
                            yield number, sentence

    def in_command(self, command: str) -> Iterator[tuple[int, str]]:
        # What follows `<<` or a quote is text that the command is given.
        run = re.sub(r"""(?s)<<.*|"[^"]*"|'[^']*'""", "…", command)
        for number in self._hinted(run):
            if (pattern := self.rules[number].command) and (found := re.search(pattern, run)):
                yield number, run[found.start(1) :].partition("\n")[0]

    def _hinted(self, text: str) -> list[int]:
        lower = text.lower()
        return [number for hint, numbers in self.hints.items() if hint in lower for number in numbers]


def _is_qualified(rest: str) -> bool:
    """As in "using it is banned", or "ran it as a one-off": neither drops the rule."""
    return bool(re.match(r"(?i)[`*\"' ]*(?:is|was|are) |.*\b(?:this once|one-off|as an exception)\b", rest))
