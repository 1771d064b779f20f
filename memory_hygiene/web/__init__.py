"""Checks against web services. Importing this module imports no HTTP client."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from memory_hygiene.core.model import Results
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.web import gather, merges
from memory_hygiene.web.question import Question

__all__ = ["Question", "ask", "ask_all", "questions"]

_GITHUB = ("pull", "issue", "repository", "release", "commit", "file")
_SERVICES = {"url": "links", "excess": "links", "model": "huggingface"} | dict.fromkeys(_GITHUB, "github")


def questions(memories: Iterable[Memory]) -> dict[str, tuple[Question, ...]]:
    """The web claims of the pages that are due, by service."""
    batches: dict[str, list[Question]] = defaultdict(list)
    for memory in memories:
        for question in gather.of(memory):
            batches[_SERVICES.get(question.claim.kind, question.claim.kind)].append(question)
    return {service: tuple(batch) for service, batch in sorted(batches.items())}


def ask(service: str, batch: tuple[Question, ...], settings: Settings) -> Results:
    """Raises ServiceDown. With `offline`, asks nothing and leaves the claims unchecked."""
    return _ask({service: batch}, settings, tolerant=False)


def ask_all(batches: Mapping[str, tuple[Question, ...]], settings: Settings) -> Results:
    """All services at once. One that is down leaves its claims unchecked, and is listed as skipped."""
    return _ask(batches, settings, tolerant=True)


def _ask(batches: Mapping[str, tuple[Question, ...]], settings: Settings, *, tolerant: bool) -> Results:
    parts: list[Results] = []
    remaining: dict[str, list[Question]] = defaultdict(list)
    for service, batch in batches.items():
        for question in batch:
            if question.merged_by:
                parts.append(merges.settle(question))
            elif question.claim.kind == "excess":
                parts.append(question.unchecked(question.claim.doubt, listed=True))
            elif question.claim.target[:1] in ("", "#"):
                parts.append(question.unchecked("the project has no GitHub remote"))
            elif settings.offline:
                parts += (question.unchecked("offline"), Results(skipped=("web checks: offline",)))
            else:
                remaining[service].append(question)
    if remaining:
        from memory_hygiene.web import services

        for results, outage in services.run(remaining, settings):
            if outage and not tolerant:
                raise outage
            parts += (results, Results(skipped=(str(outage),) if outage else ()))
    return Results.join(parts)
