"""The facts on a page that another page could state differently, each as a key and a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from memory_hygiene.crosspage import directives
from memory_hygiene.pages.page import Page
from memory_hygiene.text.hints import fold

if TYPE_CHECKING:
    from memory_hygiene.statements.tense.reader import Reader

Kind = Literal["presence", "constant", "setting", "status", "rule"]

_MOST = 200  # statements of a kind that are read from one page
_TOKEN = r"`([\w@.][\w./@-]{3,200})(?:\(\))?`"
_PATH = r"[\w@./-]*\w(?:\.[a-z]{1,5}|/[\w-]+/)"
_SYMBOL = r"\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*"
_ELSEWHERE = (
    r"(?! (?:from|in|on|by|at|when|if|after|before|during|once) "
    r"(?!(?:the )?(?:repo|codebase|commit|PR|#|v?\d|`?[0-9a-f]{7}|(?:[\w-]+ ){0,2}(?:refactor|clean-?up|rewrite)"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b|favou?r of)))"
)
_GONE = (
    rf"{_TOKEN}\**(?: (?:file|module|script|helper|function|class))? "
    r"(?:(?:was|were|ha(?:s|ve)(?: since| now)? been|got)"
    rf"(?: (?:since|now|already|also))? \**(?i:deleted|removed)\b\**{_ELSEWHERE}|no longer exists|is (?:now )?gone)"
    rf"|(?:^[\s*-]*|[.;:] |\b[Ww]e |\bI )(?i:deleted|removed)\**(?: the)? {_TOKEN}"
    r"(?=[.,;]|$| \(| in (?:commit|PR|#|v?\d|favou?r)| on \d| (?:last|because|yesterday)\b)"
)
_NUMBER = r"\d[\d_]*(?:[.,]\d+)*"
_CONSTANT = (
    rf"\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)(?:`? ?= ?`?|`? is (?:set to )?[`*]*)({_NUMBER})(?![\w.]*\w| ?[-*/+→%]| to )"
)
_UNIT = r"(?: ?(ms|s|sec|seconds?|min|minutes?|h|hours?|days?|[KMG]i?B)\b)?"
_SETTING = (
    r"(?im)(?:^[\s*-]*|^description: \"?|[.;] )(?:the |our )?(?:"
    r"(?P<service>[\w-]+(?: [\w-]+){0,3}) (?:runs|listens|is served|serves) (?:locally )?on port [`*]*(?P<port>\d{2,5})"
    r"|(?P<setting>[\w-]+(?: [\w-]+){0,3} (?:port|timeout|limit|ttl|interval|retention|version)) is (?:set to )?[`*]*"
    rf"(?P<amount>{_NUMBER}){_UNIT}"
    r"|(?:we|(?:this |the )?(?:project|repo|app|codebase)) (?:uses?|runs? on|is on|are on|targets?|is pinned to) [`*]*"
    r"(?P<tool>[a-z][\w.-]{1,30})[`*]* v?(?P<version>\d+(?:\.\d+)*))(?![\w+]|\.\w| (?:or|and|to) )"
)
_STATUS = (
    r"(?i)\b(?:PR|pull request) ?#(\d{1,7})\W{1,4}(?:is |was |has been )?(?:still |now )?"
    r"\**(open|unmerged|merged)\b(?! ?/)"
)
# The patterns above run only on lines where one of these is found in `hints.fold`'s text. Each opens with a fixed
# character and is small, so most pages are passed at the speed of a plain search, and nothing large is compiled.
_GONE_CUES = (
    r"`[ *()a-z]{0,30} \**(?:deleted|removed|no longer exists|gone)",
    r"ed(?:(?<=deleted)|(?<=removed))[* the]{1,7}`",
)
_CONSTANT_CUE = r"_[a-z0]+(?:`? ?= ?`?|`? is (?:set to )?[`*]*)0"
_SETTING_CUE = r"0(?:(?<=port 0)|(?<=port `0)|(?<=is 0)|(?<=is `0)|(?<=[*]{2}0)|(?<=set to 0)|(?<=set to `0))"
_TOOL_CUE = r" (?:uses?|runs? on|is on|are on|targets?|is pinned to) \S{2,36} v?0"
_STATUS_CUE = r"#0+\W{1,4}[a-z *]{0,18}(?:open|merged)"
_HEDGED = r"(?i)\b(?:if|when|once|unless|until|would|should|could|might|will|e\.g|example|try|upstream|not)\b"


class Statement(NamedTuple):
    kind: Kind
    subject: str
    value: str
    offset: int
    sure: bool = True

    @property
    def key(self) -> str:
        return f"{self.kind} {self.subject if self.kind in ('presence', 'constant') else self.subject.lower()}"


class Statements:
    """`known` holds, as JSON data, what was read from this same page before, and gains what is read now."""

    def __init__(self, page: Page, known: dict[str, Any] | None = None) -> None:
        self.page, self._known = page, {} if known is None else known

    @cached_property
    def made(self) -> list[Statement]:
        """All but the mere use of a path or symbol, which matters only once some page calls it gone."""
        return list(map(Statement._make, self._once("made", self._read)))

    @cached_property
    def tokens(self) -> set[str]:
        return set(re.findall(_TOKEN, self.page.text))

    def use_of(self, token: str) -> Statement | None:
        """Where the page offers the token as current, provided that it nowhere tells it as past."""
        mentions = self._mentions(token)
        if not mentions or any(past for _, past, _ in mentions):
            return None
        return Statement("presence", token, "in use", mentions[0][0])

    def removal_of(self, token: str) -> Statement | None:
        """Where the page tells the token as removed, in whatever words."""
        places = (at for at, _, removed in self._mentions(token) if removed)
        return next((Statement("presence", token, "gone", at, sure=False) for at in places), None)

    @cached_property
    def reader(self) -> Reader:
        from memory_hygiene.statements.tense.reader import Reader

        return Reader(self.page)

    def _once(self, question: str, answer: Callable[[], list[Any]]) -> list[Any]:
        if question not in self._known:
            self._known[question] = answer()
        return list(self._known[question])

    def _mentions(self, token: str) -> list[tuple[int, str, bool]]:
        """The token's first mentions outside fenced code: where, the cue that makes it past, and whether as removed."""

        def read() -> list[tuple[int, str, bool]]:
            found = islice(re.finditer(rf"`{re.escape(token)}(?:\(\))?`", self.page.text), 20)
            places = (each.start() + 1 for each in found if self.reader.outline.is_prose(each.start()))
            readings = ((at, self.reader.read(at, at + len(token))) for at in places)
            return [(at, reading.past, reading.removed) for at, reading in readings]

        return self._once(f"`{token}`", read)

    def _read(self) -> list[Statement]:
        folded = fold(self.page.text)
        rules = (
            Statement("rule", rule.action, "never" if rule.banned else "always", rule.offset)
            for rule in directives.of(self.page)
            if rule.is_tool
        )
        return [*self._gone(folded), *filter(self._is_plain_fact, islice(self._values(folded), _MOST)), *rules]

    def _gone(self, folded: str) -> Iterator[Statement]:
        for found in islice(self._matches(folded, f"(?m){_GONE}", *_GONE_CUES), _MOST):
            token, at = found[found.lastindex or 0], found.start(found.lastindex or 0)
            if (is_path(token) or re.fullmatch(_SYMBOL, token)) and self._is_asserted(at):
                yield Statement("presence", token, "gone", at)

    def _values(self, folded: str) -> Iterator[Statement]:
        for found in self._matches(folded, _CONSTANT, _CONSTANT_CUE):
            if found[2] not in ("0", "1"):  # a switch is set either way, as the case needs
                yield Statement("constant", found[1], plain_number(found[2]), found.start())
        for found in self._matches(folded, _SETTING, _SETTING_CUE, _TOOL_CUE):
            if found["port"]:
                yield Statement("setting", f"{found['service']} port", found["port"], found.start("service"))
            elif found["tool"]:
                yield Statement("setting", f"{found['tool']} version", found["version"], found.start("tool"))
            else:
                unit = (found[5] or "").lower()
                unit = unit if unit in ("ms", "") or unit.endswith("b") else unit[0].replace("m", "min")
                value = f"{plain_number(found['amount'])} {unit}".strip()
                yield Statement("setting", found["setting"], value, found.start("setting"))
        for found in self._matches(folded, _STATUS, _STATUS_CUE):
            yield Statement(
                "status", f"PR #{found[1]}", "merged" if found[2].lower() == "merged" else "open", found.start()
            )

    def _matches(self, folded: str, pattern: str, *cues: str) -> Iterator[re.Match[str]]:
        text, done = self.page.text, 0
        for at in sorted(found.start() for cue in cues for found in re.finditer(cue, folded)):
            if at >= done:
                done = text.find("\n", at) + 1 or len(text)
                yield from re.compile(pattern).finditer(text, text.rfind("\n", 0, at) + 1, done)

    def _is_plain_fact(self, statement: Statement) -> bool:
        if not self._is_asserted(statement.offset):
            return False
        return statement.value == "merged" or not self.reader.read(statement.offset, statement.offset + 1).past

    def _is_asserted(self, offset: int) -> bool:
        outline = self.reader.outline
        start, _ = outline.sentence_at(offset)
        return outline.is_prose(offset) and not re.search(_HEDGED, outline.plain[start:offset])


def is_path(token: str) -> bool:
    return bool(re.fullmatch(_PATH, token))


def plain_number(text: str) -> str:
    return re.sub(r"_|,(?=\d{3}\b)|\.0$", "", text)
