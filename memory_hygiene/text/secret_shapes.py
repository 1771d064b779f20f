"""Secrets that are known by their form: a provider's prefix, a checksum, a place in a URL."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory_hygiene.text import secret_values as values
from memory_hygiene.text.hints import Hinted


class Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # the pattern runs only on lines with one of these; lower case, and 0 for any digit
    pattern: str  # the last group that matched, if any, is the secret
    plausible: Callable[[str], bool]
    unless_after: str = ""  # words shortly before it on the line that make it no secret
    spans_lines: bool = False

    def excused(self, text: str, start: int) -> bool:
        return bool(self.unless_after and re.search(self.unless_after, text[max(0, start - 60) : start], re.I))


def _issued(value: str) -> bool:
    """After a provider's prefix, anything but a blank to fill in."""
    return not re.search(r"(?i)example|placeholder|your[-_]|redacted|x{6}", value)


def _in_url(value: str) -> bool:
    """With a `/` in it, it may as well be a port or a name and then a path."""
    if not re.search(r"[/?#]", value):
        return values.literal(value)
    return not re.match(r"(?:\d{2,5}|[A-Z_]*PORT|\$\w+)[/?#]", value) and values.password(value)


def _luhn(value: str) -> bool:
    digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _iban(value: str) -> bool:
    packed = value.replace(" ", "")
    return len(packed) >= 15 and int("".join(str(int(each, 36)) for each in packed[4:] + packed[:4])) % 97 == 1


def _prefixed(kind: str, prefixes: str, rest: str) -> Shape:
    starts = prefixes.split()
    pattern = rf"(?<![A-Za-z0-9_-])(?:{'|'.join(map(re.escape, starts))}){rest}"
    return Shape(kind, tuple(re.sub(r"\d", "0", start.lower()) for start in starts), pattern, _issued)


_ALNUM, _URLSAFE = "[A-Za-z0-9]", "[A-Za-z0-9_-]"
_MARGIN = r"[ \t>]*+(?:[#*-] |// )?"  # of a quotation, a comment or a list
# A password may hold `@` too, so it ends at the last one, or at one before what can only be a host.
_AT_HOST = r"@(?=[\w\[$<{])(?=[\w-]++(?:(?:\.[\w-]++)++|:\d++)(?![^\s/?:`\"'),])|[^\s@]{0,200}+(?!@))"
_CARD = r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d|35\d\d)"
_ALONE, _ENDS = r"(?<![\w./=#-])(?<!\d )", r"(?![\w-]| \d{4})"
_FOR_TESTS = r"\b(?:test(?:ing)?|sandbox|example|dummy|fake) (?:\w+ )?(?:card|visa|iban|number)s?\b[^\n]*$"
_NUMBERED = r"(?: (?:number|no\.?|#))?\W{0,5}(?:is\W{1,3})?"

SHAPES = (
    Shape(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        rf"(?:{_MARGIN}(?:[\w-]{{1,30}}: .{{0,99}})?\n){{0,8}}{_MARGIN}"
        rf"([A-Za-z0-9+/=\\]{{20,}}+(?:[ \t]*+\n?{_MARGIN}[A-Za-z0-9+/=\\]++(?=[ \t]*+(?:\n|-----|\Z)| \S{{20}}))*+)",
        bool,
        spans_lines=True,
    ),
    _prefixed("private key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    _prefixed("AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    _prefixed("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{30,}"),
    _prefixed("GitHub token", "github_pat_", "[A-Za-z0-9_]{40,}"),
    _prefixed("GitLab token", "glpat- glrt- gldt- glptt-", _URLSAFE + "{20,}"),
    _prefixed("model API key", "sk-", f"(?={_URLSAFE}{{0,60}}?{_ALNUM}{{16}}){_URLSAFE}{{24,}}"),
    _prefixed("model API key", "gsk_ xai- pplx- r8_ hf_ tvly- nvapi-", _ALNUM + "{30,}" + _URLSAFE + "*"),
    _prefixed("Stripe key", "sk_live_ rk_live_ sk_test_ whsec_", _ALNUM + "{16,}"),
    _prefixed("Slack token", "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9-]{16,}"),
    _prefixed("Google API key", "AIza", _URLSAFE + "{35}"),
    _prefixed("Google OAuth secret", "GOCSPX- ya29. 1//0", _URLSAFE + "{24,}"),
    _prefixed("registry token", "npm_ rubygems_", _ALNUM + "{30,}"),
    _prefixed("registry token", "pypi-AgE dckr_pat_", _URLSAFE + "{24,}"),
    _prefixed("SendGrid key", "SG.", rf"{_URLSAFE}{{20,24}}\.{_URLSAFE}{{40,}}"),
    _prefixed("service token", "dop_v1_ shpat_ shpss_ sbp_ lin_api_ ntn_ dapi nfp_ glsa_ pul-", _ALNUM + r"{32,}\w*"),
    _prefixed("service token", "sb_secret_ sntrys_ sntryu_ hvs. dp.pt. ATATT3 figd_ PMAK- tskey-", "[\\w=+/-]{24,}"),
    Shape("JSON web token", ("eyj",), r"(?a)(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{16,}", _issued),
    Shape("Telegram bot token", (":aa",), r"(?a)(?<!\d)\d{8,10}:AA[\w-]{33}", _issued),
    Shape("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})", _issued),
    Shape("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})", _issued),
    Shape(
        "password in a URL",
        ("@",),
        r"://([^\s:/`]{0,64}):(?!\1@)((?:(?!://)[^\s`]){4,200}?)" + _AT_HOST,
        _in_url,
    ),
    Shape("password in a URL", ("@tcp(",), r"(?<![\w.-])([\w.-]{1,64}):(?!\1@|//)([^\s`]{4,200}?)@tcp\(", _in_url),
    Shape("password in a URL", ("oracle:",), r"oracle:\w+:\w{1,64}/([^\s@]{4,200})@", values.literal),
    Shape("token in a URL", ("@",), r"://([A-Za-z0-9_-]{32,200})@(?![\w.-]{0,99}sentry)\w", values.random),
    Shape(
        "token in a URL",
        ("token=", "key=", "sig=", "signature=", "secret=", "auth="),
        r"(?ai)[?&](?:[\w-]{0,20}(?:token|api[_-]?key|secret|signature)|key|sig|auth)=([\w%.~+/=-]{12,}(?<!\.))",
        values.private,
    ),
    Shape("bearer token", ("bearer ",), r"(?ai)\bbearer ([\w.~+/=-]{20,}(?<!\.))", values.random),
    Shape("password", ("basic ",), r"(?i:authorization)\W{1,4}Basic ([A-Za-z0-9+/]{12,}={0,2})", values.filled_in),
    Shape("password", ("as the password",), r"`([^`\n]{6,200})` as the password", values.password),
    Shape(
        "payment card number",
        ("0000 0000", "0000-0000"),
        rf"{_ALONE}(?:{_CARD}(?:(?: \d{{4}}){{3}}|(?:-\d{{4}}){{3}})|3[47]\d\d[ -]\d{{6}}[ -]\d{{5}}){_ENDS}",
        _luhn,
        _FOR_TESTS,
    ),
    Shape(
        "payment card number",
        ("0" * 15,),
        rf"(?i)(?:card|visa|amex)[^\n]{{0,60}}?{_ALONE}({_CARD}\d{{12}}|3[47]\d{{13}}){_ENDS}",
        _luhn,
        _FOR_TESTS,
    ),
    Shape(
        "bank account number",
        ("iban", "0000 00", "0000000000"),
        r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?\d[A-Z0-9]{0,2})?\b",
        _iban,
        _FOR_TESTS,
    ),
    Shape(
        "identity number",
        ("ssn", "social security"),
        r"(?i)(?:\bssn|social security)[^\n]{0,40}?\b((?!000|666|9)\d{3}[- ]?(?!00)\d\d[- ]?(?!0000)\d{4})\b",
        bool,
    ),
    Shape(
        "identity number",
        ("passport", "national i", "driver's licen", "tax id", "aadhaar", "身份证"),
        r"(?i:passport|national (?:id|insurance)|driver's licen[cs]e|tax id|aadhaar|身份证号?)"
        + _NUMBERED
        + r"(?!(?:19|20)\d\d-?[01]\d-?[0-3]\d\b|\d\d-\d\d-(?:19|20)\d\d\b)"  # a date
        + r"((?:[A-Z]{1,2} ?)?\d(?:[ -]?\d){5,17}(?: ?[A-Z])?)\b",
        bool,
    ),
)


def find(text: str, hinted: Hinted) -> Iterator[tuple[str, int, int]]:
    for shape in SHAPES:
        for first, last in hinted.lines(shape.hints):
            for match in re.compile(shape.pattern).finditer(text, first, len(text) if shape.spans_lines else last):
                start, end = match.span(match.lastindex or 0)
                if shape.plausible(text[start : min(end, start + values.JUDGED)]) and not shape.excused(text, start):
                    yield shape.kind, start, end
            if shape.spans_lines:
                break
