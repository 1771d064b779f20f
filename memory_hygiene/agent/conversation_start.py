"""The start of a conversation, and of each turn. No hook fires for a file that is loaded, or is read with `cat`."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from memory_hygiene.agent import background, known_false, notices, prepared, preparing, turns, uncommitted_work, wording
from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.instructions import own_files
from memory_hygiene.repo import repository
from memory_hygiene.repo.git import branch_tips
from memory_hygiene.repo.own_work import last_change
from memory_hygiene.state import reads


def roots(settings: Settings) -> list[Root]:
    """The project's, and the user's own instructions. The smallest come first."""
    found = [*roots_for((), settings), *(roots_for(own, settings) if (own := own_files()) else ())]
    existing = {root.path: root for root in reversed(found) if root.state == "EXISTS"}
    return sorted(existing.values(), key=lambda root: (len(root.pages), root.path))


def begin_turn(cwd: str, conversation: str) -> None:
    now, tips = time.time_ns(), re.findall(r"[0-9a-f]{40,}", branch_tips(Path(cwd)).decode())
    turns.note(conversation, "began", now, *tips)


def at_start(cwd: str, conversation: str, goes_on: bool) -> Iterator[str]:
    """What is false in the files that are loaded unasked, and which other pages to distrust."""
    turns.forget_old()
    if not goes_on:
        begin_turn(cwd, conversation)
    turns.note(conversation, "owed", True)
    settings = notices.settings_in(cwd)
    for root in (found := roots(settings)):
        reads.record(settings.state_dir, root.path, None, conversation)
    with Cache() as cache:
        for texts in _checked(found, cwd, settings, cache):
            yield _opening(paragraphs := _paragraphs(texts))
            turns.note(conversation, "told", *map(known_false.digest, paragraphs))
        turns.note(conversation, "owed", False)
        if not goes_on:
            uncommitted_work.keep(conversation, found, settings, cache)
        _catch_up(found, cwd, settings, cache)


def at_prompt(cwd: str, conversation: str) -> Iterator[str]:
    """What the start had no time for. The model has not been asked yet, so it is not too late."""
    turn, settings = turns.Turn(conversation), notices.settings_in(cwd)
    if turn.has_acted:  # the last turn was interrupted, and its edits are still to be looked at
        turns.note_pause(conversation)
    else:
        begin_turn(cwd, conversation)
    found = roots(settings)
    with Cache() as cache:
        if not turn.has_acted:
            uncommitted_work.keep(conversation, found, settings, cache)
        if turn.is_owed:
            turns.note(conversation, "owed", False)  # a prompt is held up once at most
            for texts in _checked(found, cwd, settings, cache):
                yield _opening([each for each in _paragraphs(texts) if known_false.digest(each) not in turn.told])
        _catch_up(found, cwd, settings, cache)


def _checked(found: Sequence[Root], cwd: str, settings: Settings, cache: Cache) -> Iterator[Iterable[str]]:
    """The roots' answers, anew after each step: those that are prepared, then the loaded files, then the rest."""
    known = {root: answer[0] for root in found if (answer := prepared.look_up(cache, cwd, f"start {root.path}"))}
    texts = {root: known[root].text if root in known else "" for root in found}
    yield texts.values()
    views = {root: View.of(root, settings, cache) for root in found if root not in known or not known[root].certain}
    large = {root: view for root, view in views.items() if len(root.pages) > notices.FEW}
    for root, view in views.items():
        if root not in large:
            texts[root] = preparing.prepare(view, cwd)
        elif root not in known:
            texts[root] = preparing.in_loaded_files(view)
        yield texts.values()
    for root, view in large.items():
        texts[root] = preparing.prepare(view, cwd)
        yield texts.values()


def _catch_up(found: Sequence[Root], cwd: str, settings: Settings, cache: Cache) -> None:
    """What someone changed since the last whole check must not be taken for the agent's work."""
    seen = ((repository.of(root, settings, cache), known_false.load(cache, root)) for root in found)
    if any(repo and (not known or known.latest != last_change(repo.clone, cache)) for repo, known in seen):
        background.start_warming(cwd)


def _paragraphs(texts: Iterable[str]) -> list[str]:
    """Each is about one file or folder. Loaded files come first, in case the end is cut off."""
    found = (each for text in texts if text for each in re.split(r"\n(?!- )", text))
    return sorted(found, key=lambda each: "\n" not in each)


def _opening(paragraphs: Sequence[str]) -> str:
    return "\n".join([f"memory-hygiene checked this project's memory. {wording.DATA}", *paragraphs] * bool(paragraphs))
