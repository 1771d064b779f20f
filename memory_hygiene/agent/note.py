"""Something to remember, and the reasons for which it may be refused."""

import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from datetime import date, datetime

from memory_hygiene.core.errors import Refused
from memory_hygiene.layouts.base import TYPES
from memory_hygiene.layouts.scope import READERS
from memory_hygiene.repo.conditions import shell
from memory_hygiene.text import dates
from memory_hygiene.text.unfit import refuse_unfit

CLASSES = ("fact", "decision", "summary", "state")
TRIGGERS = ("asked", "decided", "corrected", "discovered")
_UNDER_WAY = (
    r"(?i)\W*(?:(?:todo|wip|in progress|next steps?|current (?:task|state|status)|working state)\s*[:—–-]"
    r"|(?:(?:i|we)(?: am| are|['’]m|['’]re) )?(?:(?:currently|now|still) (?:working on|debugging|fixing|waiting)"
    r"|in the middle of|halfway through)\b|(?:i am|i['’]m) (?:working on|debugging|about to)\b)"
)


@dataclass(frozen=True)
class Note:
    text: str
    source: str
    kind: str = ""  # its class; empty until `accepted` has settled it
    trigger: str = ""
    type: str = ""  # empty: that of the page it supersedes, else project
    readers: str = READERS[0]
    expires: str = ""
    false_if: str = ""
    supersedes: str = ""
    because: str = ""

    @property
    def corrects(self) -> bool:
        return self.trigger == "corrected" or bool(self.supersedes)


def accepted(note: Note, known: Mapping[str, str] = {}) -> Note:
    """The note in its normal form, with the defaults filled in. Raises Refused."""
    for value in astuple(note):
        refuse_unfit(value, known)
    text = re.sub(r"\r\n?", "\n", note.text).strip()
    if not text or not note.source.strip():
        raise Refused("the text is empty" if not text else "a page with no source can never be retired; name one")
    if bool(note.supersedes.strip()) != bool(note.because.strip()):
        raise Refused("superseding takes both the page and the reason (--supersedes PAGE --because WHY)")
    if problem := note.false_if and shell.problem(note.false_if):
        raise Refused(f"the false-if condition could never be evaluated: {problem}")
    under_way = re.match(_UNDER_WAY, text) and not note.corrects
    note = replace(
        note,
        text=text,
        source=one_line(note.source),
        kind=note.kind or ("state" if under_way else "decision" if note.trigger == "decided" else "fact"),
        trigger=note.trigger or ("corrected" if note.supersedes else "asked"),
        expires=note.expires and str(_expiry(note.expires)),
        false_if=note.false_if.strip().strip("`"),
        because=one_line(note.because),
    )
    for value, choices in ((note.kind, CLASSES), (note.trigger, TRIGGERS), (note.readers, READERS), (note.type, TYPES)):
        if value and value not in choices:
            raise Refused(f"{value[:40]!r} is not one of {', '.join(choices)}")
    return note


def one_line(text: str) -> str:
    return " ".join(text.split())


def moment(today: date) -> datetime:
    """Now, on the day that `--as-of` names."""
    return datetime.combine(today, datetime.now().time()).astimezone().replace(microsecond=0)


def _expiry(written: str) -> date:
    try:
        return dates.parse(written)
    except ValueError as error:
        raise Refused(f"expires: {error}") from error
