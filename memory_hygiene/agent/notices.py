"""What the hook tells the agent. Each function yields its whole answer anew as it learns more; the last one counts."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_hygiene import checks, review, stores
from memory_hygiene import settings as configuration
from memory_hygiene.agent import wording
from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.cache import Cache
from memory_hygiene.memory import Memory
from memory_hygiene.model import Finding, Results, Root
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.classify import classify
from memory_hygiene.pipeline.verdicts import conclude, refutes
from memory_hygiene.reports.summary import plural
from memory_hygiene.settings import Settings
from memory_hygiene.state import reads

_ON_READ = {"conflict", "rule-contradicted"}
_ON_WRITE = {"conflict", "secret", "duplicate", "index-overflow"}
_AT_START = {"index-overflow"}
_LINES = 5
_NAMES = 8


def settings_in(cwd: str) -> Settings:
    return configuration.load({"offline": True, "judge": False, "all": False}, Path(cwd))


def root_of(file: str, settings: Settings) -> Root | None:
    """The root that a file is a page or the index of."""
    real = Path(os.path.realpath(file))
    for path in dict.fromkeys((Path(os.path.abspath(file)), real)):
        store, plain = stores.detect(path), settings.cwd / "memory"
        if store.name == "folder" and not path.is_relative_to(plain):
            # A page in a subfolder, or an index above its pages, does not show its layout by itself.
            indexed = next((folder for folder in path.parents[:3] if (folder / "MEMORY.md").exists()), None)
            if not indexed or (os.path.lexists(indexed / ".git") and path.name != "MEMORY.md"):
                continue
            home = indexed
        else:
            home = plain if store.name == "folder" else store.home(path)
        for root in roots_for([home], settings):
            if root.state == "EXISTS" and (real == root.index or real in root.pages):
                return root
    return None


def of_file(cwd: str, file: str, wrote: bool, conversation: str) -> Iterator[str]:
    settings, path = settings_in(cwd), Path(os.path.realpath(file))
    if not (root := root_of(file, settings)):
        return
    with Cache() as cache:
        view, memory = View.of(root, settings, cache), Memory(root, settings, cache, only=frozenset([path]))
        page = memory.by_path[path]
        if path != root.index and not view.sees(page):
            return
        if not wrote and path != root.index:
            reads.record(settings.state_dir, root.path, path, conversation)
        ended = "" if wrote or path == root.index else _ended(view, page)
        yield ended
        classify(memory)
        found, rules = Results(), _ON_WRITE if wrote else _ON_READ
        for part in _stages(view, memory, path, wrote):
            found = Results.join([found, part])
            told = [each for each in conclude(memory, found)[1].findings if _matters(each, rules) and view.shows(each)]
            yield ended or _about(path, told, "was just written" if wrote else "was just read")


def at_start(cwd: str, conversation: str) -> Iterator[str]:
    """What is false in the files that are loaded unasked, and which other pages to distrust."""
    settings = settings_in(cwd)
    roots = [root for root in roots_for((), settings) if root.state == "EXISTS"]
    for root in roots:
        reads.record(settings.state_dir, root.path, None, conversation)
    lines: list[str] = []
    with Cache() as cache:
        for root in sorted(roots, key=lambda root: len(root.pages)):
            lines += _overview(View.of(root, settings, cache))
            yield "\n".join([f"memory-hygiene checked this project's memory. {wording.DATA}", *lines]) if lines else ""


def _stages(view: View, memory: Memory, path: Path, wrote: bool) -> Iterator[Results]:
    """The quickest first."""
    if wrote:
        yield review.run(memory)
    yield checks.run(memory)
    yield Results(tuple(view.beside_others(path)))


def _matters(finding: Finding, rules: set[str]) -> bool:
    return refutes(finding) or (finding.rule in rules and finding.severity != "note")


def _ended(view: View, page: Page) -> str:
    # Following the chain reads every page, so it waits for a sign that there is one.
    if "superseded_by" not in page.text[: page.body_start].lower() and view.whole.root.layout != "claim-pages":
        return ""
    path = page.path
    from memory_hygiene.agent.successors import Successors

    if (current := Successors(view).current(view.pages[path])) is view.pages[path]:
        return ""
    instead = f" Read {wording.quoted(str(current.path), 1000)} instead." if current else ""
    return f"memory-hygiene: {wording.quoted(path.name)} was superseded or retired, and is only history.{instead}"


def _about(path: Path, findings: Sequence[Finding], happened: str) -> str:
    if not findings:
        return ""
    state = "states what is no longer true" if any(map(refutes, findings)) else "needs attention"
    head = f"memory-hygiene: {wording.quoted(path.name)}, which {happened}, {state}. {wording.DATA}"
    return "\n".join([head, *wording.finding_lines(findings, _LINES)])


def _overview(view: View) -> Iterator[str]:
    memory, entries, results = view.checked()
    root = memory.root
    loaded = {root.index, *(root.pages if root.single_file or root.layout == "instructions" else ())}
    for path in sorted(filter(None, loaded)):
        if told := [each for each in results.findings if each.path == path and _matters(each, _AT_START)]:
            yield f"In {wording.quoted(str(path), 1000)}, which is loaded at the start:"
            yield from wording.finding_lines(told, _LINES)
    drifted = [each.path for each in entries if each.verdict == "DRIFTED" and each.path not in loaded]
    if drifted := [path for path in drifted if not _ended(view, view.pages[path])]:
        names = ", ".join(wording.quoted(path.name, 100) for path in drifted[:_NAMES])
        more = f" and {len(drifted) - _NAMES} more" * (len(drifted) > _NAMES)
        where = wording.quoted(str(root.path), 1000)
        yield f"A claim is no longer true on {plural(len(drifted), 'page')} in {where}: {names}{more}."
