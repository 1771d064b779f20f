"""Loading and saving a four-tier agent."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from memory_hygiene.agent import note as notes
from memory_hygiene.agent.draft import Draft, Receipt, transact
from memory_hygiene.agent.note import Note, one_line
from memory_hygiene.changes import archive
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.four_tier import format as tiers
from memory_hygiene.pages import page as pages
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.quoting import clip
from memory_hygiene.state import reads

_NEAR = 0.8  # of a limit
_ITEM = r"(?m)^(?:[-*+]|\d+\.) .*(?:\n[ \t]+\S.*)*\n?"


def root_of(agent: str, agents: str | None, settings: Settings) -> Root:
    """`agents` is the folder of all agents, the project above it, or this agent's own folder."""
    if not re.fullmatch(r"\w[\w .@+-]{0,99}", agent):
        raise HygieneError(f"{agent[:100]!r} is not an agent's name; name one folder in data/agents")
    tops = [settings.cwd / os.path.expanduser(agents)] if agents else [settings.cwd, projects.working(settings)]
    found = [top / "data" / "agents" for top in tops if os.path.isdir(top / "data" / "agents")]
    if found or not agents or os.path.lexists(tops[0] / ".git"):
        folder = (found[0] if found else tops[-1] / "data" / "agents") / agent
    else:
        folder = tops[0] if tops[0].name == agent else tops[0] / agent
    folder = Path(os.path.realpath(folder))
    return Root(folder, "EXISTS" if folder.is_dir() else "ABSENT", "four-tier")


def load(root: Root, settings: Settings) -> tuple[str, list[str]]:
    """Core, then working; and what to say beside them. A file that is missing reads as its empty sections."""
    texts, remarks = [], []
    with Cache() as cache:
        known = secret_pages.values(tiers.files(root.path).values(), cache)
    for tier in (tiers.CORE, tiers.WORKING):
        path = _file(root, tier)
        if not os.path.lexists(path):
            texts.append(_template(root, tier))
            remarks.append(f"{path} does not exist; these are the sections that `save` starts it with")
            continue
        page = pages.read(path, within=[root.path, projects.working(settings)], known=known)
        if page.problem:
            raise HygieneError(f"{path} cannot be read: {page.problem}")
        texts.append(page.text.rstrip("\n") + "\n")
        remarks += [f"{path} holds a secret, which is masked"] * bool(page.secrets) + _near(path, len(page.data))
        reads.record(settings.state_dir, root.path, path)
    return "\n".join(texts), remarks


def save(root: Root, state: Sequence[str], event: str, pending: Sequence[str], settings: Settings) -> Receipt:
    """`event` is `verb: text`, or plain text. The state replaces the old one; pending items join those there."""
    for text in (*state, event, *pending):
        notes.refuse_unfit(text)
    bullets, waiting = _bullets(state), _bullets(pending)
    if not bullets or not event.strip():
        raise Refused("saving takes the new state and what happened; the stamp is never moved alone")
    if len(bullets) > (most := tiers.MOST_ITEMS[tiers.STATE]):
        raise Refused(f"the state has {len(bullets)} items, and {tiers.WORKING} takes {most}; give the rest as pending")
    found = re.fullmatch(r"([^\W\d_][\w-]{0,39}): (.+)", one_line(event))
    verb, happened = found.groups() if found else ("saved", one_line(event))

    def write(draft: Draft) -> Receipt:
        now, working = notes.moment(settings.as_of), _file(root, tiers.WORKING)
        for tier in tiers.TIERS:
            if not os.path.lexists(path := _file(root, tier)):
                draft.append(path, _template(root, tier, tiers.time_text(now)))
        _set(draft, working, tiers.STATE, "".join(bullets))
        for item in waiting:
            _add(draft, working, tiers.PENDING, f"{item.rstrip()} ({settings.as_of})\n", unless=item.rstrip())
        _add_action(draft, root, f"- {settings.as_of} {verb.lower()}: {happened}\n", settings)
        _stamp(draft, working, settings)
        short = clip(happened, tiers.EVENT_CHARS - 1)
        draft.append(_file(root, tiers.EVENTS), tiers.event_line(now, verb, short) + "\n", shared=True)
        remarks = [f"The event was cut to fit {tiers.EVENTS}; {tiers.WORKING} has it whole."] * (short != happened)
        return Receipt("saved", working, (*remarks, *_sizes(draft, root)))

    return transact("save", root, settings, write)


def file_note(draft: Draft, root: Root, note: Note, settings: Settings) -> Receipt:
    """`remember` in this layout: working state joins working.md, and all else long-term.md."""
    if note.supersedes or note.false_if or note.readers != Note.readers:
        raise Refused(
            "the four tiers keep entries, not pages, so supersedes, false-if and readers do not apply; "
            "a correction takes the trigger `corrected`"
        )
    tier = tiers.WORKING if note.kind == "state" else tiers.LONG_TERM
    path, text = _file(root, tier), one_line(note.text)
    if not os.path.lexists(path):
        draft.append(path, _template(root, tier))
    titles = ("Lessons",) if tier == tiers.LONG_TERM else (tiers.STATE, tiers.PENDING)
    whole = draft.page(path).text
    sections = filter(None, (tiers.section(whole, title) for title in titles))  # elsewhere it may mean the opposite
    if any(f"- {text} (" in whole[each.body : each.end] for each in sections) and not note.corrects:
        return Receipt("exists", path)
    until = f", until {note.expires}" if note.expires else ""
    entry = f"- {text}{until} ({note.kind}, {note.trigger} {settings.as_of}; source: {note.source})\n"
    if tier == tiers.LONG_TERM:
        _add(draft, path, "Lessons", entry)
        if tiers.stamp(draft.page(path).text):
            _stamp(draft, path, settings)
    else:
        full = len(_items(draft, path, tiers.STATE)) >= tiers.MOST_ITEMS[tiers.STATE]
        _add(draft, path, tiers.PENDING if full else tiers.STATE, entry)
        _stamp(draft, path, settings)
    return Receipt("added", path, tuple(_sizes(draft, root)))


def _file(root: Root, tier: str) -> Path:
    return tiers.files(root.path).get(tier, root.path / tier)


def _template(root: Root, tier: str, stamp: str = "") -> str:
    if tier == tiers.EVENTS:
        return ""
    titles = tiers.SECTIONS.get(tier, ("Validated Patterns", "Lessons", "Milestones"))
    sections = (f"\n## {title}\n" + (f"{stamp}\n" if stamp and title == tiers.UPDATED else "") for title in titles)
    return f"# {root.path.name}: {tier.removesuffix('.md')} memory\n{''.join(sections)}"


def _bullets(texts: Sequence[str]) -> list[str]:
    lines = (re.sub(r"^[-*+](?: |$)", "", one_line(line)) for text in texts for line in text.splitlines())
    return [f"- {line}\n" for line in lines if line]


def _content(draft: Draft, path: Path, title: str) -> tuple[int, int]:
    """A section's whole lines, without the blank lines, comments and rule around them. Adds a missing section."""
    draft.append(path, "")
    if not (section := tiers.section(draft.page(path).text, title)):
        draft.append(path, f"\n## {title}\n")
        return (len(draft.page(path).text),) * 2
    body = draft.page(path).text[section.body : section.end]
    # A stamp may stand at the foot of the last section.
    closing = re.search(r"(?im)^(?:-{3,}[ \t]*$|[*_]*last updated)", body)
    body = body[: closing.start()] if closing else body
    opening = re.match(r"(?:[ \t]*(?:<!--.*-->)?\n)*", body := f"{body.rstrip()}\n" if body.strip() else "")
    return section.body + (opening.end() if opening else 0), section.body + len(body)


def _items(draft: Draft, path: Path, title: str) -> list[re.Match[str]]:
    span = _content(draft, path, title)
    return list(re.compile(_ITEM).finditer(draft.page(path).text, *span))


def _set(draft: Draft, path: Path, title: str, text: str) -> None:
    draft.splice(path, *_content(draft, path, title), text)


def _add(draft: Draft, path: Path, title: str, line: str, unless: str = "") -> None:
    start, end = _content(draft, path, title)
    if not re.search(rf"(?m)^{re.escape(unless)}(?: \(|$)", draft.page(path).text[start:end]) or not unless:
        draft.splice(path, end, end, line)


def _add_action(draft: Draft, root: Root, line: str, settings: Settings) -> None:
    """Keeps the section's order. A run that drops out, and that the log does not have, goes to the archive."""
    path = _file(root, tiers.WORKING)
    items = _items(draft, path, tiers.ACTIONS)
    days = [day[0] for item in items if (day := re.search(r"\d{4}-\d\d-\d\d(?:.\d\d:\d\d)?", item[0]))]
    newest_last = bool(days) and days[0] < days[-1]
    start, end = _content(draft, path, tiers.ACTIONS)
    at = end if newest_last else items[0].start() if items else start
    draft.splice(path, at, at, line)
    items, most = _items(draft, path, tiers.ACTIONS), tiers.MOST_ITEMS[tiers.ACTIONS]
    old = items[:-most] if newest_last else items[most:]
    log = draft.page(_file(root, tiers.EVENTS)).text
    unlogged = [item for item in old if f"] {item[0][len('- YYYY-MM-DD ') :]}" not in log]
    if unlogged:
        place = archive.free_place(root, path, (), f".trimmed-{settings.as_of}")
        draft.keep_copy(place, path, "".join(draft.unmasked(path)[slice(*item.span())] for item in unlogged))
    for item in reversed(old):
        draft.splice(path, *item.span(), "")


def _stamp(draft: Draft, path: Path, settings: Settings) -> None:
    now = tiers.time_text(notes.moment(settings.as_of))
    if stamp := tiers.stamp(draft.page(path).text):
        draft.splice(path, stamp.start, stamp.end, now)
    else:
        _add(draft, path, tiers.UPDATED, f"{now}\n")


def _sizes(draft: Draft, root: Root) -> list[str]:
    paths = (_file(root, tier) for tier in tiers.BYTES)
    return [remark for path in paths for remark in _near(path, draft.size(path))]


def _near(path: Path, size: int) -> list[str]:
    limit = tiers.BYTES[tiers.tier_of(path)]
    how = "over" if size > limit else "near"
    advice = "`memory-hygiene run` proposes what to trim"
    return [f"Warning: {path.name} is {size:,} bytes, {how} its limit of {limit:,}; {advice}."] * (size > _NEAR * limit)
