"""What secrets look like. A provider's prefix or a checksum is proof; a label needs a value that looks made up."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

_PLACEHOLDER = (
    r"(?i)example|placeholder|your[-_]|change[-_]?(?:me|this|it)|replace[-_]?me|redacted|dummy|fake[-_]|[-_]here$"
    r"|xxxx|\*\*\*|\.\.\.|[<>{}…•]|^[$%]\(?[a-z_]\w*[)%]?$|^\$\(|(.)\1{11}"
)
# Names, paths, addresses, calls, dates and versions: what stands after "token:" when the token does not.
_CODE = (
    r"[A-Z][A-Z_0-9]*_[A-Z_0-9]+|[&*]?[A-Za-z_]\w{0,24}(?:\??\.[A-Za-z_]\w{0,24})+!?|.*[(\[].*|\w+://.*|arn:.*"
    r"|(?:[A-Za-z]:[/\\]|~/|\.{1,2}/|\.[a-z]+/).*|(?:/[a-z_.][\w.-]*){2,}/?|[\w.~-]*(?:[/\\][\w.-]+)*\.[a-z]{2,5}"
    r"|[a-z_-]+(?:/[a-z][a-z_-]*\d?)+|v?\d+(?:[.-]\d+)+\S*|[\w.+-]+@[\w-]+\.[a-z.]+|#\d+|\w+::\S+"
)
_TERMS = (
    r"(?i)(?:base|sha|aes|rsa|utf|hs|rs|es|ed|md|argon|pbkdf|oauth|uuid|ipv|x|u?int)-?v?\d+(?:id)?(?:-[a-z]+)*"
    r"|\d+-?(?:bit|byte|char|character|digit|day|hour|minute|word)s?(?:-[a-z]+)*|1password"
)
_STOCK = (
    r"(?i)(?:my|the|a|db|app|root|user|new|old|test|dev|local|some)?[-_]?(?:pass(?:wd|word|phrase)?|pwd?|secret|token|key)"
    r"|test|null|none|nil|true|false|string|required|optional|postgres|mysql|redis|root|admin|guest|user|unset|empty"
    r"|hidden|masked|x-oauth-basic|minioadmin|(?:\w+[-_])?test(?:[-_]\w+)?"
)


class Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # the pattern runs only on lines with one of these; lower case, and 0 for any digit
    pattern: str  # the last group that matched, if any, is the secret
    plausible: Callable[[str], bool]
    unless_after: str = ""  # words shortly before it on the line that make it no secret
    spans_lines: bool = False

    def excused(self, text: str, start: int) -> bool:
        return bool(self.unless_after and re.search(self.unless_after, text[max(0, start - 60) : start], re.I))


def _filled_in(value: str) -> bool:
    return not re.search(_PLACEHOLDER, value)


def _issued(value: str) -> bool:
    """After a provider's prefix, anything but a blank to fill in."""
    return not re.search(r"(?i)example|placeholder|your[-_]|redacted|x{6}", value)


def _literal(value: str) -> bool:
    return _filled_in(value) and not re.fullmatch(_STOCK, value)


def _set_value(value: str) -> bool:
    """In `PASSWORD=…` even plain letters are the password, unless they only name one."""
    names_one = re.fullmatch(
        r"(?i)(?:[a-z]+[-_])+(?:pass(?:word)?|secret|key|token|senha)|(?:sua|tu|votre)[-_].*", value
    )
    return _literal(value) and not names_one and not re.fullmatch(_CODE, value)


def _password(value: str) -> bool:
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*+]", value)
    return bool(mixed) and _set_value(value) and not re.fullmatch(_TERMS, value)


def _random(value: str) -> bool:
    words = re.fullmatch(
        r"(?:(?:[a-z]+\d{0,2}|\d\d?)[-_:])+(?:[a-z]+\d{0,2}|\d{1,4})|[a-z]+(?:[A-Z][a-z]{2,})+\d{0,3}", value
    )
    return _password(value) and bool(re.search(r"\d", value)) and len(set(value)) >= 6 and not words


def _private(value: str) -> bool:
    """Publishable keys are made to be shown."""
    return _random(value) and not value.startswith(("pk_", "pk.", "phc_", "sb_publishable_", "0x4AAA"))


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
_LABEL_END = r"""["'`*]{0,3}[ \t]{0,8}"""
_IS = (
    r"(?: (?:for|of|on|to) [^\n:=,;(]{1,40}?)?"
    r"(?: ?[:=：](?!//)| (?:is|was)(?: now| still)?:?| (?:is )?(?:re)?set to| changed to)"
)
_VALUE = r"""[*]{0,2}[ \t]{0,8}["'`]?([!#-&(*+\--:<-_a-~]{%d,200}(?<![.:*]))"""
_CARD = r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d|35\d\d)"
_ALONE, _ENDS = r"(?<![\w./=#-])(?<!\d )", r"(?![\w-]| \d{4})"
_FOR_TESTS = r"\b(?:test(?:ing)?|sandbox|example|dummy|fake) (?:\w+ )?(?:card|visa|iban|number)s?\b[^\n]*$"
_NUMBERED = r"(?: (?:number|no\.?|#))?\W{0,5}(?:is\W{1,3})?"

SHAPES = (
    Shape(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*+(?:[\w-]{1,30}: .{0,99}\n\s*+){0,5}"
        r"([A-Za-z0-9+/=\\]{20,}+(?:[ \t]*+\n?[ \t>]*+[A-Za-z0-9+/=\\]++(?=[ \t]*+(?:\n|-----|\Z)| \S{20}))*+)",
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
    Shape("password in a URL", ("@",), r"://([^\s:/@`]{0,64}):(?!\1@)([^\s/`]{4,200})@[\w\[]", _literal),
    Shape("token in a URL", ("@",), r"://([A-Za-z0-9_-]{32,200})@(?![\w.-]{0,99}sentry)\w", _random),
    Shape(
        "token in a URL",
        ("token=", "key=", "sig=", "signature=", "secret=", "auth="),
        r"(?ai)[?&](?:[\w-]{0,20}(?:token|api[_-]?key|secret|signature)|key|sig|auth)=([\w%.~+/=-]{12,}(?<!\.))",
        _private,
    ),
    Shape("bearer token", ("bearer ",), r"(?ai)\bbearer ([\w.~+/=-]{20,}(?<!\.))", _random),
    Shape("password", ("basic ",), r"(?i:authorization)\W{1,4}Basic ([A-Za-z0-9+/]{12,}={0,2})", _filled_in),
    Shape(
        "password",
        ("pass", "pwd"),
        r"""(?:(?:PASS(?:WORD|WD|PHRASE)|_PASS|_PWD|;(?:Password|Pwd)|--password)=|sshpass -p ?)["']?"""
        r"""([^\s"'`;&|\\]{6,200}(?<![.,)]))""",
        _set_value,
    ),
    Shape(
        "password",
        ("curl ", "mysql", "--password "),
        r"""(?:curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,64}:|mysql(?:dump)? [^\n]{0,99}?(?<= )-p|--password )"""
        r"""["']?([^\s"'`]{6,200})""",
        _password,
    ),
    Shape(
        "password",
        ("passw", "passphrase", "pwd", "密码", "パスワード", "비밀번호", "senha", "ontraseña", "ароль"),
        r"(?i)(?:pass(?:word|wort|wd|phrase)|\bpwd|密码|パスワード|비밀번호|senha|contraseña|пароль)"
        + f"{_LABEL_END}(?:(?<= )is|{_IS}|(?<= )(?=`))"
        + _VALUE % 6,
        _password,
    ),
    Shape(
        "password",
        ("password is", "passphrase is"),
        r"""(?i)pass(?:word|phrase) is ["'`]((?-i:[a-z]{6,}|[a-z]+(?:[ -][a-z]+){3,9})|\d{6,})["'`]""",
        _set_value,
    ),
    Shape(
        "credential",
        ("secret", "token", "key"),
        r"(?i)(?=[aelmprst][aceinopru])"  # how the labels begin, which spares trying each at every letter
        r"(?:secret|token|(?:api|access|secret|private|account|auth|app|license|master|signing|encryption|role)"
        + f"[ _-]?key){_LABEL_END}(?:(?<= )is|{_IS})"
        + _VALUE % 12,
        _private,
        r"(?:public|publishable|anon|page|next|csrf|design|color)[ _-]?\w{0,8}[ _-]?(?:key|token)\W*$",
    ),
    Shape(
        "payment card number",
        ("0000 0000", "0000-0000"),
        rf"{_ALONE}(?:{_CARD}(?:(?: \d{{4}}){{3}}|(?:-\d{{4}}){{3}})|3[47]\d\d[ -]\d{{6}}[ -]\d{{5}}){_ENDS}",
        _luhn,
        _FOR_TESTS,
    ),
    Shape(
        "payment card number",
        ("card", "visa", "amex"),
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
        + r"([A-Z]{0,2} ?\d(?:[ -]?\d){5,17}(?: ?[A-Z])?)\b",
        bool,
    ),
)
