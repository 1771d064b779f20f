"""Turns the `### Topic` blocks of an old MEMORY.md into pages. Every word of a block goes to its page."""

import re
from collections.abc import Iterable, Sequence

from memory_hygiene.compaction.drafts import PageDraft
from memory_hygiene.compaction.index import Topic
from memory_hygiene.compaction.secret_placeholders import PLACEHOLDER
from memory_hygiene.layouts.claim_pages import FOLDER
from memory_hygiene.layouts.claim_pages_evidence import UNRECORDED, as_one
from memory_hygiene.layouts.claim_pages_text import LABELS, ClaimPage, day_in, render, slug_for
from memory_hygiene.pages import lifecycle

_RENAMED = {
    "Decision": "Fix", "Guidance": "Fix", "Source": "Evidence", "Date": "Last confirmed", "Scope": "Applies when",
    "Supersession": "Status",
}  # fmt: skip
_DATED = re.compile(r"^\[?(\d{4}-\d\d-\d\d)\]?\s*[—–:-]?\s*(?=\S)|\s\((\d{4}-\d\d-\d\d)\)$")
_LOG = re.compile(r"(?i)^(?:(?:activity|session|work|change) ?(?:logs?|history)|history|sessions?)(?:$|:| \d)")


def convert(topics: Sequence[Topic], taken: Iterable[str]) -> list[PageDraft]:
    names, drafts = {name.casefold() for name in taken}, []
    for topic in topics:
        page = _page(topic)
        slug = slug_for(PLACEHOLDER.sub("", page.claim))
        choices = (f"{FOLDER}/{slug}{f'-{number}' * (number > 1)}.md" for number in range(1, len(names) + 2))
        name = next(choice for choice in choices if choice.casefold() not in names)
        names.add(name.casefold())
        draft = PageDraft(name, topic.text, page, inline=True, classes={"legacy inline"})
        if _LOG.match(topic.section) or _LOG.match(topic.title):
            draft.leave("archive only", "it is an entry in a log of past work")
        else:
            draft.rewrite(page, "legacy inline", "converted from a topic in MEMORY.md")
        drafts.append(draft)
    return drafts


def _page(topic: Topic) -> ClaimPage:
    # The page lies one folder deeper than the index did.
    body = re.sub(r"\]\((?![#/<]|\w+:)", "](../", topic.body)
    block, fields = ClaimPage(body, (*LABELS, *_RENAMED)), dict[str, str]()
    rest = [block.rest]
    for field in sorted(block.fields, key=lambda field: field.label in _RENAMED):
        label = _RENAMED.get(field.label, field.label)
        if label not in fields:
            fields[label] = field.value
        elif label in ("Fix", "Evidence"):
            fields[label] += f"\n{field.value}"
        else:
            rest.append(f"Also {field.label.lower()}: {field.value}")
    notes = "\n\n".join(filter(None, rest))
    if not fields.get("Fix"):
        fields["Fix"], notes = notes, ""
    dated = _DATED.search(topic.title)
    claim = topic.title
    if dated and not fields.get("Last confirmed") and day_in(dated[1] or dated[2]):
        fields["Last confirmed"], claim = dated[1] or dated[2], _DATED.sub("", claim, count=1)
    elif not fields.get("Last confirmed") and (said := re.search(r"(?i)\((?:last )?updated:? ([^()]+)\)", claim)):
        fields["Last confirmed"] = str(day_in(said[1]) or "")
    if not block.fields and len(claim.split()) < 3 and topic.section not in ("", topic.title):
        claim = f"{topic.section.partition(' (')[0]}: {claim}"  # "Goal" says nothing away from its section
    status = fields.get("Status") or "active"
    if lifecycle.is_placeholder(status) and not status.lower().startswith("active"):  # "Supersession: none"
        status = "active" if len(status.split()) < 2 else f"active ({status.rstrip('.')})"
    fields["Status"] = re.sub(r"(?i)^replaced by", "superseded by", status).rstrip(".")
    _count(fields, f"{topic.title}\n{body}")
    return ClaimPage(render(claim, fields) + (f"\n{notes}\n" if notes else ""))


def _count(fields: dict[str, str], text: str) -> None:
    """Once, unless the topic says otherwise. Evidence is then made to hold as many entries."""
    said = re.search(r"(?i)\b(?:seen|hit|happened|recurred|occurred|observed) (?:(\d{1,3}) ?(?:times|x)\b|twice)", text)
    fields["Occurrences"] = fields.get("Occurrences") or str((said[1] or 2) if said else 1)
    page = ClaimPage(render("", {label: fields.get(label, "") for label in ("Evidence", "Occurrences")}))
    count, total = page.occurrences or 1, page.evidence.total
    if count == 1 and fields.get("Evidence"):
        fields["Evidence"] = as_one(fields["Evidence"])
    elif 0 < total < count:
        entries = [" ".join(entry.text.split()) for entry in page.evidence.entries]
        fields["Evidence"] = " · ".join([*entries, f"{UNRECORDED} ×{count - total}"])
