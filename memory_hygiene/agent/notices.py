"""What the hook tells the agent. Each function yields its whole answer anew as it learns more; the last one counts."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene import layouts
from memory_hygiene.agent import prepared, wording
from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.core import places
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Entry, Finding, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.crosspage import overflow, stored_secrets
from memory_hygiene.layouts import claude_settings
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import conclude, refutes
from memory_hygiene.repo import repository
from memory_hygiene.reports.summary import plural
from memory_hygiene.state import dismissals, reads
from memory_hygiene.state.answers import FOLDER as ANSWERS

FEW = 40  # pages; a root of so few is checked in time without help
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
            if ended := _ended(view, memory.by_path[path]):
                yield ended
                return
        classify(memory)
        yield _told(
            view, memory, path, facts.check(memory, with_project=False).findings, _ON_READ
        )  # this needs no history
        from memory_hygiene.pipeline.verify import verify_offline

        findings = verify_offline(memory).findings
        yield _told(view, memory, path, findings, _ON_READ)
        yield _told(view, memory, path, [*findings, *view.beside_others(path)], _ON_READ)


def on_write(root: Root, file: str, settings: Settings) -> Iterator[str]:
    path = Path(os.path.realpath(file))
    with Cache() as cache:
        view, memory = View(Memory(root, settings, cache), path), Memory(root, settings, cache, only=frozenset([path]))
        yield _told(view, memory, path, stored_secrets.of_page(memory.by_path[path]), _ON_WRITE)
        yield _told(view, memory, path, view.beside_others(path), _ON_WRITE)


def at_start(cwd: str, settings: Settings, conversation: str) -> Iterator[str]:
    """What is false in the files that are loaded unasked, and which other pages to distrust."""
    roots = [root for root in roots_for((), settings) if root.state == "EXISTS"]
    for root in roots:
        reads.record(settings.state_dir, root.path, None, conversation)
    with Cache() as cache:
        known = {root: found[0] for root in roots if (found := prepared.look_up(cache, cwd, f"start {root.path}"))}
        texts = {root: answer.text for root, answer in known.items()}
        for root in (root for root in roots if root not in known):  # first what needs no history
            if root.index:
                alone = Memory(root, settings, cache, only=frozenset([root.index]))
                texts[root] = _told(View.of(root, settings, cache), alone, root.index, overflow.check(alone), _AT_START)
        for root in sorted(roots, key=lambda root: len(root.pages)):
            yield _opening(texts.values())
            if root not in known or not known[root].certain:
                texts[root] = prepare(View.of(root, settings, cache), cwd)
    yield _opening(texts.values())


def prepare(view: View, cwd: str) -> str:
    """Checks a whole root, and keeps the answer to a read of each of its files. Returns that for the start."""
    root, settings = view.whole.root, view.whole.settings
    near = {settings.cwd, places.checkout_or_folder(settings.cwd), places.config_dir()}
    files = [str(folder / name) for folder in near for name in (configuration.FILE, "pyproject.toml")]
    files += map(
        str,
        (*claude_settings.files(settings.cwd), settings.state_dir / ANSWERS, settings.state_dir / dismissals.FOLDER),
    )
    files += [*prepared.with_folders(root.path, map(str, view.whole.layout.files(root))), str(root.index or root.path)]
    # The marks come first, so that a change during the checks voids the answers.
    basis = prepared.Basis.taken(str(root.path), str(settings.state_dir), str(root.project or ""), files)
    repo = repository.of(root, settings, view.whole.cache)
    code = prepared.with_folders(repo.top, repo.clone.versions) if repo else []
    code = [file for file in code if not file.startswith(str(settings.state_dir))]  # each read is noted there
    code_mark = prepared.mark_of(code)
    _, entries, results = view.checked()
    answers = _answers(view, view.memory.by_path.values(), results)
    opening = "\n".join(_overview(view, entries, results))
    answers[f"start {root.path}"] = prepared.Answer(opening, certain=all(each.certain for each in answers.values()))
    prepared.save(view.whole.cache, cwd, basis, (code, code_mark), answers | _answers_out_of_scope(view))
    return opening


def _answers(view: View, pages: Iterable[Page], results: Results) -> dict[str, prepared.Answer]:
    root, answers = view.whole.root, {}
    found: dict[Path, list[Finding]] = defaultdict(list)
    for finding in results.findings:
        found[finding.path] += [finding] * _matters(finding, _ON_READ)
    for page in pages:
        path = page.path
        # A condition may test a file that git ignores, and which no mark covers.
        if view.whole.layout.condition(page) or view.whole.layout.labelled:
            answers[str(path)] = prepared.Answer("", certain=False)
        else:
            ended = path != root.index and _ended(view if path in view.pages else replace(view, opened=path), page)
            answers[str(path)] = prepared.Answer(ended or _about(path, found[path]), path != root.index)
    return answers


def _answers_out_of_scope(view: View) -> dict[str, prepared.Answer]:
    """For other scopes' pages, and an index with their lines. Each is checked alone, so no answer quotes another."""
    from memory_hygiene.layouts.classify import classify
    from memory_hygiene.pipeline.verify import verify_offline

    root = view.whole.root
    paths = {*root.pages, *([root.index] if root.index and view.hidden_lines else [])} - view.pages.keys()
    if not paths:
        return {}
    memory = replace(view.whole, entries={}, only=frozenset(paths))
    classify(memory)
    findings = list(verify_offline(memory).findings)
    # Pages conflict only with pages for the same readers, which are out of scope too. The index is for all.
    if root.index and root.index in paths:
        findings += replace(view, opened=root.index).beside_others(root.index)
    return _answers(view, memory.by_path.values(), conclude(memory, Results(tuple(findings)))[1])


def _opening(texts: Iterable[str]) -> str:
    told = "\n".join(filter(None, texts))
    return told and f"memory-hygiene checked this project's memory. {wording.DATA}\n{told}"


def _told(view: View, memory: Memory, path: Path, findings: Iterable[Finding], rules: set[str]) -> str:
    kept = conclude(memory, Results(tuple(findings)))[1].findings
    return _about(path, [each for each in kept if _matters(each, rules) and view.shows(each)])


def _matters(finding: Finding, rules: set[str]) -> bool:
    unmerged = finding.pending and bool(finding.commit)  # false in the checkout that the agent works in
    return refutes(finding) or unmerged or (finding.rule in rules and finding.severity != "note")


def _ended(view: View, page: Page) -> str:
    # Following the chain reads every page, so it waits for a sign that there is one.
    if not lifecycle.successors(page) and not view.whole.layout.labelled:
        return ""
    path = page.path
    from memory_hygiene.agent.successors import Successors

    if (current := Successors(view).current(view.pages[path])) is view.pages[path]:
        return ""
    instead = f" Read {wording.quoted(str(current.path), 1000)} instead." if current else ""
    return f"memory-hygiene: {wording.quoted(path.name)} was superseded or retired, and is only history.{instead}"


def _about(path: Path, findings: Sequence[Finding]) -> str:
    if not findings:
        return ""
    state = "states what is no longer true" if any(map(refutes, findings)) else "needs attention"
    head = f"memory-hygiene: {wording.quoted(path.name)} {state}. {wording.DATA}"
    return "\n".join([head, *wording.finding_lines(findings, _LINES)])


def _overview(view: View, entries: Sequence[Entry], results: Results) -> Iterator[str]:
    root = view.memory.root
    loaded = {root.index, *(root.pages if root.single_file or view.whole.layout.kept_by_hand else ())}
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
