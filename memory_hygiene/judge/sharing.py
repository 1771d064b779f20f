"""Chooses the answers that a team may see: those about committed words, with committed evidence."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge import keys, shared
from memory_hygiene.judge.standing import Standing
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.state.answers import Answer
from memory_hygiene.text.words import letters


def share(project: Path, memories: Sequence[Memory]) -> int:
    """Rewrites these pages' part of the project's file, and returns how many answers it now holds."""
    theirs = shared.load(project)
    if theirs.problem:
        raise HygieneError(f"{theirs.problem}; repair it first, so that nothing in it is lost")
    chosen, covered = list[tuple[str, Answer]](), set[str]()
    for standing in (Standing(each) for each in memories if each.root.project == project):
        for page in standing.memory.texts:
            if committed := _committed(page, standing):
                covered.add(topic := standing.topic(page))
                chosen += [(topic, each) for each in _shareable(page, committed, standing)]
    today = memories[0].settings.as_of
    others = ((topic, each) for topic, own in theirs.topics.items() if topic not in covered for each in own)
    return shared.save(project, [*chosen, *(pair for pair in others if not pair[1].is_expired(today))])


def _committed(page: Page, standing: Standing) -> Page | None:
    repo = standing.repo
    name = repo.relative(page.path) if repo and repo.has_commits else None
    data = repo.at(repo.clone.head).read(name) if repo and name else None
    return pages.parse(page.path, data, known=standing.memory.known_secrets) if data else None


def _shareable(page: Page, committed: Page, standing: Standing) -> Iterator[Answer]:
    assert standing.repo
    public, words, topic = keys.of(committed, standing.topic(committed)), letters(committed.text), standing.topic(page)
    head = standing.repo.clone.head
    own = (found.answer for found in standing.of(page).values() if found.is_own and found.answer.verdict != "unknown")
    seen = set[str]()
    for answer in (*own, *standing.shared.topics.get(topic, ())):
        # What a model searched for in vain is in no code, so it may have come from a private page.
        absent = (part for each in answer.searches for part in (each.text, *_beyond(each.path, standing)))
        is_public = answer.key in public and all(letters(each) in words for each in absent)
        if is_public and answer.key not in seen and not standing.lapse(answer, head):
            seen.add(answer.key)
            yield answer


def _beyond(path: str, standing: Standing) -> list[str]:
    """The parts of a path that the last commit does not have."""
    assert standing.repo
    paths, parts = standing.repo.at(standing.repo.clone.head).paths_with_memory, path.split("/")
    return [part for at, part in enumerate(parts, 1) if not paths.matching("/".join(parts[:at]), 1)]
