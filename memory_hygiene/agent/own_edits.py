"""What the agent's own edits made false. It is told when it is about to finish, once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.agent import known_false, notices, opening, touched, turns, wording
from memory_hygiene.agent.turns import Turn
from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import PROTECTED_TYPES, Finding, Results
from memory_hygiene.layouts import checks
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import conclude
from memory_hygiene.repo import checkouts, repository
from memory_hygiene.repo.own_work import OwnWork, changed_at
from memory_hygiene.reports.summary import plural

_PAGES, _LINES = 8, 5


class Falsified(NamedTuple):
    page: Path
    findings: list[Finding]
    advice: str


def at_stop(cwd: str, conversation: str, again: bool) -> Iterator[str]:
    """`again`: a hook has kept the agent going already. What is new then waits for the next stop, so none loops."""
    turn, found, mended = Turn(conversation), dict[Path, Falsified](), set[str]()
    folders = (*turn.ran, *map(os.path.dirname, turn.edited))
    with Cache() as cache:
        for checkout in dict.fromkeys((cwd, *(checkouts.at_hand(cwd, each) for each in dict.fromkeys(folders)))):
            settings = notices.settings_in(checkout)
            views = [View.of(root, settings, cache) for root in roots_for((), settings) if root.state == "EXISTS"]
            is_small = sum(len(view.whole.root.pages) for view in views) <= notices.FEW
            for view in views:
                for each in _falsified(view, turn, is_small, mended):
                    found.setdefault(each.page, each)
    if found and again:
        return
    yield _told([*found.values()])
    keys = (known_false.key_of(finding) for each in found.values() for finding in each.findings)
    turns.note(conversation, "mended", *mended)
    turns.note(conversation, "told", *keys)
    opening.begin_turn(cwd, conversation)


def _falsified(view: View, turn: Turn, is_small: bool, mended: set[str]) -> Iterator[Falsified]:
    """Adds to `mended` what the agent was told of, and is no longer false."""
    from memory_hygiene.facts import run as facts

    root, settings, cache = view.whole.root, view.whole.settings, view.whole.cache
    if not (repo := repository.of(root, settings, cache)):
        return
    edited = {Path(os.path.realpath(each)) for each in turn.edited}
    only = None if turn.ran and turn.began else frozenset(filter(None, map(repo.relative, edited)))
    work = cache.shared(("own work", repo.clone.whole), lambda: OwnWork(repo.clone, cache, turn.began, turn.tips, only))
    pages = view.memory.texts
    written = {each.path for each in pages if each.path in edited or (only is None and _is_newer(each, turn))}
    resting = touched.pages(pages, cache.shared(("edited words", work), lambda: touched.words_of(work)))
    if not (chosen := {each.path for each in pages} if is_small and work.paths else resting | written):
        return
    memory = replace(view.memory, only=frozenset(chosen))
    classify(memory)
    found = facts.check(memory)
    found = conclude(memory, Results.join([found, checks.check(memory)]))[1]
    false = {known_false.key_of(each): each for each in reversed(found.findings) if notices.is_false(each)}
    checked = tuple(map(known_false.page_key, chosen))
    mended.update(key for key in turn.told if key.startswith(checked) and key not in false)
    known = known_false.load(cache, root)
    # Only a check from before the turn shows that a statement was not false all along.
    held_before = known is not None and known.first < turn.began and not work.has_moved

    def is_own(finding: Finding) -> bool:
        if finding.commit in work.commits or (held_before and finding.path in written):
            return True
        is_uncommitted = finding.pending and bool(work.uncommitted)
        is_near = finding.path in resting or (work.is_alone and finding.pending)
        return not finding.commit and is_near and (is_uncommitted or held_before)

    older = {*turn.told, *(key for key, since in (known.since if known else {}).items() if since < turn.began)}
    own = [each for key, each in reversed(false.items()) if key not in older and view.shows(each) and is_own(each)]
    shared = repo.shared_pages(root) if own and repo.unmerged_into else set()
    for path in dict.fromkeys(each.path for each in own):
        findings = sorted((each for each in own if each.path == path), key=lambda each: each.line or 0)
        waits = path in shared and all(each.pending for each in findings)
        yield Falsified(path, findings, _advice(memory, memory.by_path[path], repo.unmerged_into * waits))


def _is_newer(page: Page, turn: Turn) -> bool:
    return changed_at(str(page.path)) > turn.began


def _advice(memory: Memory, page: Page, branch: str) -> str:
    if branch:
        until_then = "Other branches share it, so leave it as it is until then, and tell the user"
        return f"is false once this merges into {wording.quoted(branch)}. {until_then}"
    if memory.layout.type_of(page) in PROTECTED_TYPES or not memory.layout.writable:
        return "is not yours to rewrite, so tell the user"
    return "needs correcting now, if your change stays"


def _told(found: Sequence[Falsified]) -> str:
    if not found:
        return ""
    lines = [f"memory-hygiene: your changes made memory false. You are told this once. {wording.DATA}"]
    for each in found[:_PAGES]:
        lines += [
            f"{wording.quoted(str(each.page), 1000)} {each.advice}:",
            *wording.finding_lines(each.findings, _LINES),
        ]
    if more := len(found[_PAGES:]):
        lines.append(f"So did {plural(more, 'more page')}; `memory-hygiene scan --offline` lists them.")
    return "\n".join(lines)
