"""The facts on a page that another page could state differently. Two with one `target` are about one thing.

kind       subject                    stated
presence   a path or a symbol         "gone" or "in use"
constant   its name                   a number
setting    "API port", "X version"    a number, with its unit
status     "PR #41"                   "open" or "merged"
rule       a tool                     "always" or "never"
deed       "commit to main"           "always" or "never"
choice     "package manager"          one of its rivals
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from memory_hygiene.core.model import Fact
from memory_hygiene.crosspage import directives
from memory_hygiene.layouts.base import TYPES
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.statements.tokens import path as path_in
from memory_hygiene.text.hints import fold

_MOST = 200  # statements of a kind that are read from one page
_TOKEN = r"`([\w@.][\w./@-]{3,200})(?:\(\))?`"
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


@per_page
def facts(page: Page) -> list[Fact]:
    """All but the mere use of a path or symbol, which matters only once some page calls it gone."""
    reader, folded = Reader(page), fold(page.text)
    values = (each for each in islice(_values(page, folded), _MOST) if _is_asserted(reader, each.start))
    current = (each for each in values if each.stated == "merged" or not reader.read(each.start, each.start + 1).past)
    return [*_gone(reader, folded), *current, *islice(_rules(reader), _MOST)]


def tokens_of(page: Page) -> set[str]:
    return set(re.findall(_TOKEN, page.text))


def targets_of(page: Page) -> set[str]:
    """All that the page may have a word on."""
    return {fact.target for fact in facts(page)} | {f"presence {token}" for token in tokens_of(page)}


@per_page
def presences(page: Page, tokens: list[str]) -> list[Fact]:
    """Each token as the page tells it: removed, in whatever words and so with a doubt; or always as current."""
    reader, found = Reader(page), []
    for token in tokens:
        mentions = islice(re.finditer(rf"`{re.escape(token)}(?:\(\))?`", page.text), 20)
        places = (each.start() + 1 for each in mentions if reader.outline.is_prose(each.start()))
        readings = {at: reader.read(at, at + len(token)) for at in places}
        if removed := [at for at, reading in readings.items() if reading.removed]:
            found.append(replace(_fact(page, "presence", token, "gone", removed[0]), doubt="its wording is loose"))
        elif readings and not any(reading.past for reading in readings.values()):
            found.append(_fact(page, "presence", token, "in use", min(readings)))
    return found


def _fact(page: Page, kind: str, subject: str, value: str, at: int) -> Fact:
    target = f"{kind} {subject if kind in ('presence', 'constant') else subject.lower()}"
    return Fact(kind, subject, at, at, page.line_of(at), target=target, stated=value)


def _rules(reader: Reader) -> Iterator[Fact]:
    """A page with a type states one rule and then explains it. Any other, such as AGENTS.md, may be a list of rules."""
    page = reader.page
    is_list = page.get("type").lower() not in TYPES
    for rule in directives.throughout(page) if is_list else directives.of(page):
        if is_list and reader.read(rule.offset, rule.offset + 1).past:
            continue
        kind, value = "rule" if rule.is_tool else "deed", "never" if rule.banned else "always"
        yield _fact(page, kind, rule.action, value, rule.offset)
        if not rule.banned and (choice := directives.RIVALS.get(rule.action.lower())):
            yield _fact(page, "choice", choice, rule.action.lower(), rule.offset)


def _gone(reader: Reader, folded: str) -> Iterator[Fact]:
    for found in islice(_matches(reader.page, folded, f"(?m){_GONE}", *_GONE_CUES), _MOST):
        token, at = found[found.lastindex or 0], found.start(found.lastindex or 0)
        if (is_path(token) or re.fullmatch(_SYMBOL, token)) and _is_asserted(reader, at):
            yield _fact(reader.page, "presence", token, "gone", at)


def _values(page: Page, folded: str) -> Iterator[Fact]:
    for found in _matches(page, folded, _CONSTANT, _CONSTANT_CUE):
        # A switch is set either way, as the case needs, and "the test runner's" value is not everyone's.
        is_someones = re.search(r"\w['’]s [`*]*$", page.text[max(0, found.start() - 8) : found.start()])
        if found[2] not in ("0", "1") and not is_someones:
            yield _fact(page, "constant", found[1], plain_number(found[2]), found.start())
    for found in _matches(page, folded, _SETTING, _SETTING_CUE, _TOOL_CUE):
        if found["port"]:
            yield _fact(page, "setting", f"{found['service']} port", found["port"], found.start("service"))
        elif found["tool"]:
            yield _fact(page, "setting", f"{found['tool']} version", found["version"], found.start("tool"))
        else:
            unit = (found[5] or "").lower()
            unit = unit if unit in ("ms", "") or unit.endswith("b") else unit[0].replace("m", "min")
            value = f"{plain_number(found['amount'])} {unit}".strip()
            yield _fact(page, "setting", found["setting"], value, found.start("setting"))
    for found in _matches(page, folded, _STATUS, _STATUS_CUE):
        yield _fact(
            page, "status", f"PR #{found[1]}", "merged" if found[2].lower() == "merged" else "open", found.start()
        )


def _matches(page: Page, folded: str, pattern: str, *cues: str) -> Iterator[re.Match[str]]:
    text, done = page.text, 0
    for at in sorted(found.start() for cue in cues for found in re.finditer(cue, folded)):
        if at >= done:
            done = text.find("\n", at) + 1 or len(text)
            yield from re.compile(pattern).finditer(text, text.rfind("\n", 0, at) + 1, done)


def _is_asserted(reader: Reader, offset: int) -> bool:
    outline = reader.outline
    return outline.is_prose(offset) and not re.search(_HEDGED, outline.plain[outline.sentence_at(offset)[0] : offset])


def is_path(token: str) -> bool:
    """Of a file or a folder. "A/B" and `/route` may be anything."""
    return bool(path_in(token) and re.search(r"\.[a-z]{1,5}$|/[\w-]+/$", token))


def plain_number(text: str) -> str:
    return re.sub(r"_|,(?=\d{3}\b)|\.0$", "", text)
