"""Checks a whole root ahead of the agent, and keeps what the hook will say of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene.agent import known_false, notices, prepared, wording
from memory_hygiene.agent.view import View
from memory_hygiene.core import places
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import Entry, Finding, Results
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import claude_settings, projects
from memory_hygiene.layouts.startup import Start
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import conclude
from memory_hygiene.repo import repository
from memory_hygiene.repo.own_work import last_change
from memory_hygiene.repo.repository import Repository
from memory_hygiene.reports.summary import plural
from memory_hygiene.state import dismissals
from memory_hygiene.state.answers import FOLDER as ANSWERS

_AT_START = {"index-overflow"}
_LINES = 10
_NAMES = 8


def prepare(view: View, cwd: str) -> str:
    """Checks a whole root, and keeps the answer to a read of each of its files. Returns that for the start."""
    root, settings = view.whole.root, view.whole.settings
    near = {settings.cwd, places.checkout_or_folder(settings.cwd), places.config_dir()}
    files = [str(folder / name) for folder in near for name in (configuration.FILE, "pyproject.toml")]
    files += map(
        str,
        (*claude_settings.files(settings.cwd), settings.state_dir / ANSWERS, settings.state_dir / dismissals.FOLDER),
    )
    files += map(str, {*_start(view).instructions, places.claude_dir() / "CLAUDE.md"} - {*root.pages})  # for conflicts
    files += [*prepared.with_folders(root.path, map(str, view.whole.layout.files(root))), str(root.index or root.path)]
    # The marks come first, so that a change during the checks voids the answers.
    basis = prepared.Basis.taken(str(root.path), str(settings.state_dir), str(root.project or ""), files)
    repo = repository.of(root, settings, view.whole.cache)
    cache = view.whole.cache
    code = cache.shared(("marked code", repo and repo.top), lambda: _marked_code(repo, settings))
    _, entries, results = view.checked()
    answers = _answers(view, view.memory.by_path.values(), results)
    opening = "\n".join(_overview(view, entries, results))
    answers[f"start {root.path}"] = prepared.Answer(opening, certain=all(each.certain for each in answers.values()))
    prepared.save(cache, cwd, basis, code, answers | _answers_out_of_scope(view))
    if repo:
        known_false.save(cache, root, results.findings, last_change(repo.clone, cache))
    return opening


def in_loaded_files(view: View) -> str:
    """The part of the start's answer that cannot wait for the whole root."""
    loaded = _loaded(view)
    return "\n".join(_false_in(loaded, view.checked(loaded)[2])) if loaded else ""


def _marked_code(repo: Repository | None, settings: Settings) -> tuple[list[str], str]:
    code = prepared.with_folders(repo.top, repo.clone.versions) if repo else []
    code = [file for file in code if not file.startswith(str(settings.state_dir))]  # each read is noted there
    return code, prepared.mark_of(code)


def _answers(view: View, pages: Iterable[Page], results: Results) -> dict[str, prepared.Answer]:
    root, answers = view.whole.root, {}
    found: dict[Path, list[Finding]] = defaultdict(list)
    for finding in results.findings:
        found[finding.path] += [finding] * notices.matters(finding, notices.ON_READ)
    for page in pages:
        path = page.path
        # A condition may test a file that git ignores, and which no mark covers.
        if view.whole.layout.condition(page) or view.whole.layout.labelled:
            answers[str(path)] = prepared.Answer("", certain=False)
        else:
            ended = path != root.index and notices.ended_notice(
                view if path in view.pages else replace(view, opened=path), page
            )
            answers[str(path)] = prepared.Answer(ended or notices.notice(path, found[path]), path != root.index)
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


def _start(view: View) -> Start:
    folder = projects.started_in(view.whole.settings)
    return view.whole.cache.shared(("start", folder), lambda: Start(folder))


def _loaded(view: View) -> set[Path]:
    return _start(view).loads(view.memory.root)


def _false_in(loaded: Collection[Path], results: Results) -> Iterator[str]:
    for path in sorted(loaded):
        if told := [each for each in results.findings if each.path == path and notices.matters(each, _AT_START)]:
            yield f"In {wording.quoted(str(path), 1000)}, which is loaded at the start:"
            yield from wording.finding_lines(told, _LINES)


def _overview(view: View, entries: Sequence[Entry], results: Results) -> Iterator[str]:
    root, loaded = view.memory.root, _loaded(view)
    yield from _false_in(loaded, results)
    drifted = [each.path for each in entries if each.verdict == "DRIFTED" and each.path not in loaded]
    if drifted := [path for path in drifted if not notices.ended_notice(view, view.pages[path])]:
        names = ", ".join(wording.quoted(path.name, 100) for path in drifted[:_NAMES])
        more = f" and {len(drifted) - _NAMES} more" * (len(drifted) > _NAMES)
        where = wording.quoted(str(root.folder), 1000)
        yield f"A claim is no longer true on {plural(len(drifted), 'page')} in {where}: {names}{more}."
