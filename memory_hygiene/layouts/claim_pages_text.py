"""The text of a claim page and of its index line: reading it, writing it, and changing one field in place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from memory_hygiene.layouts import claim_pages_evidence as evidence
from memory_hygiene.pages import lifecycle
from memory_hygiene.text import dates, markdown

REQUIRED = ("Applies when", "Root cause", "Fix", "Evidence", "Occurrences", "Last confirmed", "Status")
LABELS = (*REQUIRED, "Enforced by", "Promoted to")
TERMS = ("Scope", "Readers", "Expires", "False if")  # what `remember` keeps in frontmatter in other layouts
_PROSE = ("Applies when", "Root cause", "Fix", "Decision", "Guidance", "Scope")
_FOOTER = ("Occurrences", "Last confirmed", "Status")
_SLUG = 60
_LEADING = "a|an|the|and|or|not|no|to|of|in|on|at|for|from|with|when|before|after|every|is|are|must|never"
# Fields end with their lines, so a stray backtick must not pair with one on a later line.
_INLINE = r"(?s)`[^`\n]+`|<!--.*?(?:-->|\Z)"


class Field(NamedTuple):
    label: str
    value: str
    opens: int  # where the label, with its bullet or `·`, begins
    start: int  # the value's span
    end: int


@dataclass(frozen=True)
class ClaimPage:
    """Takes text with LF line ends. Each `with_` method leaves every other character as it is."""

    text: str
    labels: tuple[str, ...] = LABELS

    @cached_property
    def _wording(self) -> str:
        return wording(self.text)

    @cached_property
    def _title(self) -> re.Match[str] | None:
        return re.search(r"^#[ \t]+(\S.*)", self._wording, re.M)

    @property
    def claim(self) -> str:
        return self.text[slice(*self._title.span(1))].strip() if self._title else ""

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return tuple(_fields(self.text, self._wording, self.labels))

    def field(self, label: str) -> Field | None:
        return next((field for field in self.fields if field.label == label), None)

    def get(self, label: str) -> str:
        """Empty for a field that is missing or says "not recorded", and for "Promoted to: none"."""
        field = self.field(label)
        if not field or (label == "Promoted to" and lifecycle.is_placeholder(field.value)):
            return ""
        return field.value if field.value.lower() != evidence.UNRECORDED else ""

    def term(self, label: str) -> str:
        """One of the `TERMS`, each a line of its own. "False if: none" and "Expires: never" set no end."""
        found = re.search(rf"(?im)^{label}:[ \t]*(.*)", self._wording)
        value = self.text[slice(*found.span(1))].strip() if found else ""
        return "" if label in ("Expires", "False if") and lifecycle.is_placeholder(value) else value

    @property
    def occurrences(self) -> int | None:
        found = re.match(r"[*`]*(\d{1,6})\b", self.get("Occurrences"))
        return int(found[1]) if found else None

    @property
    def confirmed(self) -> date | None:
        return day_in(self.get("Last confirmed"))

    @property
    def status(self) -> str:
        """`active`, `superseded`, `retired`, or empty for anything else."""
        found = re.match(r"[\W_]*(active|superseded|retired)\b", self.get("Status").lower())
        if lifecycle.is_unfilled(self.get("Status")):  # "superseded by: none"
            return "active"
        return found[1] if found else ""

    @property
    def successor(self) -> str:
        found = re.search(r"(?i)superseded[ -]by[:\s`*\[]+(?:\.?/?memory/)?([^\s`*\](),;]+)", self.get("Status"))
        if not found or lifecycle.is_placeholder(self.get("Status")[found.start(1) :]):
            return ""
        return re.sub(r"(?i)\.md$", "", found[1].rstrip("."))

    @cached_property
    def evidence(self) -> evidence.Split:
        spans = [(field.start, field.end) for field in self.fields if field.label == "Evidence"]
        return evidence.split(self.text, spans, self.occurrences)

    @property
    def rest(self) -> str:
        """What is neither the claim nor a field."""
        spans = [(field.opens, field.end) for field in self.fields] + ([self._title.span()] if self._title else [])
        pieces, done = [], 0
        for start, end in sorted(spans):
            pieces.append(self.text[done:start])
            done = max(done, end)
        return re.sub(r"\n\s*\n", "\n\n", "".join([*pieces, self.text[done:]])).strip()

    def spliced(self, start: int, end: int, text: str) -> ClaimPage:
        return ClaimPage(self.text[:start] + text + self.text[end:])

    def with_field(self, label: str, value: str) -> ClaimPage:
        if field := self.field(label):
            gap = "" if self.text[field.start - 1].isspace() else " "
            return self.spliced(field.start, field.end, gap + value)
        earlier = [field for field in self.fields if LABELS.index(field.label) < LABELS.index(label)]
        if not self.fields:
            return ClaimPage(f"{self.text.rstrip()}\n{label}: {value}\n")
        if not earlier:
            at = self.fields[0].opens
            return self.spliced(at, at, f"{label}: {value}\n")
        last = earlier[-1]
        if label in _FOOTER and last.label in _FOOTER:
            return self.spliced(last.end, last.end, f" · {label}: {value}")
        at = f"{self.text}\n".index("\n", last.end)
        return self.spliced(at, at, f"\n{label}: {value}")

    def with_evidence(self, entry: str, day: date | None = None) -> ClaimPage:
        """Adds an occurrence, unless the page has that entry; recounts, and sets the date if one is given."""
        page, entry, known = self, " ".join(entry.split()), self.evidence.entries
        if not known:
            page = self.with_field("Evidence", entry)
        elif entry not in (each.text for each in known):
            end = known[-1].end
            bullet = re.search(r"\n[ \t]*[-*+] \Z", self.text[: known[-1].start])
            page = self.spliced(end, end, f"{bullet[0] if bullet else ' · '}{entry}")
        if page is not self:
            page = page.with_field("Occurrences", str(self.evidence.total + evidence.weight(entry)))
        return page.with_field("Last confirmed", str(day)) if day else page


def render(claim: str, fields: Mapping[str, str]) -> str:
    """A new page. A required field that is not given reads "not recorded"."""
    values = dict.fromkeys(REQUIRED, evidence.UNRECORDED) | {label: text for label, text in fields.items() if text}
    lines = [f"# {' '.join(claim.split())}"]
    for label in (label for label in LABELS if label in values):
        block = re.match(r"[-*+|>] |\d+\. |```|~~~|#", values[label])
        line = f"{label}:{chr(10) if block else ' '}{values[label]}"
        lines.append(f"{lines.pop()} · {line}" if label in _FOOTER[1:] else line)
    return "\n".join(lines) + "\n"


def index_line(name: str, claim: str, occurrences: int | None, confirmed: date | None) -> str:
    """`name` is the page's path below `memory/`. There is no line break at the end."""
    slug = re.sub(r"[\[\]\n]", " ", name.rpartition(".")[0])
    target = re.sub(r"[\s()<>#%\"]", lambda found: quote(found[0]), name)
    count = "unknown" if occurrences is None else occurrences
    return f"- [{slug}](memory/{target}) — {claim} · occurrences {count} · {confirmed or 'undated'}"


def label_for(key: str) -> str:
    """The label of the closing line that stands for a frontmatter key."""
    # On an older claim page, a bare "Source" is the evidence.
    return "First source" if key == "source" else key.replace("_", " ").capitalize()


def slug_for(claim: str) -> str:
    """A long claim is cut after a clause, or else after a word that can end a phrase."""
    text = unicodedata.normalize("NFC", re.sub(r"['’]", "", claim[:300].lower()))
    clauses = ["-".join(re.findall(r"[^\W_]+", text[: end.start()])) for end in re.finditer(r"[;:,—] |\Z", text)]
    slug = clauses[-1]
    if len(slug) > _SLUG:
        cut = re.sub(rf"(?:-(?:{_LEADING}))+$", "", slug[: _SLUG + 1].rpartition("-")[0] or slug[:_SLUG])
        slug = next((each for each in reversed(clauses) if _SLUG // 2 <= len(each) <= _SLUG), cut)
    return slug or "page"


def day_in(value: str) -> date | None:
    """The date that a field opens with; a remark may follow it."""
    value = value.strip("*`_ .")
    iso = re.match(r"\d{4}-\d\d-\d\d(?![\dT])", value)
    return dates.parse_or_none(iso[0] if iso else re.split(r" [(—–]", value[:100])[0])


def wording(text: str) -> str:
    """The text at the same length with \\1 for comments and \\2 for code, so that neither is taken for structure."""
    pieces, done = [], 0
    for block in markdown.parse(text).blocks:
        if block.kind == "code":  # the block leaves out its two fence lines
            start, end = text.rfind("\n", 0, block.start - 1) + 1, text.find("\n", block.end + 1)
            end = len(text) if end < 0 else end
            pieces += [text[done:start], "\2" * (end - start)]
            done = end
    unfenced = "".join([*pieces, text[done:]])
    return re.sub(_INLINE, lambda found: ("\1" if found[0][0] == "<" else "\2") * len(found[0]), unfenced)


def _fields(text: str, plain: str, labels: tuple[str, ...]) -> Iterator[Field]:
    names = {label.lower(): label for label in labels}
    opener = rf"(?:^[ \t]{{0,3}}(?:[-*+] +)?| ?· *)(\*\*|__)?({'|'.join(labels)})(?:\1?:(?(1)\1?))[ \t]*"
    found = list(re.finditer(opener, plain, re.I | re.M))
    for label, following in zip(found, [*found[1:], None], strict=False):
        name, start, limit = names[label[2].casefold()], label.end(), following.start() if following else len(text)
        if name in _PROSE:
            stop = r"\n(?:#{1,6} |\x01|-{3,}$)"
        elif name in ("Evidence", "Source"):
            stop = r"\n(?:#{1,6} |\x01|-{3,}$|\n(?![ \t]*[-*+] )|(?:[-*+] )?\**[A-Z][a-z ]{1,30}\**:\**\s)|\x01"
        else:
            stop = r"\n(?![ \t]+[\w\x02])|\x01"
        ended = re.compile(stop, re.M).search(plain, start, limit)
        end = start + len(text[start : ended.start() if ended else limit].rstrip())
        yield Field(name, text[start:end].strip(), label.start(), start, end)
