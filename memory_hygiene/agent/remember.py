"""Writes a note into a root, in that root's own layout."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memory_hygiene.agent import note as notes
from memory_hygiene.agent import refuted, tiers
from memory_hygiene.agent.destination import not_loaded, unwritable
from memory_hygiene.agent.draft import Draft, Receipt, transact
from memory_hygiene.agent.filing import ClaimFiling, Filing, free_path
from memory_hygiene.agent.note import Note
from memory_hygiene.agent.successors import Successors
from memory_hygiene.agent.view import View, locate
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.crosspage import at_hand, overflow
from memory_hygiene.facts import cited as citing
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.roots import relist
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import relative
from memory_hygiene.text import dates
from memory_hygiene.text.sameness import gist


def remember(root: Root, note: Note, settings: Settings) -> Receipt:
    with Cache() as cache:
        note = notes.accepted(note, secret_pages.values(root.secret_pages, cache))
    if problem := unwritable(root):
        raise Refused(f"{root.path} {problem}; nothing was written")
    layout = LAYOUTS[root.layout]
    if root.state == "ABSENT" and (project := settings.project or layout.project(root.path, settings)):
        root = replace(root, project=Path(os.path.realpath(project)))
    if note.kind == "state" and not layout.tiered:
        if not note.corrects:
            raise Refused(
                "this is working state, which is false by tomorrow, and this layout has no working.md for it; "
                "if it will last, give its class (fact, decision or summary)"
            )
        note = replace(note, kind="fact")
    remarks = [] if note.kind == "state" else refuted.remarks_on(note, root, settings)
    with Cache() as cache:

        def write(draft: Draft) -> Receipt:
            view = View.of(relist([root], settings)[0], settings, cache)
            if not layout.tiered:
                return _file((ClaimFiling if layout.labelled else Filing)(view, draft, note))
            if view.scope != view.default_scope:
                raise Refused(f"{root.path} is one agent's own, and holds no other scope; give that scope an agent")
            return tiers.file_note(draft, root, note, settings)

        receipt = transact("remember", root, settings, write)
    return replace(receipt, remarks=(*receipt.remarks, *remarks, *filter(None, [not_loaded(root, settings)])))


def _file(filing: Filing) -> Receipt:
    view, note = filing.view, filing.note
    successors = Successors(view)
    old, remarks = None, []
    if note.supersedes:
        named = locate([view], note.supersedes)[1]
        if named.path not in view.pages:
            raise Refused(f"{named.path} is the index; supersede one of its pages")
        if (old := successors.latest(named)) is not named:
            remarks.append(f"{named.path.name} had already given way to {old.path.name}.")
    else:
        for page in view.pages.values():
            if _repeats(view, note, page) and successors.current(page) is page and (done := filing.repeat(page)):
                return done
    path = free_path(view, note.text)
    filing.write(path, old)
    remarks += _retire(filing, old, path) if old else _alike(view, note, successors)
    remarks += [*_anchor(filing, path), *_overflow(filing)]
    return Receipt("written", path, tuple(remarks))


def _repeats(view: View, note: Note, page: Page) -> bool:
    """Only the same words in the same order: one changed number or "not" makes it another claim."""
    terms = {"expires": note.expires, "false_if": note.false_if}
    if page.problem or any(value and value != view.field(page, key).strip("`") for key, value in terms.items()):
        return False
    if note.readers not in (Note.readers, view.field(page, "readers")):
        return False
    end = dates.parse_or_none(view.field(page, "expires"))
    if not note.expires and end and end < view.whole.settings.as_of:
        return False
    body = page.body.strip()
    heading, _, rest = body.partition("\n") if body.startswith("# ") else ("", "", body)
    stated = (heading[2:], rest, rest.strip().partition("\n\n")[0], page.get("description"))
    wanted, longest = gist(note.text), 2 * len(note.text) + 20
    return any(len(text) <= longest and not text.endswith("…") and gist(text) == wanted for text in stated)


def _retire(filing: Filing, old: Page, path: Path) -> Iterator[str]:
    view, name = filing.view, old.path.name
    readers = view.field(old, "readers") or Note.readers
    narrower = readers not in (Note.readers, filing.note.readers) and filing.note.readers != "everyone"
    if narrower and view.owner(old) != view.scope:
        yield f"It takes the place of {name} in this scope. That page is another's, and was left as it is."
    elif old.problem or old.linked or not filing.retire(old, path):
        yield f"It supersedes {name}, which cannot be edited and so does not link back."
    else:
        filing.draft.keep_time(old.path)
        yield f"It supersedes {name}, which is kept."
        if narrower:
            yield f"The old page had the readers `{readers}`; they do not see this one."


def _alike(view: View, note: Note, successors: Successors) -> Iterator[str]:
    page = at_hand.most_like(view.whole, note.text, view.sees)
    if page and (page := successors.current(page)):
        yield f"{page.path} is on the same subject. If that page is now wrong, supersede it."


def _overflow(filing: Filing) -> Iterator[str]:
    memory = replace(filing.view.whole)
    if memory.root.index:
        memory.index = filing.draft.page(memory.root.index)
        for finding in overflow.check(memory):
            yield f"Warning: {finding.message}. `memory-hygiene run` proposes a shorter index."


def _anchor(filing: Filing, path: Path) -> Iterator[str]:
    """Records the page's anchors, and says what would retire it."""
    note, memory, page = filing.note, filing.view.whole, filing.draft.page(path)
    files = citing.files(memory, page)
    cited = [relative(file, memory.root.project or file.parent) for file in files]
    if cited:
        filing.anchor(path, cited)
    tests = [f"{note.expires} has passed"] * bool(note.expires) + [f"`{note.false_if}` holds"] * bool(note.false_if)
    tests += [f"{' or '.join(cited[:5])} changes or goes"] * bool(cited)
    named = citing.facts(memory, page, "symbol", "script")
    tests += [f"`{subject}` leaves the code" for subject in list(dict.fromkeys(each.subject for each in named))[:3]]
    if tests:
        yield f"It is in question when {', or when '.join(tests)}."
    else:
        yield "It cites no code and has no expiry or false-if condition, so only its age will question it."
