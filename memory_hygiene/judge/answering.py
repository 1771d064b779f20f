"""Checks a reader's answers, and keeps those that pass. One that is refused costs only itself."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memory_hygiene.changes import edits, locks
from memory_hygiene.core import failures
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Splice
from memory_hygiene.core.settings import Settings
from memory_hygiene.facts import run as facts
from memory_hygiene.facts.examine import examine
from memory_hygiene.judge import keys, proofs, rewrites, sendable
from memory_hygiene.judge.questions import KEY_PART, Question, Side
from memory_hygiene.pages import links
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.quoting import clip
from memory_hygiene.repo.status import is_tracked
from memory_hygiene.repo.surroundings import Surroundings
from memory_hygiene.state import answers
from memory_hygiene.state.answers import VERDICTS, Answer, Search
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import secrets
from memory_hygiene.text.unfit import refuse_unfit
from memory_hygiene.text.words import letters, terms

_MOST_EVIDENCE = 40  # of one kind, in one answer
_REASON = 400  # characters
_KEPT = 4  # answers for one statement
_FORGOTTEN = 400  # days


@dataclass
class Checked:
    accepted: list[tuple[Question, Answer]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)  # an id, or the answer's position; and the cause


def check(given: Sequence[Any], questions: Sequence[Question]) -> Checked:
    checked, seen = Checked(), set[str]()
    known = {each.key[:KEY_PART]: each for each in questions}
    for number, said in enumerate(given, 1):
        ids = _ids(said)
        if not ids:
            checked.refused.append((f"answer {number}", 'it must be an object with "id", or a list of "ids"'))
        for name in ids:
            try:
                if name in seen:
                    raise Refused("it is answered twice; only the first answer was read")
                seen.add(name)
                question = _asked(name, known)
                checked.accepted.append((question, _answer(said, name, question, len(ids))))
            except Exception as error:
                cause = str(error) if isinstance(error, HygieneError) else failures.describe(error)
                checked.refused.append((secrets.mask(name)[:40], secrets.mask(cause)))
    return checked


def _ids(said: Any) -> list[str]:
    ids = (said.get("ids") or said.get("id")) if isinstance(said, dict) else None
    ids = [ids] if isinstance(ids, str) else ids
    return ids if isinstance(ids, list) and all(isinstance(each, str) for each in ids) else []


def _asked(name: str, known: Mapping[str, Question]) -> Question:
    if not (question := known.get(name[:KEY_PART])):
        raise Refused("there is no such question: its statement has changed, or the checks have settled it")
    is_correction = not question.is_open and question.earlier and question.earlier.answer.question == name
    if not question.is_open and not is_correction:
        raise Refused("it has been answered already")
    if question.is_open and name != question.id:
        raise Refused("the question is outdated, as its code has changed since it was asked; ask for it again")
    return question


def _answer(said: Mapping[str, Any], name: str, question: Question, shared_by: int) -> Answer:
    side, memory = question.own, question.own.standing.memory
    verdict = next((each for each in VERDICTS if each == _text(said, "verdict").lower().replace("_", "-")), None)
    if not verdict:
        raise Refused(f'its "verdict" must be one of {", ".join(VERDICTS)}')
    reason = secrets.mask_known(secrets.mask(_text(said, "reason")), memory.known_secrets)
    answer = Answer(
        question.key, verdict, memory.settings.as_of, name, side.standing.marks, reason=clip(reason, _REASON)
    )
    if verdict in ("holds", "false") and not question.other:
        answer = _with_evidence(answer, said, side)
    if verdict == "false" and not question.other:
        answer = _with_rewrite(answer, said, side, shared_by)
    if not question.is_open and question.earlier:
        earlier = question.earlier.answer
        if replace(earlier, day=answer.day, project=answer.project, own="", other="", other_page=None) == answer:
            raise Refused("it has been answered already")
    return answer


def _text(said: Mapping[str, Any], key: str) -> str:
    if not isinstance(text := said.get(key) or "", str):
        raise Refused(f'its "{key}" must be text')
    return text.strip()


def _list(said: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(listed := said.get(key) or [], list) or len(listed) > _MOST_EVIDENCE:
        raise Refused(f'its "{key}" must be a list of at most {_MOST_EVIDENCE}')
    return listed


def _with_evidence(answer: Answer, said: Mapping[str, Any], side: Side) -> Answer:
    quotes = tuple(proofs.quote(each, side.standing) for each in _list(said, "quotes"))
    searches = [proofs.absent(each, side.standing) for each in _list(said, "absent")]
    searches += [proofs.exists(each, side.standing) for each in _list(said, "exists")]
    if not quotes and not searches:
        raise Refused(f'"{answer.verdict}" needs evidence: "quotes" from the code, or "absent" or "exists"')
    if not quotes and not any(_bears_on(each, side, answer) for each in searches):
        raise Refused('"exists" and "absent" alone must be about something that the statement names; add a quotation')
    return replace(answer, quotes=quotes, searches=tuple(searches))


def _bears_on(search: Search, side: Side, answer: Answer) -> bool:
    """Any made-up word is absent, and a page is no proof of itself. But a file that turns up may refute anything."""
    repo, statements = side.standing.repo, Statements(side.page)
    if not search.text and repo and (repo.is_memory(search.path) or sendable.is_notes(search.path)):
        return search.path.rpartition("/")[2].lower() in side.text.lower()
    words = " ".join([side.text, *keys.context(statements, statements.at(side.keyed.start))])
    if search.text:
        return not {each for each in terms(search.text) if len(each) > 1}.isdisjoint(terms(words))
    names = (letters(each.partition(".")[0] or each) for each in search.path.split("/")[-3:])
    return (answer.verdict == "false" and search.found > 0) or any(
        len(name) > 1 and name in letters(words) for name in names
    )


def _with_rewrite(answer: Answer, said: Mapping[str, Any], side: Side, shared_by: int) -> Answer:
    wrong, rewrite, remove = _text(said, "wrong"), _text(said, "rewrite"), said.get("remove") is True
    rewrite = rewrites.fitted(side.page, side.keyed, rewrite)
    if rewrite and (shared_by > 1 or remove):
        raise Refused('a "rewrite" is for one statement, which stays')
    if rewrite.split() == side.text.split():
        raise Refused("its rewrite changes nothing")
    is_there = wrong and rewrites.words_pattern(wrong).search(side.text)
    answer = replace(answer, wrong=wrong if is_there else "", rewrite=rewrite, remove=remove)
    if edit := rewrites.splice(side.page, side.keyed, answer):
        if damage := rewrites.damage(side.page, side.keyed, edit):
            raise Refused(f"its rewrite would {damage}")
        refuse_unfit(rewrite.replace(secrets.MASK, " "), side.standing.memory.known_secrets)
        if rewrite and side.page is side.standing.memory.index and _targets(side.text) - _targets(rewrite):
            raise Refused("its rewrite would drop a link from the index")
        if secrets.MASK in edit.text:
            raise Refused("its rewrite would write the mask of a secret into the page")
        for objection in _refutations(side, edit) if rewrite else ():
            raise Refused(f"our own checks refute its rewrite: {objection}")
    return answer


def _targets(text: str) -> set[str]:
    return {link.target for link in links.find(pages.parse(Path("line.md"), text.encode(errors="replace")))}


def _refutations(side: Side, edit: Splice) -> Iterator[str]:
    page, memory, repo = side.page, side.standing.memory, side.standing.repo
    after = pages.parse(page.path, edits.spliced(page.text, [edit]).encode(), mtime=page.mtime)
    if after.problem or after.front_problem != page.front_problem:
        yield after.problem or after.front_problem
    record = memory.cache.shared(("records", memory.root.path), lambda: facts.records_of(memory, repo)[0])[page.path]
    end = side.keyed.end + len(edit.text) - (edit.end - edit.start)
    for finding in examine(after, record, Surroundings(repo, memory.settings.as_of)).findings:
        offsets = finding.offsets or [after.text.find(finding.subject, side.keyed.start)]
        if finding.severity == "error" and any(side.keyed.start <= at < end for at in offsets):
            yield finding.message


def keep(accepted: Sequence[tuple[Question, Answer]], settings: Settings) -> None:
    new = defaultdict[str, list[Answer]](list)
    for question, answer in accepted:
        for one, other in _sides(question):
            if other:
                theirs = f"{other.standing.topic(other.page)} {other.keyed.key}"
                answer = replace(answer, own=one.keyed.key, other=theirs, other_page=other.page.path)
            new[one.standing.topic(one.page)].append(answer)
    if not new:
        return
    with ExitStack() as stack:
        locks.lock_state(stack, settings.state_dir)
        if is_tracked(folder := settings.state_dir / answers.FOLDER):
            raise HygieneError(f"git tracks {folder}, which is about to hold private text; run `git rm --cached` on it")
        for topic, own in new.items():
            answers.save(settings.state_dir, topic, _merged(own, answers.load(settings.state_dir, topic), settings))


def _sides(question: Question) -> list[tuple[Side, Side | None]]:
    own, other = question.own, question.other
    return [(own, other), (other, own)] if other else [(own, None)]


def _merged(new: list[Answer], old: Sequence[Answer], settings: Settings) -> tuple[Answer, ...]:
    """An earlier answer with evidence stays behind the new one, since it may stand on another branch."""
    latest = {each.key: each for each in new}
    by_key = defaultdict[str, list[Answer]](list)
    for each in new:
        by_key[each.key].append(each)
    for each in old:
        newer = latest.get(each.key)
        is_alike = newer and (newer.question == each.question or not (each.quotes or each.searches))
        is_replaced = newer and is_alike and not set(newer.project).isdisjoint(each.project)
        if not is_replaced and (settings.as_of - each.day).days < _FORGOTTEN:
            by_key[each.key].append(each)
    return tuple(each for own in by_key.values() for each in own[:_KEPT])
