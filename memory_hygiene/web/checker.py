"""What every service's checker has in common."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from packaging.version import InvalidVersion, Version

from memory_hygiene.core import failures
from memory_hygiene.core.errors import HygieneError, ServiceDown
from memory_hygiene.core.model import Results, Splice
from memory_hygiene.text import secrets
from memory_hygiene.web.api import Api
from memory_hygiene.web.client import WebClient
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered
from memory_hygiene.web.wayback import Wayback


class Checker(ABC):
    services: tuple[str, ...] = ()  # the APIs that it cannot do without, its main one first

    def __init__(self, client: WebClient, wayback: Wayback) -> None:
        self.client, self.wayback = client, wayback
        self.apis = [Api(client, name) for name in self.services]

    @property
    def api(self) -> Api:
        return self.apis[0]

    @abstractmethod
    async def check(self, question: Question) -> Results:
        """Raises Unanswered when the fact cannot be checked."""

    async def prepare(self, batch: Sequence[Question]) -> Sequence[Question]:
        """Asks what can be asked in bulk. Returns the questions in the order in which to ask them."""
        return batch

    async def run(self, batch: Sequence[Question]) -> tuple[Results, ServiceDown | None]:
        ordered = await self.prepare(batch)
        answers = dict(zip(ordered, await asyncio.gather(*map(self._settle, ordered)), strict=True))
        notices = Results(skipped=tuple(notice for api in self.apis for notice in api.notices))
        outage = next(filter(None, (api.outage() for api in self.apis)), None)
        return Results.join([*(answers[question] for question in batch), notices]), outage

    async def dead(self, question: Question, what: str, evidence: str, doubt: str = "") -> Results:
        """A `link-dead` finding, with an archived copy as its repair where there is one."""
        subject = question.claim.subject
        copy = await self.wayback.copy_of(subject) if question.is_link else None
        evidence += f"; an archived copy is at {copy}" if copy else ""
        edit = question.rewrite(copy) if copy else None
        return question.finding("link-dead", f"{subject} {what}", evidence, edit=edit, doubt=doubt)

    async def _settle(self, question: Question) -> Results:
        try:
            return _masked(await self.check(question))
        except Unanswered as error:
            return _masked(question.unchecked(str(error)))
        except HygieneError:
            raise
        except Exception as error:
            return question.unchecked(failures.describe(error), listed=True)


def latest(question: Question, name: str, newest: str, proof: str) -> Results:
    """Checks "the latest is N". A page that says 2.1 is right while the newest is 2.1.x."""
    stated = question.claim.stated.removeprefix("latest ")
    number = re.sub(r"^[vV](?=\d)", "", newest)
    if number == stated or number.startswith(f"{stated}."):
        return question.holds(f"the latest {name} is {newest}: {proof}")
    try:
        said, real = Version(stated), Version(number)
    except InvalidVersion as error:
        raise Unanswered(f"the latest {name} is {newest}, which cannot be compared with {stated}") from error
    if said == real:
        return question.holds(f"the latest {name} is {newest}: {proof}")
    if said > real:
        raise Unanswered(f"the page names {stated}, which is ahead of the latest {name}, {newest}")
    message = f"the latest {name} is {newest}, not {stated}"
    return question.finding("status-changed", message, f"{proof} gives {newest}", edit=question.restate(number))


def renamed(question: Question, old: str, new: str, proof: str) -> Results:
    """A `link-moved` finding, or nothing where the name is the same."""
    if old.lower() == new.lower():
        return Results()
    subject, count = re.subn(rf"(?i)(?<![\w.-]){re.escape(old)}", lambda _: new, question.claim.subject, count=1)
    edit = question.rewrite(subject) if count else None
    return question.finding("link-moved", f"{old} is now {new}", f"{proof} answers as {new}", edit=edit)


def _masked(results: Results) -> Results:
    """What a server said is put on one line and masked, and is never written to a page if it holds a secret."""

    def plain(text: str) -> str:
        return " ".join(secrets.mask(text).split())

    findings = []
    for each in results.findings:
        edits = each.repair.edits if each.repair else ()
        clean = not any(isinstance(edit, Splice) and secrets.MASK in secrets.mask(edit.text) for edit in edits)
        shown = replace(each, message=plain(each.message), evidence=plain(each.evidence), fix=plain(each.fix))
        findings.append(shown if clean else replace(shown, fix="", repair=None))
    outcomes = tuple(replace(each, detail=plain(each.detail)) for each in results.outcomes)
    return Results(tuple(findings), outcomes, tuple(map(plain, results.skipped)))
