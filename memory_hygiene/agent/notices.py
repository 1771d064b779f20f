"""What the hook tells of a page that was read or written. Each answer is yielded anew as more is learned."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene import layouts
from memory_hygiene.agent import known_false, turns, wording
from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import AS_HISTORY, Finding, Results, Root
from memory_hygiene.core.rules import RULES
from memory_hygiene.core.settings import Settings
from memory_hygiene.crosspage import stored_secrets
from memory_hygiene.layouts import claude_settings
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import conclude, refutes
from memory_hygiene.repo import repository
from memory_hygiene.repo.repository import Repository
from memory_hygiene.state import reads

FEW = 40  # pages; a root of so few is checked in time without help
ON_READ = {"conflict", "rule-contradicted"}
_ON_WRITE = {"conflict", "secret", "duplicate", "index-overflow"}
_LINES = 5


def settings_in(cwd: str) -> Settings:
    return configuration.load({"offline": True, "judge": False, "all": False}, Path(cwd))


def root_of(file: str, settings: Settings) -> Root | None:
    """The root that a file is a page or the index of."""
    real = Path(os.path.realpath(file))
    for path in dict.fromkeys((Path(os.path.abspath(file)), real)):
        store, plain = layouts.detect(path), settings.cwd / "memory"
        if store is layouts.FALLBACK and (moved := _moved_folder(real, settings)):
            home = moved
        elif store is layouts.FALLBACK and not path.is_relative_to(plain):
            # A page in a subfolder, or an index above its pages, does not show its layout by itself.
            indexed = next((folder for folder in path.parents[:3] if (folder / "MEMORY.md").exists()), None)
            if not indexed or (os.path.lexists(indexed / ".git") and path.name != "MEMORY.md"):
                continue
            home = indexed
        else:
            home = plain if store is layouts.FALLBACK else store.home(path)
        for root in roots_for([home], settings):
            if root.state == "EXISTS" and (real == root.index or real in root.pages):
                return root
    return None


def _moved_folder(file: Path, settings: Settings) -> Path | None:
    folders = claude_settings.moved(settings.cwd)
    return next((folder for folder in folders if file.is_relative_to(os.path.realpath(folder))), None)


def on_read(root: Root, file: str, settings: Settings, conversation: str) -> Iterator[str]:
    from memory_hygiene.facts import run as facts
    from memory_hygiene.layouts.classify import classify

    path = Path(os.path.realpath(file))
    with Cache() as cache:
        view, memory = View(Memory(root, settings, cache), path), Memory(root, settings, cache, only=frozenset([path]))
        if path != root.index:
            reads.record(settings.state_dir, root.path, path, conversation)
            if ended := ended_notice(view, memory.by_path[path]):
                yield ended
                return
        classify(memory)
        yield _told(
            view, memory, path, facts.check(memory, with_project=False).findings, ON_READ
        )  # this needs no history
        from memory_hygiene.pipeline.verify import verify_offline

        findings = verify_offline(memory).findings
        yield _told(view, memory, path, findings, ON_READ)
        yield _told(view, memory, path, [*findings, *view.beside_others(path)], ON_READ)


def on_write(root: Root, file: str, settings: Settings, conversation: str) -> Iterator[str]:
    path = Path(os.path.realpath(file))
    with Cache() as cache:
        view, memory = View(Memory(root, settings, cache), path), Memory(root, settings, cache, only=frozenset([path]))
        yield _told(view, memory, path, stored_secrets.of_page(memory.by_path[path]), _ON_WRITE)
        beside = view.beside_others(path)
        yield _told(view, memory, path, beside, _ON_WRITE)
        from memory_hygiene.layouts.classify import classify
        from memory_hygiene.pipeline.verify import verify_offline

        classify(memory)
        findings = conclude(memory, Results((*verify_offline(memory).findings, *beside)))[1].findings
        false = [each for each in findings if is_false(each) or is_perhaps_history(each)]
        told = [each for each in findings if (each in false or matters(each, _ON_WRITE)) and view.shows(each)]
        repo = repository.of(root, settings, cache)
        branches = [awaited_branch(each, root, repo) if repo else "" for each in told]
        yield notice(path, [*map(once_merged, told, branches)])
        for finding, branch in zip(told, branches, strict=True):
            turns.note(conversation, "deferred" if branch else "told", known_false.key_of(finding))


def _told(view: View, memory: Memory, path: Path, findings: Iterable[Finding], rules: set[str]) -> str:
    kept = conclude(memory, Results(tuple(findings)))[1].findings
    return notice(path, [each for each in kept if matters(each, rules) and view.shows(each)])


def is_false(finding: Finding) -> bool:
    """In the checkout that the agent works in, whether or not the change behind it is committed and merged."""
    return refutes(finding) or (finding.pending and finding.severity != "note" and finding.rule != "disputed")


def awaited_branch(finding: Finding, root: Root, repo: Repository) -> str:
    """The default branch, where the page is shared by all branches and is false only on this one."""
    return (
        repo.unmerged_into if finding.pending and repo.unmerged_into and finding.path in repo.shared_pages(root) else ""
    )


def once_merged(finding: Finding, branch: str) -> Finding:
    """The checks say so themselves only of a change that is committed."""
    if not branch or finding.commit:
        return finding
    return replace(without_fix(finding), message=f"{finding.message}; it is false once this merges into {branch}")


def without_fix(finding: Finding) -> Finding:
    return replace(finding, fix="")


def is_perhaps_history(finding: Finding) -> bool:
    """A check gives a new line the benefit of the doubt. Its writer knows how it is meant."""
    is_proven = RULES[finding.rule].effect == "refutes" and bool(finding.commit)
    return is_proven and finding.severity == "warning" and AS_HISTORY in finding.evidence


def matters(finding: Finding, rules: set[str]) -> bool:
    unmerged = finding.pending and bool(finding.commit)  # false in the checkout that the agent works in
    return refutes(finding) or unmerged or (finding.rule in rules and finding.severity != "note")


def ended_notice(view: View, page: Page) -> str:
    # Following the chain reads every page, so it waits for a sign that there is one.
    if not lifecycle.successors(page) and not view.whole.layout.labelled:
        return ""
    path = page.path
    from memory_hygiene.agent.successors import Successors

    if (current := Successors(view).current(view.pages[path])) is view.pages[path]:
        return ""
    instead = f" Read {wording.quoted(str(current.path), 1000)} instead." if current else ""
    return f"memory-hygiene: {wording.quoted(path.name)} was superseded or retired, and is only history.{instead}"


def notice(path: Path, findings: Sequence[Finding]) -> str:
    if not findings:
        return ""
    state = "states what is no longer true" if any(map(refutes, findings)) else "needs attention"
    head = f"memory-hygiene: {wording.quoted(path.name)} {state}. {wording.DATA}"
    return "\n".join([head, *wording.finding_lines(findings, _LINES)])
