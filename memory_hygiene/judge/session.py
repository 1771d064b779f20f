"""`--judge`: puts the questions to a provider, batch by batch, and keeps each batch's answers at once."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Results
from memory_hygiene.core.settings import Settings
from memory_hygiene.judge import answering, prompts, providers
from memory_hygiene.judge.client import NoAnswer
from memory_hygiene.judge.endpoint import family_warning
from memory_hygiene.judge.guide import SCHEMA
from memory_hygiene.judge.headless import HeadlessAgent
from memory_hygiene.judge.prompts import Batch
from memory_hygiene.judge.questions import Question, ranked
from memory_hygiene.judge.scratch import scratch_copy
from memory_hygiene.reports.summary import plural, tally

_FAILURES = 3  # in a row
_CAUSES = 5  # of refusals, in the report


class Session:
    """One run's dealings with a provider. It outlives a task's retries, so that they share one budget."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._failures = settings, 0
        self._provider: providers.Provider | None = None
        self._verdicts: list[str] = []
        self._refused: list[str] = []
        self._done: set[str] = set()  # asked, whatever came of it
        self.may_retry = False

    def ask(self, questions: Sequence[Question]) -> Results:
        """Never raises. What is left out is told, with the cause."""
        self.may_retry = False
        if not (due := [each for each in questions if each.is_open and each.is_due and each.key not in self._done]):
            return self._account(Counter())
        try:
            self._provider = provider = self._provider or providers.of(self._settings)
        except HygieneError as error:
            return Results(skipped=(f"The judge was not asked: {error}",))
        manner = prompts.SEARCHING if isinstance(provider, HeadlessAgent) else prompts.SHOWN
        left, stopped = Counter[str](), ""
        if manner is prompts.SEARCHING:
            left["git tracks no file of their project, so none may be shown"] = sum(map(_is_without_git, due))
            due = [each for each in due if not _is_without_git(each)]
        # What a model keeps failing at must not use up every run's budget.
        pages = sorted(ranked(due), key=_attempts)[: self._settings.judge_budget * manner.questions]
        left[f"the budget is spent (judge-budget is {self._settings.judge_budget})"] = len(due) - sum(map(len, pages))
        with ExitStack() as stack:
            copies = _Copies(stack)
            for batch in prompts.batches(pages, manner):
                cause, is_final = (stopped, True) if stopped else self._settle(batch, provider, manner, copies)
                left[cause] += sum(map(len, batch)) if cause else 0
                stopped = cause if is_final else ""
        return self._account(+left)

    def _settle(
        self, batch: Batch, provider: providers.Provider, manner: prompts.Manner, copies: "_Copies"
    ) -> tuple[str, bool]:
        """Why it failed, if it did, and whether that ends the asking."""
        questions, calls = [each for page in batch for each in page], provider.calls
        asked = (manner.instructions, prompts.message(batch, manner), SCHEMA)
        try:
            if isinstance(provider, HeadlessAgent):
                reply = provider.ask(*asked, copies.of(questions[0]))
            else:
                reply = provider.ask(*asked)
            if not isinstance(reply, dict) or not isinstance(reply.get("answers"), list):
                raise NoAnswer("its answer was not the JSON that was asked for")
            checked = answering.check(reply["answers"], questions)
            answering.keep(checked.accepted, self._settings)
        except HygieneError as error:
            self._failures += 1
            self.may_retry = provider.calls < self._settings.judge_budget
            return str(error), not isinstance(error, NoAnswer) or self._failures >= _FAILURES
        finally:
            for page in batch if provider.calls > calls else ():
                _note_attempt(page)
        self._failures = 0
        self._done.update(each.key for each in questions)
        self._verdicts += [answer.verdict for _, answer in checked.accepted]
        self._refused += [cause for _, cause in checked.refused]
        return "", False

    def _account(self, left: Counter[str]) -> Results:
        if not self._provider:
            return Results()
        settings, refused = self._settings, Counter(self._refused)
        skipped = [f"The judge left out {plural(count, 'question')}, as {cause}" for cause, count in left.items()]
        shown = refused.most_common(None if settings.verbose else _CAUSES)
        skipped += [f"Refused {count} of the judge's answers: {cause}" for cause, count in shown]
        account = (
            f"The judge ({settings.judge_model or settings.judge_provider}) settled {len(self._verdicts)} of "
            f"{plural(len(self._done), 'question')} in {plural(self._provider.calls, 'call')}"
            f"{(self._verdicts and ': ' + tally(self._verdicts)) or ''}; {plural(refused.total(), 'answer')} refused."
        )
        return Results(skipped=tuple(skipped), remarks=tuple(filter(None, (account, family_warning(settings)))))


class _Copies:
    """Each project's scratch copy, made when it is first needed."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._made = stack, dict[Path, Path]()

    def of(self, question: Question) -> Path | None:
        repo, memory = question.own.standing.repo, question.own.standing.memory
        if repo and repo.project not in self._made:
            self._made[repo.project] = self._stack.enter_context(scratch_copy(repo, memory.known_secrets, memory.cache))
        return self._made[repo.project] if repo else None


def _is_without_git(question: Question) -> bool:
    repo = question.own.standing.repo
    return not question.other and not (repo and repo.clone.is_git)


def _attempts(page: list[Question]) -> int:
    """How often each of the page's questions has been put in vain."""
    return min(_tried(page).get(each.id, 0) for each in page)


def _tried(page: list[Question]) -> dict[str, int]:
    side = page[0].own
    return side.standing.memory.cache.get("judge-attempts-1", str(side.page.path), lasting=True) or {}


def _note_attempt(page: list[Question]) -> None:
    side, tried = page[0].own, _tried(page)
    tried |= {each.id: tried.get(each.id, 0) + 1 for each in page}
    side.standing.memory.cache.put("judge-attempts-1", str(side.page.path), "", tried, lasting=True)
