"""All checks, read-only, without Prefect or Great Expectations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from memory_hygiene import web
from memory_hygiene.changes import journal
from memory_hygiene.core.model import Report, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import opened
from memory_hygiene.layouts.roots import completed, list_roots
from memory_hygiene.pipeline import ahead
from memory_hygiene.pipeline.report import assemble
from memory_hygiene.pipeline.verdicts import conclude, shares_of
from memory_hygiene.pipeline.verify import verify_answers, verify_local, verify_together
from memory_hygiene.reports.summary import plural


def scan(paths: Iterable[Path | str], settings: Settings, progress: Callable[[str], None] = lambda _: None) -> Report:
    return scan_roots(list_roots(paths, settings), settings, progress)


def scan_roots(listed: Sequence[Root], settings: Settings, progress: Callable[[str], None] = lambda _: None) -> Report:
    ahead.fill_cache(listed, settings)
    roots = completed(listed, settings)
    with opened(roots, settings) as memories:
        parts = [Results(skipped=journal.interrupted(settings.state_dir))]
        for number, memory in enumerate(memories, 1):
            progress(
                f"Checking {number} of {len(memories)}: {plural(len(memory.root.pages), 'page')} in {memory.root.path}"
            )
            classify(memory)
            parts.append(verify_local(memory))
        parts.append(verify_together(memories))
        progress("Checking links")
        parts.append(web.ask_all(web.questions(memories), settings))
        results = Results.join(parts)
        if settings.judge:
            from memory_hygiene.judge.session import Session
            from memory_hygiene.pipeline.asking import judged

            progress("Asking the judge")
            results = Results.join([results, judged(Session(settings), memories, results)])
        results = Results.join([results, *map(verify_answers, memories)])
        shares = zip(memories, shares_of(memories, results), strict=True)
        return assemble(roots, [(memory, *conclude(memory, share)) for memory, share in shares], results, settings)
