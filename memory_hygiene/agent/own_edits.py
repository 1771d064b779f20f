"""What the agent's own edits made false. It is told when it is about to finish, once."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.agent import conversation_start, known_false, notices, touched, turns, uncommitted_work, wording
from memory_hygiene.agent.known_false import DEAD_IMPORT, key_of, page_key
from memory_hygiene.agent.turns import Turn
from memory_hygiene.agent.uncommitted_work import Lost
from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import PROTECTED_TYPES, Finding, Results, Root
from memory_hygiene.crosspage import stored_secrets
from memory_hygiene.layouts import checks
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import conclude, refutes
from memory_hygiene.repo import checkouts, repository
from memory_hygiene.repo.own_work import OwnWork, changed_at
from memory_hygiene.repo.repository import Repository
from memory_hygiene.reports.summary import plural

_PAGES, _LINES = 8, 5


class Falsified(NamedTuple):
    page: Path
    findings: list[Finding]
    advice: str
    is_deferred: bool


def at_stop(cwd: str, conversation: str, again: bool) -> Iterator[str]:
    """`again`: a hook has kept the agent going already. What is new then waits for the next stop, so none loops."""
    with Cache() as cache:
        check, found, own = _TurnCheck(conversation), dict[tuple[Path, bool], Falsified](), list[Root]()
        folders = dict.fromkeys((*check.turn.ran, *map(os.path.dirname, check.turn.edited)))
        for checkout in dict.fromkeys((cwd, *(checkouts.worked_in(cwd, each) for each in folders))):
            settings = notices.settings_in(checkout)
            roots = [root for root in roots_for((), settings) if root.state == "EXISTS"]
            is_small, own = sum(len(root.pages) for root in roots) <= notices.FEW, own + roots
            for root in roots:
                for each in check.falsified(View.of(root, settings, cache), is_small):
                    found.setdefault((each.page, each.is_deferred), each)
        if found and again:
            return
        yield _told([*found.values()])
        turns.note(conversation, "mended", *(check.looked_for - check.false))
        for each in sorted(found.values(), key=lambda each: not each.is_deferred):
            turns.note(conversation, "deferred" if each.is_deferred else "told", *map(key_of, each.findings))
        conversation_start.begin_turn(cwd, conversation)
        uncommitted_work.keep(conversation, own, settings, cache)


class _TurnCheck:
    """One look at what a turn did."""

    def __init__(self, conversation: str) -> None:
        self.conversation, self.turn = conversation, Turn(conversation)
        self.looked_for, self.false = set[str](), set[str]()  # keys; what was told and is not false again was mended
        self._by_others = self.turn.left_by_others()

    def has_touched(self, file: str) -> bool:
        turn = self.turn
        if file in turn.edited or not (turn.ran and turn.began):
            return file in turn.edited
        at = changed_at(file)
        return at > turn.began and not any(at in pause for pause in turn.pauses) and not self.is_foreign(file)

    def is_foreign(self, file: str) -> bool:
        if not self.turn.ran:  # without a command, it has made no commit
            return True
        with suppress(OSError):
            return file in self._by_others and os.lstat(file).st_mtime_ns == self._by_others[file]
        return False

    def falsified(self, view: View, is_small: bool) -> Iterator[Falsified]:
        turn, root, cache = self.turn, view.whole.root, view.whole.cache
        if not (repo := repository.of(root, view.whole.settings, cache)):
            return
        work, lost, words = cache.shared(("own work", repo.clone.whole), lambda: self._work(repo, cache))
        pages = view.memory.texts
        written = {each.path for each in pages if self.has_touched(str(each.path)) and not _is_correction(view, each)}
        resting = touched.pages(pages, words, repo)
        heard_of = {known_false.page_of(key) for key in turn.told | turn.deferred}
        chosen = {each.path for each in pages if (is_small and work.paths) or page_key(each.path) in heard_of}
        if not (chosen := chosen | resting | written):
            return
        memory = replace(view.memory, only=frozenset(chosen))
        false = _false_in(memory, repo, work, lost, written)
        checked = {*map(page_key, chosen)}
        self.looked_for.update(key for key in turn.told if known_false.page_of(key) in checked)
        self.false.update(false)
        known = known_false.load(cache, root)
        # Only a check from before the turn shows that a statement was not false all along.
        held_before = known is not None and known.first < turn.began and not work.has_moved
        older = {*turn.told, *(key for key, since in (known.since if known else {}).items() if since < turn.began)}

        def is_own(finding: Finding) -> bool:
            if finding.commit in work.commits or finding.rule == DEAD_IMPORT:
                return True
            # A checkout also writes the pages that git tracks.
            if finding.path in written and (
                held_before or not repo.clone.is_tracked(repo.relative(finding.path) or "")
            ):
                return True
            is_uncommitted = finding.pending and bool(work.uncommitted or lost.files)
            is_near = finding.path in resting or (work.is_alone and finding.pending)
            return not finding.commit and is_near and (is_uncommitted or held_before)

        groups = defaultdict[tuple[Path, str], list[Finding]](list)
        for key, finding in false.items():
            is_new = key not in older and key not in turn.deferred and is_own(finding)
            if (is_new or key in turn.deferred) and view.shows(finding):
                branch = notices.awaited_branch(finding, root, repo)
                if is_new or refutes(finding):  # what was deferred has been merged
                    groups[finding.path, branch].append(notices.without_fix(finding) if branch else finding)
        for (path, branch), findings in groups.items():
            findings.sort(key=lambda each: each.line or 0)
            yield Falsified(path, findings, _advice(memory, memory.by_path[path], branch), bool(branch))

    def _work(self, repo: Repository, cache: Cache) -> tuple[OwnWork, Lost, touched.Words | None]:
        turn = self.turn
        work = OwnWork(repo.clone.whole, cache, turn.tips if turn.began else None, self.has_touched, self.is_foreign)
        lost = uncommitted_work.lost(self.conversation, repo.clone, work)
        return work, lost, touched.words_of(work, lost, repo)


def _false_in(memory: Memory, repo: Repository, work: OwnWork, lost: Lost, written: set[Path]) -> dict[str, Finding]:
    """By key. With them come imports of files that the work removed, and the secrets in pages that it wrote."""
    from memory_hygiene.facts import run as facts

    classify(memory)
    try:
        found = Results.join([facts.check(memory), checks.check(memory)])
    except Exception:
        from memory_hygiene.pipeline.verify import verify_local  # it is slower, and finds the page at fault

        found = verify_local(memory)
    more = [each for path in written for each in stored_secrets.of_page(memory.by_path[path])]
    more += uncommitted_work.findings(memory, repo, lost) if lost.files or lost.names else ()
    removed = {os.path.basename(path) for path in work.paths | lost.files if not repo.clone.versions.get(path)}
    false: dict[str, Finding] = {}
    for each in conclude(memory, Results.join([found, Results(tuple(more))]))[1].findings:
        is_cut_off = (
            each.rule == DEAD_IMPORT and each.subject[:1] == "@" and os.path.basename(each.subject[1:]) in removed
        )
        if notices.is_false(each) or is_cut_off or (each.rule == "secret" and each.path in written):
            false.setdefault(key_of(each), each)
    return false


def _is_correction(view: View, page: Page) -> bool:
    """It is the owner's word, which `remember` takes though the code says otherwise."""
    return view.field(page, "trigger") == "corrected"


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
