"""Numbers, strings and colours, as a page or a setting spells them, and whether two spellings mean the same."""

import ast
import math
import operator
import re
from typing import Any, NamedTuple

_SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86_400, "day": 86_400, "week": 604_800}
_POWERS = {"k": 1, "kb": 1, "kib": 1, "m": 2, "mb": 2, "mib": 2, "gb": 3, "gib": 3}
_TIMES = r"milliseconds?|sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?"
UNIT = rf"(?: ?-?(?:[kKMG]i?B|ms|px|rem|em|%|{_TIMES})|[smhdkKM])"
NUMBER = r"-?(?:0x[\da-fA-F_]{1,16}|\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]{0,18}(?:\.\d{1,12})?(?:e-?\d\d?)?)"
COLOUR = r"#(?:[\da-fA-F]{6}(?:[\da-fA-F]{2})?|[\da-fA-F]{3})\b"
_QUANTITY = re.compile(rf"({NUMBER})(?:[fFLuUnD]|_?[iuf]\d+|usize)?({UNIT})?")
_OPERATORS: dict[type, Any] = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_OPERATORS |= {ast.Div: operator.truediv, ast.Pow: math.pow, ast.LShift: lambda value, by: value * math.pow(2, by)}
_WORDS = {"none": "null", "nil": "null", "yes": "true", "no": "false", "on": "true", "off": "false"}


class Literal(NamedTuple):
    value: float | str
    unit: str = ""


def parse(text: str) -> Literal:
    """What is no number is text, without its quotes."""
    text = text.strip()
    text = text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text
    if found := _QUANTITY.fullmatch(text):
        digits, unit = re.sub("[,_]", "", found[1]), (found[2] or "").strip(" -").lower()
        unit = unit.removesuffix("s") if len(unit) > 2 else unit
        return Literal(float(int(digits, 16)) if "x" in digits else float(digits), unit)
    if re.fullmatch(r"[\d_.\s*+/()<-]{3,60}", sum_ := re.sub(r"(?<=\d)[LfU]\b", "", text)) and re.search(
        r"[*<]| [+/-] ", text
    ):
        try:
            return Literal(_worked_out(ast.parse(sum_, mode="eval").body))
        except (SyntaxError, ArithmeticError, LookupError, ValueError):
            return Literal(text)
    if re.fullmatch(COLOUR, text):
        text = "#" + "".join(each * 2 for each in text[1:]) if len(text) == 4 else text
    return Literal(_WORDS.get(text.lower(), text.lower()))


def scale(said: Literal, actual: Literal) -> float:
    """How many of the code's units make one of the page's, if the two agree; else 0."""
    if isinstance(said.value, str) or isinstance(actual.value, str):
        return float(said == actual)
    factors = [1.0]
    if said.unit in _SECONDS:
        units = [actual.unit] if actual.unit in _SECONDS else ["ms", "s", "min", "h", "d"]
        factors = [_SECONDS[said.unit] / _SECONDS[each] for each in units]
    elif actual.unit in _SECONDS and not said.unit:
        factors += [_SECONDS[each] / _SECONDS[actual.unit] for each in ("ms", "s")]
    if said.unit in _POWERS:
        power = _POWERS[said.unit] - _POWERS.get(actual.unit, 0)
        factors += [1024.0**power, 1000.0**power, 1024.0 ** (power - 1)]
    factors += {"%": [0.01], "px": [1 / 16] * (actual.unit == "rem"), "m": [1.0]}.get(said.unit, [])
    return next((each for each in factors if math.isclose(said.value * each, actual.value)), 0.0)


def _worked_out(node: ast.expr) -> float:
    if isinstance(node, ast.BinOp):
        return float(_OPERATORS[type(node.op)](_worked_out(node.left), _worked_out(node.right)))
    return float(ast.literal_eval(node))
