"""`questions` and `answer` as an agent's tools: within its scope, and about one page if it names one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memory_hygiene.agent.view import View, existing, locate
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.judge import sheet as sheets
from memory_hygiene.pipeline import asking
from memory_hygiene.reports.as_json import SCHEMA


def questions(name: str, limit: int, as_json: bool, roots: Sequence[Root], settings: Settings) -> str:
    with Cache() as cache:
        views = _views(roots, replace(settings, all=settings.all or bool(name)), cache)
        page = locate(views, name)[1] if name else None
        known, skipped = asking.questions_about([each.memory for each in views], _hidden(views))
        if page:
            known = [each for each in known if page.path in (each.own.page.path, each.other and each.other.page.path)]
        sheet = sheets.choose(known, limit, skipped)
        return (
            json.dumps({"schema": SCHEMA, **sheets.as_data(sheet)}, default=str) if as_json else sheets.as_text(sheet)
        )


def answer(answers: Any, roots: Sequence[Root], settings: Settings) -> asking.Answered:
    with Cache() as cache:
        views = _views(roots, settings, cache)
        return asking.answer(answers, [each.memory for each in views], _hidden(views))


def _views(roots: Sequence[Root], settings: Settings, cache: Cache) -> list[View]:
    return [View.of(root, settings, cache) for root in existing(roots)]


def _hidden(views: Sequence[View]) -> asking.Hidden:
    return {each.whole.root.path: each.hidden_lines for each in views}
