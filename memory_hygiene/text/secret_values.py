"""The value after a label: where it ends, and whether it is a secret or only names, describes or stands in for one."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memory_hygiene.text import dates

JUDGED = 200  # a longer value is judged by its beginning, so that no pattern here needs to be linear

# Its surroundings decide where a value ends, since a secret may hold any character.
_NEARBY = 400  # how far back on the line an open quote or bracket is looked for
_OPENING = r'''(?:[bfru@$N](?=["']))?("""|\'\'\'|\\"|''(?=\w)|``+ ?|<!\[CDATA\[|<code>|\*\*|["'`“‘„«「])'''
_CLOSING = {"“": "”", "‘": "’", "„": "“", "«": "»", "「": "」", "<![CDATA[": "]]>", "<code>": "</code>", "`` ": " ``"}
_IN_SINGLE = r"""(?:[^'\\\n]|\\.|'\\''|''|'"'"')*+"""
_WITH_ESCAPES = {
    '"': r'((?:[^"\\\n]|\\.|""(?=\w))*+)"',
    "'": rf"({_IN_SINGLE}(?:'(?=[A-Za-z\d]){_IN_SINGLE}){{0,3}})'",  # an apostrophe closes nothing
}
_WORD = r"[^\s，。、；（）「」”\u3040-\u9fff\uac00-\ud7af]"
_NEXT_FIELD = r"[;,&](?:amp;)?(?:[A-Z]?[a-z]{2}|[A-Z]{2})[A-Za-z_ ]{1,30}="
_LINE_END = r"[ \t]*(?:\n|\Z)|[ \t]+#"

_BLANK = (
    r"(?i)example|placeholder|your[-_ ]|^your|change[-_ ]?(?:me|this|it)|replace[-_ ]?(?:me|with|this)|redacted|dummy"
    r"|fake[-_]|[-_ ]here$|xxxx|\*\*\*|\.\.\.|[…•]|(.)\1{11}|^(?:sua|tu|votre)[-_]"
)
_TEMPLATE = (
    r"[$#]\{[A-Za-z_].*\}|\$?\{\{.*\}\}|\$\([a-z<][ a-z].*\)|<%.*%>|%\(\w+\)s"
    r"|^(?:\$[{(]|\$?\{\{|<%=?)[\w.:-]*$|^\$\{\w+:[-?].*"  # cut short at a space
)
_SLOT = r"<[^<>]*>|\{[^{}]*\}|^\[.*\]$|^[$%*&:@][A-Za-z_][\w:.-]*%?$|\$[A-Z][A-Z_\d]+\b|^%.*%$|^\[\][a-z]+[{(]"
_NAME = r"[A-Za-z_$#][\w$]*"
_CHAIN = rf"[&*!@\\({{]{{0,3}}({_NAME}(?:(?:[?!]?\.|::|->|\\){_NAME})*)"
_ARGUMENTS = r"[(\[<](?:.*[)\]>](?:[?!]?\.[\w.]+\(?.*|\?|(?<=\])!)?|[\"'{].*|[A-Za-z_.:=, ]*)"
# Addresses, paths and hashes. They may hold random parts, and so are known by how they begin or end.
_PLACE = (
    r"(?i:[a-z][\w+-]*://|(?:arn|urn|vault|env|file|ref|ssm|kms|keychain|sha\d+|md5):|ENC[\[(]|pbkdf2[_:]).*"
    r"|(?:[A-Za-z]:[/\\]|~/|\.{1,2}/|\.[a-z]+/|/[a-z_.][a-z_.-]+\d?/|/Users/|/?\^[(\[\\]).*"
    r"|(?:[a-z][a-z_.-]+/[\w.-]+/){2}.*|(?:[\w.~-]*[/\\])*[\w.-]*\.[a-z]{2,5}(?::[\d-]+)?"
    r"|[\w.+-]+@[\w-]+\.[a-z.]+|\$(?:2[abxy]?|argon2\w*|[156y]|scrypt|pbkdf2[\w-]*|apr1)\$.*"
    r"|#[\da-fA-F]{3,8}|0x[\da-fA-F]{40}|(?:[A-Z]{1,8}-|(?i:pr|issue|run|gh)?#)\d+(?:[-/.]\w{1,3})*"
    rf"|[\^~<>=v]*\d+(?:\.\d+)+(?:[-+][a-z][\w.]*)?|{dates.ISO}(?:[T_'’ ].*)?"
    r"|[PQ]\d-\w+|\d{4}-[QW]\d+|\d+(?:x\d+)+|.*(?:a-z|A-Z).*0-9.*"
)
_SLUG = (
    r"(?:(?:[A-Za-z]+\d{0,2}|\d{1,4}[a-z]{0,2})[-_:./,]+)+(?:[A-Za-z]+\d{0,4}|\d+[a-z]{0,2})"
    r"|[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})+\d{0,3}"
)
_TERMS = (
    r"(?<![A-Za-z\d])(?i:(?:base|sha|aes|rsa|utf|hs|rs|es|ed|md|argon|pbkdf|oauth|uuid|ipv|x|u?int|aws|curve|chacha)"
    r"-?v?\d+(?:id)?|1password|keepass2|p256|p384|2fa|[is]3|e2e|k8s|i18n|auth0|v\d)"
    r"(?![a-z\d]|[A-Z](?![a-z]{2}))"
)
# What a policy, a type or a date is made of.
_DESCRIBING = (
    r"(?:char(?:acter)?|digit|letter|symbol|number|bit|byte|word|day|hour|minute|second|month|year|round|attempt)s?"
    r"|min(?:imum)?|max(?:imum)?|len(?:gth)?|long|(?:upper|lower)(?:case)?|special|alphanumeric|cost|[bs]crypt|hmac|hex"
    r"|str(?:ing)?|(?:var)?char|text|bool(?:ean)?|null(?:able)?|none|nil|true|false|optional|random|unique|empty|unset"
    r"|(?:requir|hash|salt|encrypt|encod|generat|rotat|stor|protect|confirm|mask|configur|chang|expir|enabl|disabl|bas"
    r"|remov|updat|provid|shar|need|undefin|revok|inject|manag|sav|verifi|fail|deprecat|omitt)ed|hidden|unknown|pepper"
    r"|missing|invalid|incorrect|blank|default|same|manual|auto(?:matic)?|plain(?:text)?|sensitive|vault|keychain"
    r"|mandatory|phase|step|sprint|field|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|[ap]m"
)
# Words that make a sentence of what would otherwise be a passphrase.
_JOINING = (
    r"a|an|the|is|are|was|be|been|not|no|and|or|but|if|as|at|by|for|from|in|into|of|on|to|via|with|without|per|it|its"
    r"|this|that|must|should|can|will|see|ask|use[sd]?|set|only|when|then|now|today|until|since|which|so|too|also|enter"
    r"|here|there|all|any|each|every|never|always|do|does|has|have|we|you|they|after|before|again|still|yet"
    r"|during|through|using|users?"
    r"|de|la|le|el|du|da|der|die|das|und|para|por|pour|en|et|y|e"
)
_VALIDATION = (
    r"(?:required|nullable|sometimes|string)[|,]|.*\|(?:min|max)(?:_length)?[:\[]\d|(?:min|max)[A-Za-z_]*=\d+$"
)
_NAMING = r"pass(?:wd|word|phrase|wort)?|pwd?|secret|token|key|senha"
_STOCK = (
    rf"(?i)(?:my|the|a|db|app|root|user|new|old|test|dev|local|some)?[-_]?(?:{_NAMING})"
    r"|postgres(?:ql)?|mysql|redis|root|admin|guest|user(?:name)?|x-oauth-basic|minioadmin|(?:\w+[-_])?test(?:[-_]\w+)?"
)
# Each letter, and then those that follow it in common words.
_FOLLOWERS = {
    each[0]: each[1:]
    for each in re.findall(
        r"\w+",
        "abcdfgiklmnprstuvwxy baeijlorsuy cacehiklorstuy dadegilmorsuy eabcdefgilmnpqrstvwxy faefilortuy gaeghilnorsu "
        "haeimortuy iabcdefgklmnoprstvxz jaeosu kaeinsu ladefilopstuy mabeimopsuy nacdefgiklnopstuvy "
        "oabcdfgiklmnoprstuvwx paehiloprstu qlu racdefgiklmnorstuvy sacehiklmopqstuwy tacehiloprstuwy "
        "uabcdefgilmnprst vaeio waehinors xaceipt yelmnopst zaeio",
    )
}
_SHOWN = ("pk_", "pk.", "phc_", "sb_publishable_", "0x4AAA")  # publishable keys


class Value(NamedTuple):
    start: int
    end: int
    quote: str = ""
    alone: bool = False  # nothing follows in its field


def before(text: str, at: int) -> str:
    """The line up to here, or the last of it."""
    return text[max(0, at - _NEARBY) : at].rpartition("\n")[2]


def line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def past(pattern: str, text: str, at: int) -> int:
    """Where the pattern ends, if it stands here."""
    match = re.compile(pattern).match(text, at)
    return match.end() if match else at


def read(text: str, at: int, limit: int, *, field: bool = False) -> Value:
    """The value at this place. A `field` runs to the end of its line or cell, and so may hold spaces."""
    if value := _quoted(text, at, limit):
        inner = _quoted(text, value.start, value.end)
        return inner if inner and inner.end + len(inner.quote) == value.end else value
    if opening := re.compile(_OPENING).match(text, at, limit):  # never closed
        at = opening.end()
    line = before(text, at)
    if line[-5:].lower().endswith(("pwd=", "word=")) and (
        odbc := re.compile(r"\{([^\n{}]+)\};").match(text, at, limit)
    ):
        return Value(*odbc.span(1))
    end = _bare(text, at, limit, line)
    if italic := re.compile(r"([*_])(.+)\1").fullmatch(text, at, end):
        return Value(*italic.span(2), italic[1])
    if re.search(r";\s?\w+=$", line) and (spaced := re.compile(r"[^\s;\"'`][^\n;\"'`=]*;").match(text, at, limit)):
        end = max(end, spaced.end() - 1)  # a connection string
    elif field and end > at and not _unclosed(line):
        end = _with_more_words(text, at, end, limit)
    return Value(at, end, "", bool(re.compile(_LINE_END).match(text, end, limit)))


def _quoted(text: str, at: int, limit: int) -> Value | None:
    opening = re.compile(_OPENING).match(text, at, limit)
    if not opening:
        return None
    quote, start = opening[1], opening.end()
    if quote in _WITH_ESCAPES and (escaped := re.compile(_WITH_ESCAPES[quote]).match(text, start, limit)):
        return Value(start, escaped.end(1), quote)
    closing = _CLOSING.get(quote, quote)
    stop = re.compile(rf"{re.escape(closing)}|{re.escape(quote)}|\n").search(text, start, limit)
    return Value(start, stop.start(), quote) if stop and stop[0] == closing else None


def _bare(text: str, at: int, limit: int, line: str) -> int:
    stops = [r"</\w+>|<br ?/?>|&&(?= )"]
    stops.append("`" if line.count("`") % 2 else r"`(?!\w)")
    stops += [rf"\\?{quote}(?![^\s,;:)\]}}>.|/])" for quote in "\"'" if quote in line]
    if line.count('"') % 2:
        stops.append(r"\\n")
    if "{" in line:
        stops.append(r",[A-Za-z_]{1,40}:")
    if line.lstrip(" >").startswith("|"):
        stops.append(r"(?<!\\)\|")
    if line.endswith(("=", "= ")):
        in_query = re.search(r"[?&#][\w.-]{1,60}=$", line)
        stops.append(r"&(?:amp;)?[\w.\[\]-]{1,40}=|\)" if in_query else _NEXT_FIELD)
    run = re.compile(rf"(?:(?!{'|'.join(stops)}){_WORD})*+").match(text, at, limit)
    return at + len(_trimmed(run[0] if run else "", line))


def _trimmed(value: str, line: str) -> str:
    """Without the punctuation of the sentence, or the brackets that were opened before it."""
    value, unclosed = value.rstrip(".,;:\"'\\"), _unclosed(line)
    if line.count("**") % 2:
        value = value.removesuffix("**").rstrip(".,;:")
    while value and value[-1] in unclosed:
        unclosed.remove(value[-1])
        value = value[:-1].rstrip(".,;:")
    return value


def _unclosed(line: str) -> list[str]:
    """The closing brackets that this line still owes."""
    return [pair[1] for pair in ("()", "[]", "{}", "<>") for _ in range(line.count(pair[0]) - line.count(pair[1]))]


def _with_more_words(text: str, start: int, end: int, limit: int) -> int:
    """Takes in the rest of the field, unless that reads as a remark."""
    rest = re.compile(rf"((?: [^\s(#|`\"'<=:,;—–→-][^\s|`\"'=:]{{0,40}}){{1,8}}?)(?:{_LINE_END})")
    more = rest.match(text, end, limit)
    if not more or not more[1].isascii() or end - start > JUDGED:
        return end
    words = more[1].rstrip(".").split()
    remark = any(
        _is_plain_word(word.strip(",")) or re.fullmatch(r"[a-z]+(?:ed|ly)|\W+|[\d/.-]{8,}", word) for word in words
    )
    is_key = end - start >= 20 and _jumbled(text[start:end])
    return end if remark or is_key else end + len(more[1].rstrip("."))


def _pieces(value: str) -> list[str]:
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)


def _is_word(piece: str) -> bool:
    word = piece.lower()
    if len(word) < 3 or not re.search(r"[aeiouy]", word):
        return False
    odd = sum(second not in _FOLLOWERS[first] for first, second in pairwise(word))
    return odd <= (len(word) - 2) // 4  # two words that are written as one meet in an odd pair


@lru_cache(maxsize=256)
def _jumbled(value: str) -> bool:
    """Made by a generator: letters, digits, cases and signs alternate more than they do in any name."""
    value = re.sub(_TERMS, "", value)
    if re.search(r"\d[A-Za-z]+\d+[A-Za-z]+\d+[A-Za-z]", value):
        return True
    pieces = _pieces(value)
    has_long_word = any(len(piece) > 4 and _is_word(piece) for piece in pieces)
    if has_long_word and value.isalpha() and min(map(len, pieces)) > 1:  # a name with abbreviations in it
        return False
    letters = sum(len(piece) for piece in pieces if piece.isalpha())
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    turns = len(pieces) - len(re.findall(r"[A-Za-z\d]+", value)) + len(re.findall(r"(?<=.)[!#$%&*+;=?@^~|]", value))
    return turns >= 3 and 5 * in_words < 3 * letters


def _is_plain_word(word: str) -> bool:
    return bool(re.fullmatch(f"{_JOINING}|{_DESCRIBING}|{_NAMING}", word.lower()))


def filled_in(value: str) -> bool:
    """A generator may put out what looks like `{name}`, but then the rest gives it away."""
    if re.search(_BLANK, value):
        return False
    if re.search(_TEMPLATE, value) and not _jumbled(re.sub(_TEMPLATE, " ", value)):
        return False
    return not re.search(_SLOT, value) or _jumbled(value)


def literal(value: str) -> bool:
    return filled_in(value) and not re.fullmatch(_STOCK, value)


def _is_code(value: str) -> bool:
    chain = re.match(_CHAIN, value)
    if not chain or _jumbled(chain[1]):
        return False
    name, rest = chain[1], value[chain.end() :]
    if _jumbled(value) and not any(len(piece) > 3 and _is_word(piece) for piece in _pieces(name)):
        return False
    if re.fullmatch(r"[!?]?[)\]}]*", rest) and re.search(r"::|->|\.[A-Za-z_#]|^[A-Z][A-Z\d]*_[A-Z_\d]+$|^\$", name):
        return True
    if not rest:
        return bool(re.fullmatch(rf"(?:[a-z]+_)+(?:{_NAMING})(?:_?\d)?|[a-z]+(?:[A-Z][a-z]+)+\d?", value))
    is_compound = re.search(r"[a-z][A-Z]|[._]|->", name)
    return bool(re.fullmatch(_ARGUMENTS, rest) or (is_compound and rest[0] in "([" and not _jumbled(rest[:12])))


def _refers(value: str) -> bool:
    """To a place, a variable or a call."""
    if re.fullmatch(_PLACE, value) or _is_code(value):
        return True
    return bool(re.fullmatch(r"/?[\w.-]+(?:/[\w.-]+)+/?|--[\w-]+(?:=.*)?", value)) and not _jumbled(value)


def _describes(value: str) -> bool:
    """A policy, an algorithm, a count or a date; or a sentence."""
    if re.match(_VALIDATION, value):
        return True
    if any(map(_jumbled, value.split())) or (_jumbled(value) and not any(map(_is_plain_word, value.split()))):
        return False
    words = [word.lower() for word in re.findall(r"[^\W\d_]+", re.sub(_TERMS, " hex ", value))]
    if " " in value.strip():
        # A passphrase may be a sentence too, but one with a digit in it and on another subject.
        telling = _DESCRIBING if re.search(r"\d", value) else f"{_DESCRIBING}|{_JOINING}"
        on_subject = any(re.fullmatch(f"{telling}|{_NAMING}", word) for word in words)
        return not words or on_subject or _is_plain_word(words[0]) or not value.isascii()
    if not re.search(r"[A-Za-z\d]", value):
        return True
    if not words:
        return not value.isdigit()
    described = [bool(re.fullmatch(_DESCRIBING, word)) for word in words]
    names_one = not re.search(r"[^A-Za-z_-]", value) and re.fullmatch(_NAMING, words[-1])
    return bool(names_one) or (any(described) and all(map(_is_plain_word, words)))


def set_password(value: str) -> bool:
    """In `PASSWORD=…` even plain letters are the password."""
    if re.match(r"[),\]] ", value):  # the code between two strings
        return False
    return len(value) >= 6 and literal(value) and not _refers(value) and not _describes(value)


def password(value: str) -> bool:
    """After a label in prose, it has to differ from a word."""
    first = re.sub(_TERMS, "", value.partition(" ")[0])
    mixed = re.search(r"[A-Za-z]", first) and re.search(r"\d|[!@#$%^&*+]", first) and re.match(r"[!-~À-ɏ]{4}", first)
    return bool(mixed or _jumbled(value)) and set_password(value)


def field_password(value: str) -> bool:
    """All that a field holds: digits or a run of unrelated words will do, too."""
    odd = re.fullmatch(r"\d{6,}|[a-z]{3,}(?:([ -])[a-z]{3,})(?:\1[a-z]{3,}){2,8}", value)
    return password(value) or (bool(odd) and set_password(value.replace("-", " ")))


def quoted_password(value: str) -> bool:
    """A capital or an accent makes a plain word the caption of a form."""
    plain = re.fullmatch(r"[a-z]+(?<!pass)(?<!password)|(?:[a-z]|[A-Z](?=.*[!@#$%&*]))[A-Za-z ]*\d[!-~ ]*", value)
    return field_password(value) or (bool(plain) and set_password(value))


def strong_password(value: str) -> bool:
    """Under a label that has other meanings, such as `pass`."""
    if re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}", value):  # a commit
        return False
    chosen = re.fullmatch(r"(?=.*\d)(?=.*[!@$%^&*])[A-Z]\S+", value)
    return bool(chosen or _jumbled(value.partition(" ")[0])) and password(value)


def random(value: str) -> bool:
    if len(value) < 10 or len(set(value)) < 6 or re.fullmatch(r"[\da-f]{,12}", value):  # or a commit
        return False
    bare = re.sub(_TERMS, "", value)
    mixed = len(bare) >= 12 and re.search(r"\d.", bare) and " " not in value and not re.fullmatch(_SLUG, value)
    return bool(mixed or _jumbled(value)) and password(value)


def private(value: str) -> bool:
    return random(value) and not value.startswith(_SHOWN)


def generated_key(value: str) -> bool:
    """Under a label that is as often something else, such as `MAPS_KEY`."""
    if re.match(r"[a-z]+:", value):  # a key of a cache
        return False
    return len(value) >= 20 and " " not in value and _jumbled(value) and private(value)


def secret(value: str) -> bool:
    """People make these up too."""
    return private(value) or (len(value) >= 8 and not value.startswith(_SHOWN) and strong_password(value))
