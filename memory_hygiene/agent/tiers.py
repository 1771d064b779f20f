"""Loading and saving a four-tier agent."""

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
from memory_hygiene.layouts.four_tier import FourTier, format
from memory_hygiene.pages import page as pages
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.quoting import clip
from memory_hygiene.state import reads
from memory_hygiene.text.unfit import refuse_unfit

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
    return Root(folder, "EXISTS" if folder.is_dir() else "ABSENT", FourTier.name)


def load(root: Root, settings: Settings) -> tuple[str, list[str]]:
    """Core, then working; and what to say beside them. A file that is missing reads as its empty sections."""
    texts, remarks = [], []
    with Cache() as cache:
        known = secret_pages.values(format.files(root.path).values(), cache)
    for tier in (format.CORE, format.WORKING):
        path = format.path_of(root.path, tier)
        if not os.path.lexists(path):
            texts.append(_template(root, tier))
            remarks.append(f"{path} does not exist; these are the sections that `save` starts it with")
            continue
        page = pages.read(path, within=[root.path, projects.working(settings)], known=known)
        if page.problem:
            raise HygieneError(f"{path} cannot be read: {page.problem}")
        texts.append(page.text.rstrip("\n") + "\n")
        if page.secrets:
            remarks.append(f"{path} holds a secret, which is masked")
        remarks += _size_warnings(path, len(page.data))
        reads.record(settings.state_dir, root.path, path)
    return "\n".join(texts), remarks


def save(root: Root, state: Sequence[str], event: str, pending: Sequence[str], settings: Settings) -> Receipt:
    """`event` is `verb: text`, or plain text. The state replaces the old one; pending items join those there."""
    for text in (*state, event, *pending):
        refuse_unfit(text)
    bullets, waiting = _bullets(state), _bullets(pending)
    if not bullets or not event.strip():
        raise Refused("saving takes the new state and what happened; the stamp is never moved alone")
    if len(bullets) > (most := format.MOST_ITEMS[format.STATE]):
        raise Refused(f"the state has {len(bullets)} items, and working.md takes {most}; give the rest as pending")
    found = re.fullmatch(r"([^\W\d_][\w-]{0,39}): (.+)", one_line(event))
    verb, happened = found.groups() if found else ("saved", one_line(event))

    def write(draft: Draft) -> Receipt:
        now, working = notes.moment(settings.as_of), format.path_of(root.path, format.WORKING)
        for tier in format.TIERS:
            if not os.path.lexists(path := format.path_of(root.path, tier)):
                draft.append(path, _template(root, tier, format.time_text(now)))
        draft.splice(working, *_content(draft, working, format.STATE), "".join(bullets))
        for item in waiting:
            _add(draft, working, format.PENDING, f"{item.rstrip()} ({settings.as_of})\n", unless=item.rstrip())
        _add_action(draft, root, f"- {settings.as_of} {verb.lower()}: {happened}\n", settings)
        _stamp(draft, working, settings)
        short = clip(happened, format.EVENT_CHARS - 1)
        draft.append(format.path_of(root.path, format.EVENTS), format.event_line(now, verb, short) + "\n", shared=True)
        remarks = [f"The event was cut to fit {format.EVENTS}; {format.WORKING} has it whole."] * (short != happened)
        return Receipt("saved", working, (*remarks, *_sizes(draft, root)))

    return transact("save", root, settings, write)


def file_note(draft: Draft, root: Root, note: Note, settings: Settings) -> Receipt:
    """`remember` in this layout: working state joins working.md, and all else long-term.md."""
    if note.supersedes or note.false_if or note.readers != Note.readers:
        raise Refused(
            "the four tiers keep entries, not pages, so supersedes, false-if and readers do not apply; "
            "a correction takes the trigger `corrected`"
        )
    tier = format.WORKING if note.kind == "state" else format.LONG_TERM
    path, text = format.path_of(root.path, tier), one_line(note.text)
    if not os.path.lexists(path):
        draft.append(path, _template(root, tier))
    titles = (format.LESSONS,) if tier == format.LONG_TERM else (format.STATE, format.PENDING)
    whole = draft.page(path).text
    sections = filter(None, (format.section(whole, title) for title in titles))  # elsewhere it may mean the opposite
    if any(f"- {text} (" in whole[each.body : each.end] for each in sections) and not note.corrects:
        return Receipt("exists", path)
    until = f", until {note.expires}" if note.expires else ""
    entry = f"- {text}{until} ({note.kind}, {note.trigger} {settings.as_of}; source: {note.source})\n"
    if tier == format.LONG_TERM:
        _add(draft, path, format.LESSONS, entry)
        if format.stamp(draft.page(path).text):
            _stamp(draft, path, settings)
    else:
        full = len(_items(draft, path, format.STATE)) >= format.MOST_ITEMS[format.STATE]
        _add(draft, path, format.PENDING if full else format.STATE, entry)
        _stamp(draft, path, settings)
    return Receipt("added", path, tuple(_sizes(draft, root)))


def _template(root: Root, tier: str, stamp: str = "") -> str:
    if tier == format.EVENTS:
        return ""
    titles = format.SECTIONS.get(tier, ("Validated Patterns", format.LESSONS, format.MILESTONES))
    sections = (f"\n## {title}\n" + (f"{stamp}\n" if stamp and title == format.UPDATED else "") for title in titles)
    return f"# {root.path.name}: {tier.removesuffix('.md')} memory\n{''.join(sections)}"


def _bullets(texts: Sequence[str]) -> list[str]:
    lines = (re.sub(r"^[-*+](?: |$)", "", one_line(line)) for text in texts for line in text.splitlines())
    return [f"- {line}\n" for line in lines if line]


def _content(draft: Draft, path: Path, title: str) -> tuple[int, int]:
    """A section's whole lines, without the blank lines, comments and rule around them. Adds a missing section."""
    draft.append(path, "")
    if not (section := format.section(draft.page(path).text, title)):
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


def _add(draft: Draft, path: Path, title: str, line: str, unless: str = "") -> None:
    start, end = _content(draft, path, title)
    if not unless or not re.search(rf"(?m)^{re.escape(unless)}(?: \(|$)", draft.page(path).text[start:end]):
        draft.splice(path, end, end, line)


def _add_action(draft: Draft, root: Root, line: str, settings: Settings) -> None:
    """Keeps the section's order. A run that drops out, and that the log does not have, goes to the archive."""
    path = format.path_of(root.path, format.WORKING)
    items = _items(draft, path, format.ACTIONS)
    days = [day[0] for item in items if (day := re.search(r"\d{4}-\d\d-\d\d(?:.\d\d:\d\d)?", item[0]))]
    newest_last = bool(days) and days[0] < days[-1]
    start, end = _content(draft, path, format.ACTIONS)
    at = end if newest_last else items[0].start() if items else start
    draft.splice(path, at, at, line)
    items, most = _items(draft, path, format.ACTIONS), format.MOST_ITEMS[format.ACTIONS]
    old = items[:-most] if newest_last else items[most:]
    log = draft.page(format.path_of(root.path, format.EVENTS)).text
    unlogged = [item for item in old if f"] {item[0][len('- YYYY-MM-DD ') :]}" not in log]
    if unlogged:
        place = archive.free_place(root, path, (), f".trimmed-{settings.as_of}")
        draft.keep_copy(place, path, "".join(draft.unmasked(path)[slice(*item.span())] for item in unlogged))
    for item in reversed(old):
        draft.splice(path, *item.span(), "")


def _stamp(draft: Draft, path: Path, settings: Settings) -> None:
    now = format.time_text(notes.moment(settings.as_of))
    if stamp := format.stamp(draft.page(path).text):
        draft.splice(path, stamp.start, stamp.end, now)
    else:
        _add(draft, path, format.UPDATED, f"{now}\n")


def _sizes(draft: Draft, root: Root) -> list[str]:
    paths = (format.path_of(root.path, tier) for tier in format.BYTES)
    return [remark for path in paths for remark in _size_warnings(path, draft.size(path))]


def _size_warnings(path: Path, size: int) -> list[str]:
    limit = format.BYTES[format.tier_of(path)]
    how = "over" if size > limit else "near"
    advice = "`memory-hygiene run` proposes what to trim"
    return [f"Warning: {path.name} is {size:,} bytes, {how} its limit of {limit:,}; {advice}."] * (size > _NEAR * limit)
