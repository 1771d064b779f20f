"""Finds credentials, payment and identity numbers, and masks them without moving any offset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

MASK = "•"
MASKED = MASK * 4  # a token that contains this holds a secret


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # lower-case text that must occur; saves compiling and running the pattern
    pattern: str  # group 1, if there is one, is the secret
    plausible: Callable[[str], bool] | None = None


def _filled_in(value: str) -> bool:
    placeholder = r"(?i)example|placeholder|your[-_]|changeme|redacted|dummy|xxxx|\*\*\*|\.\.\.|[<>{}$…•]"
    return not re.search(placeholder, value)


def _random_looking(value: str) -> bool:
    code = re.fullmatch(r"[A-Z_0-9]+_[A-Z_0-9]+|\w+(\.\w+)+|[\w.~-]*(/[\w.-]+)+\.\w+|.*[(\[].*", value)
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return _filled_in(value) and bool(mixed) and not code and len(set(value)) >= 6


def _real_password(value: str) -> bool:
    return _filled_in(value) and value.lower() not in {"password", "pass", "passwd", "pwd", "secret", "token", "test"}


def _luhn(value: str) -> bool:
    digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _iban(value: str) -> bool:
    packed = value.replace(" ", "")
    return len(packed) >= 15 and int("".join(str(int(each, 36)) for each in packed[4:] + packed[:4])) % 97 == 1


SHAPES = (
    Shape(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s*((?:[\w-]+: .*\s+)*[A-Za-z0-9+/=\\]{20}[A-Za-z0-9+/=\\\s]*?)"
        r"(?=\s*-----END|\n\n|\s*\Z|\s*[^A-Za-z0-9+/=\\\s])",
    ),
    Shape("AWS access key", ("akia", "asia"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b", _filled_in),
    Shape("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_[A-Za-z0-9]{30,}", _filled_in),
    Shape("GitHub token", ("github_pat_",), r"\bgithub_pat_\w{40,}", _filled_in),
    Shape("GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}", _filled_in),
    Shape("model API key", ("sk-",), r"(?<![\w-])sk-(?=[\w-]*[A-Za-z0-9]{16})[\w-]{24,}", _random_looking),
    Shape("Stripe key", ("k_live_", "whsec_"), r"\b(?:[sr]k_live_|whsec_)[A-Za-z0-9]{16,}", _filled_in),
    Shape("Slack token", ("xox",), r"\bxox[abeprs]-[A-Za-z0-9-]{16,}", _filled_in),
    Shape("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})", _filled_in),
    Shape("Google API key", ("aiza",), r"\bAIza[\w-]{35}", _filled_in),
    Shape("registry token", ("hf_", "npm_", "pypi-"), r"\b(?:(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,})"),
    Shape("JSON web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
    Shape("password in a URL", ("://",), r"://[^\s:/@`]{0,64}:([^\s/@`]{4,200})@[\w\[]", _real_password),
    Shape("bearer token", ("bearer ",), r"(?i)\bbearer ([\w.~+/=-]{20,})", _random_looking),
    Shape(
        "credential",
        ("pass", "secret", "token", "key"),
        r"(?i)(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private)[ _-]?key)[\"'`*]{0,3} ?(?:[:=]| is)"
        r"[*]{0,2} ?[\"'`]?([^\s\"'`,;&)]{8,200})",
        _random_looking,
    ),
    Shape(
        "payment card number",
        ("card", "visa", "amex", "payment"),
        r"(?<![\w./=#-])(?:(?:4\d{3}|5[1-5]\d\d|6011)([ -]?)\d{4}\1\d{4}\1\d{4}"
        r"|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?![\w-])",
        _luhn,
    ),
    Shape(
        "bank account number", ("iban", "bank"), r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", _iban
    ),
    Shape("identity number", ("ssn", "social security"), r"\b(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}\b"),
)


def find(text: str) -> list[Secret]:
    """Every secret in the text, in order and without overlaps. Earlier shapes win."""
    lower, found = text.lower(), list[Secret]()
    taken = bytearray(len(text))
    for shape in SHAPES:
        if not any(hint in lower for hint in shape.hints):
            continue
        for match in re.finditer(shape.pattern, text):
            start, end = match.span(1 if len((match.groups("")[:1] and match[1]) or "") > 1 else 0)
            if not any(taken[start:end]) and (shape.plausible is None or shape.plausible(text[start:end])):
                taken[start:end] = b"\1" * (end - start)
                found.append(Secret(shape.kind, start, end))
    return sorted(found, key=lambda secret: secret.start)


def mask(text: str, secrets: Iterable[Secret] | None = None) -> str:
    """The text at the same length and with the same line breaks. A long secret keeps four characters, to tell it by."""
    pieces, done = [], 0
    for _, start, end in find(text) if secrets is None else secrets:
        start += 4 if end - start >= 20 else 0
        pieces += [text[done:start], re.sub(r"[^\n]", MASK, text[start:end])]
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text
