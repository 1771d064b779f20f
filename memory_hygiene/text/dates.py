"""One date, however it is spelled. Times with a zone are brought to the local calendar day."""

import re
from datetime import date, datetime
from unicodedata import normalize

ISO = r"\d{4}-\d\d-\d\d"
_YEAR_FIRST = r"(?<!\d)(20\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)(?!\d)"
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:+-])(\d{1,2}) ?([/. -]) ?(\d{1,2}) ?\2 ?(\d{4}|\d{2})(?![\d:])")
_CJK = re.compile(r"(\d{4})\s*[年년]\s*(\d{1,2})\s*[月월]\s*(\d{1,2})\s*[日일]?")
_CJK_TIME = re.compile(r"(\d{1,2})\s*[時时点시]\s*(\d{1,2})\s*[分분](?:\s*\d{1,2}\s*[秒초])?")
# "(Central European Time)", "[Europe/Paris]", or a name after the offset: none says more than the offset.
_ZONE_REMARK = re.compile(r"\s*(?:\([^()]*\)|\[[\w/+-]+\])$|(?<=[+-]\d{4}) [A-Z]{3,5}$")
_ZONE_HOURS = {
    "UT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "IST": 5.5, "SGT": 8, "HKT": 8,
    "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip


class AmbiguousDate(ValueError):
    """Its parts could be read in another order."""


def parse(text: str) -> date:
    """Raises ValueError, with a message for the user, unless the text is one whole and certain date."""
    text = text.strip().strip("'\"")
    try:
        moment = _moment(text)
        return (moment.astimezone() if moment.tzinfo else moment).date()
    except AmbiguousDate:
        raise
    except (ValueError, ArithmeticError, OSError) as error:
        raise ValueError(f"{text[:60]!r} is not a date; write it as YYYY-MM-DD") from error


def parse_or_none(text: str) -> date | None:
    try:
        return parse(text) if text else None
    except ValueError:
        return None


def last_in(text: str) -> date | None:
    """The last date that begins with its year, in a heading or a file's name."""
    days = re.findall(_YEAR_FIRST, text)
    return parse_or_none("-".join(days[-1])) if days else None


def of_timestamp(seconds: float) -> date | None:
    try:
        return date.fromtimestamp(seconds)
    except (ValueError, OverflowError, OSError):
        return None


def end_of(day: date) -> float:
    return datetime.combine(max(day, date(1971, 1, 1)), datetime.max.time()).timestamp()


def _moment(text: str) -> datetime:
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if len(text) == 13 and text.isdigit() else 1))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > 80:
            raise
    return _spelled_out(_CJK_TIME.sub(r"\1:\2", _CJK.sub(r"\1-\2-\3 ", normalize("NFKC", text))))


def _spelled_out(text: str) -> datetime:
    from dateutil import parser

    day_first = False
    if found := _DAY_AND_MONTH.search(text):
        first, second = int(found[1]), int(found[3])
        day_first = found[2] == "." or first > 12
        if found[2] == "-" and len(found[4]) == 2:
            raise AmbiguousDate(f"{found[0]} could begin or end with the year; write it as YYYY-MM-DD")
        if not day_first and second <= 12 and first != second:
            raise AmbiguousDate(f"{found[0]} could be day/month or month/day; write it as YYYY-MM-DD")
    # dateutil reads "GMT+2" the POSIX way, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)\s*(?=[+-]\d)", "", _ZONE_REMARK.sub("", text))
    if found:
        text = text.replace(found[0], f"{found[1]}/{found[3]}/{found[4]}")
    # Parsing against two defaults shows whether the year, month or day was left out.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    return int(_ZONE_HOURS[name] * 3600) if offset is None and name in _ZONE_HOURS else offset
