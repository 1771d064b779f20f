"""A provider's share of the questions: how many go into one call, and what is sent with them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_hygiene.judge import topics
from memory_hygiene.judge.excerpts import excerpt, words
from memory_hygiene.judge.guide import GUIDE
from memory_hygiene.judge.questions import Question
from memory_hygiene.judge.sheet import page_text
from memory_hygiene.pages.quoting import name_of
from memory_hygiene.text import secrets

Batch = list[list[Question]]  # by page
_SOURCES, _SOURCE_CHARS = 5, 7000
_SHAPE = 'Give the list as {"answers": […]}, and leave the fields that an answer does not need empty.'


class Manner(NamedTuple):
    instructions: str
    questions: int  # in one call
    characters: int  # of its pages


SEARCHING = Manner(f"{GUIDE}\n\nThe project is your working folder: read and search it. {_SHAPE}", 60, 60_000)
SHOWN = Manner(
    f"{GUIDE}\n\nYou see only excerpts of the project, so what they lack proves nothing: answer unknown. {_SHAPE}",
    20,
    8000,
)


def batches(pages: Sequence[list[Question]], manner: Manner) -> list[Batch]:
    """In the order of their first page. Two projects never share one."""
    made: list[Batch] = []
    for part in (part for page in pages for part in _parts(page, manner)):
        project = part[0].own.standing.repo
        last = next((each for each in reversed(made) if _project_of(each) == (project and project.project)), None)
        if last and _fits([*last, part], manner):
            last.append(part)
        else:
            made.append([part])
    return made


def _project_of(batch: Batch) -> object:
    repo = batch[0][0].own.standing.repo
    return repo and repo.project


def _parts(page: list[Question], manner: Manner) -> Iterator[list[Question]]:
    if len(page) == 1 or _fits([page], manner):
        yield page
    else:
        in_order = sorted(page, key=lambda each: each.own.keyed.start)
        yield from _parts(in_order[: len(page) // 2], manner)
        yield from _parts(in_order[len(page) // 2 :], manner)


def _fits(batch: Batch, manner: Manner) -> bool:
    return sum(map(len, batch)) <= manner.questions and sum(map(len, map(_page, batch))) <= manner.characters


def _page(questions: list[Question]) -> str:
    side = questions[0].own
    return page_text(questions, secrets.mask(name_of(side.page.path, side.standing.memory.root)), whole=3000)


def message(batch: Batch, manner: Manner) -> str:
    blocks = [*map(_page, batch), *(_sources([each for own in batch for each in own]) if manner is SHOWN else ())]
    marker = f"=== {topics.digest(blocks)[:8]}"  # it depends on every text, so none can forge it
    return "".join(f"{marker} {block.rstrip()}\n" for block in blocks) + f"{marker} END\nAnswer each question."


def _sources(questions: Sequence[Question]) -> Iterator[str]:
    standing = questions[0].own.standing
    if not (repo := standing.repo) or not (evidence := standing.evidence()):
        return
    wanted = Counter(lead.path for each in questions for lead in each.leads.files if repo.clone.is_tracked(lead.path))
    about, paths = words(" ".join(each.own.text for each in questions)), dict(wanted.most_common(_SOURCES))
    for path in paths:
        text = secrets.mask_known(evidence.text(path), standing.memory.known_secrets)
        if text and "\0" not in text:
            name = secrets.mask(path.removeprefix(f"{repo.prefix}/"))
            yield f"SOURCE {name}\n{excerpt(text, about, _SOURCE_CHARS // len(paths))}"
