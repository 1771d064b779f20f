"""Reads a version off a page: its number, what it may be the version of, and whether it is meant as a minimum."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import stack
from memory_hygiene.repo.formats.manifest import OWN
from memory_hygiene.repo.formats.names import canonical
from memory_hygiene.statements.page import Statements
from memory_hygiene.statements.tokens import SHELLS
from memory_hygiene.text import filenames

_TAG = r"-(?:alpine|slim|bookworm|bullseye|trixie|jammy|noble|jdk|jre|fpm|cli|management|apache)"
PRERELEASE = r"-(?:alpha|beta|rc|dev|pre|preview|canary|next|SNAPSHOT)"
_NUMBER = re.compile(
    rf"\d(?<=[ @=`*(v^~:>≥（：#+\"'aenrtKP-]\d)\d{{0,3}}+(?:\.\d{{1,4}}+){{0,2}}+"
    rf"(?=\.[x*](?!\w)|{_TAG}|{PRERELEASE}|\+(?!\w)|(?![A-Za-z\d_%+/:–-]|[.,]\w))"
)
_WORD = r"[@.]?[A-Za-z][\w./:#+-]*(?<![:.-])"
_WORDS = re.compile(rf"(?<![A-Za-z\d_@/.-])(?:{_WORD} ){{0,3}}{_WORD}$", re.A)
# Matched against the text before a number, read backwards.
_LINK = re.compile(
    r"[v^~]?(?:@|==|:|(?: ?(?:=>|≥))?[`*(（\"']{0,3}(?: ?(?:=>|≥|>~|=))?(?: IPA)?"
    r"(?: +[`*]{0,2}[:|=]| ?[`*]{0,2}：| [-–—] | +(?:ta |ot |no )?(?:dennip )?(?:si )?|(?<=[>≥（])))"
    r" *[`*\"']{0,3}(?:\)[^ ()]*\(\][`*]{0,3})?"
)
_JOINED = re.compile(
    r"(?a)(?<![\w./-])(?:(?:ubuntu|macos|windows)-|net|C#|C\+\+|Vue|React|Angular|Java|JDK|PHP|Python)$"
)
# "TypeScript (3 apps)" and "Jest: 25 tests" count something.
_COUNTED = re.compile(r"[`*+]* (?!edition|LTS|or |and |with |for |via |only)[^\W\d]")
_MAY_BE_WHOLE = re.compile(
    r"[A-Z]|^(?:version|edition|sdk|node|java|jdk|postgres(?:ql)?|mysql|pnpm|yarn|npm|react|vue|angular|next)$"
)
_FILLERS = ("version", "sdk", "level", "toolchain", "runtime", "lts", "image", "target", "deployment", "engine")
_OWN_WORDS = ("", "the", "our", "current", "project", "app", "package", "application", "crate", "gem", "marketing")
_AT_LEAST = r"(?i)(?:\b(?:at least|minimum|min)\b|>=|≥|最低)"
_OR_LATER = (
    r"(?i)(?:\.[x*])?[`*]* ?(?:\+(?! ?[\w`*])|\+(?<! \+) |\(?or (?:later|newer|higher|above|greater)"
    r"|and (?:later|up|above)|\(?minimum|以上|이상)"
)
# A version after or before these is a step of an upgrade, a limit, or where some behaviour was seen.
_BOUND = (
    r"(?i)(?:\b(?:since|from|before|after|until|up to|max\w*|upgrad\w+|bump\w*|migrat\w+|latest|newest"
    r"|(?:added|fixed|introduced|bug|removed|new|broken) in)|[<≤]=?|(?<![-=])>)(?: \w+)?[\s`*:(]*$"
)
_STEP = r"(?i)(?:\.x)?[`*+]* ?(?:→|->|=>|(?:to|through|or|and|[-–/]) v?\d|or (?:earlier|older|lower|below)|['’]s)"


def read(statements: Statements) -> Iterator[Fact]:
    """Any words before a number, which is `stated`. The manifests decide which of them name something."""
    text = statements.page.text
    for number in _NUMBER.finditer(text):
        at, is_whole = number.start(), "." not in number[0]
        if is_whole and len(number[0]) > 2 and not re.fullmatch(r"20(?:15|18|2\d)", number[0]):
            continue
        before = text[max(0, at - 160) : at].rpartition("\n")[2]
        if before[-1] in "-#+aenrtKP":
            # "C++11 lambdas" are in every later version too.
            is_feature = before.endswith(("C++", "C#")) and _COUNTED.match(text, number.end())
            if (joined := _JOINED.search(before, len(before) - 10)) and statements.is_told(at) and not is_feature:
                name = {"net": ".NET"}.get(joined[0], joined[0].rstrip("-"))
                yield statements.fact("version", at - len(joined[0]), number.end(), name, number[0])
            continue
        if not (link := _LINK.match(before[::-1])):
            continue
        end = len(before) - link.end()
        last = before[before.rfind(" ", 0, end) + 1 : end].lstrip("`*([")
        if (is_tag := link[0] == ":") and filenames.extension(last) in filenames.KNOWN:
            continue
        if is_whole and not link[0].startswith(("v", "@", ":", "^")):
            is_count = re.search("[(:|–—-]", link[0][:4]) and _COUNTED.match(text, number.end())
            if is_count or not _MAY_BE_WHOLE.search(last):
                continue
        if (named := _WORDS.search(before, max(0, end - 80), end)) and _is_told(statements, at):
            start, words = at - len(before) + named.start(), named[0]
            if "|" in link[0] and (first := _row_name(statements, at)):
                start, words = first.start(1), first[1]
            # `bin/run:15` may be a line of a file as well as an image, so other kinds may read it too.
            yield statements.fact("version", start, number.end(), words, number[0], form="tag" * is_tag)


def subjects(fact: Fact) -> dict[str, int]:
    """The keys that its words may mean, the likeliest first, each with the number of characters to leave out."""
    words, found = fact.target.split(" "), dict[str, int]()
    if re.fullmatch(r"20\d\d", fact.stated) and words[-1].lower() == "rust":
        return {"edition": len(fact.target) - len(words[-1])}
    for end in range(len(words), 0, -1):
        for start in range(end):
            key, skipped = canonical(" ".join(words[start:end])), len(" ".join([*words[:start], ""]))
            if key and key not in _FILLERS:
                for spelling in (key, key.removesuffix("js") or key):
                    found.setdefault(spelling, skipped)
        if words[end - 1].lower() not in _FILLERS:
            break
    *_, owner, last = ["", *map(str.lower, words)]
    if last in ("versionname", "marketing_version") or (last == "version" and owner in _OWN_WORDS):
        return {OWN: max(0, len(fact.target) - len(f"{owner} {last}"))}
    return found


def is_minimum(fact: Fact, text: str) -> bool:
    opening = text[max(0, fact.start - 30) : fact.end].rpartition("\n")[2]
    label = re.split(r"[,;]|\d[\s)]", opening)[-1]
    return bool(re.search(_AT_LEAST, label) or re.match(_OR_LATER, text[fact.end : fact.end + 20]))


def is_bound(fact: Fact, text: str) -> bool:
    before, after = text[max(0, fact.start - 40) : fact.start], text[fact.end : fact.end + 20]
    return bool(re.search(_BOUND, before.rpartition("\n")[2].lstrip("> ")) or re.match(_STEP, after))


def _is_told(statements: Statements, offset: int) -> bool:
    """A fence counts where it lists the stack, as an excerpt of a manifest does."""
    if statements.is_told(offset):
        return True
    block = statements.outline.block_at(offset)
    if block is None or block.kind != "code" or not block.heading or (block.language and block.language in SHELLS):
        return False
    return bool(stack.STACK.search(statements.outline.text_of(block.heading)))


def _row_name(statements: Statements, offset: int) -> re.Match[str] | None:
    """In a table with a column for versions, the name may stand some cells before: under "Package", say."""
    block, text = statements.at(offset).block, statements.page.text
    header = statements.outline.text_of(block.lead).lower().split("|") if block.lead else []
    cells = text[block.start : offset].split("|")
    if len(cells) > len(header) or "version" not in header[len(cells) - 1]:
        return None
    titles = enumerate(header[: len(cells) - 1])
    at = max((at for at, title in titles if re.search("package|librar|technolog|tool|dependency", title)), default=None)
    start = block.start + len("|".join([*cells[:at], ""]))
    return None if at is None else re.compile(rf"[ `*]*((?:{_WORD} ){{0,3}}{_WORD})[ `*]*\|").match(text, start)
