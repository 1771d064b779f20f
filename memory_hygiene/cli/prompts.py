"""Asks a person about proposals, one cause at a time. Answers are only noted until the end."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal, NamedTuple

from memory_hygiene.changes import writer
from memory_hygiene.cli import editor, output, showing
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Proposal, Report, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.roots import relist
from memory_hygiene.pipeline import decisions
from memory_hygiene.pipeline.scan import scan_roots
from memory_hygiene.reports import causes, projects
from memory_hygiene.reports.summary import Names, plural
from memory_hygiene.state import plans

Answer = Literal["yes", "no", "not a problem", "history"]
_ANSWERS: dict[str, Answer] = {"y": "yes", "n": "no", "d": "not a problem", "i": "history"}
_WORDS = {"": "n", "h": "?"} | {word: word[0] for word in ("yes", "no", "all", "step", "edit", "back", "quit")}
_WORDS |= {"dismiss": "d", "other": "o", "help": "?", "history": "i"}
_HELP = """\
y  approve what is shown; it is applied at the end, behind a snapshot
n  leave it pending (Enter does the same)
s  step through them one by one, each with its whole proof
a  after s: take the rest of this cause together again
o  the other way: strike the words into the archive, or mark them as past
e  open the page at the line, in $VISUAL or $EDITOR
d  dismiss: this is not a problem
i  it is history: the line tells the past, and may stay
b  go back, and answer the last question again
q  stop asking, and apply what you have approved
d and i hold until the evidence changes, or `memory-hygiene review --reopen`."""


class _Question(NamedTuple):
    cause: int  # its number
    title: str
    roots: tuple[Root, ...]  # its project's
    ids: tuple[str, ...]  # as they were at first
    step: str = ""  # such as "2 of 8"
    answer: Answer | None = None


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def walk(proposals: Sequence[Proposal], roots: Sequence[Root], settings: Settings) -> list[str]:
    """The ids that were approved. What was dismissed is recorded."""
    return [each.id for each in Conversation(proposals, roots, settings).hold()]


def print_all(proposals: Sequence[Proposal], roots: Sequence[Root], settings: Settings) -> None:
    style, by_id = output.style(settings), {each.id: each for each in proposals}
    for question in _questions(proposals, roots, settings):
        print("\n" + style.line((question.title, "bold")))
        own = [by_id[each] for each in question.ids]
        print("\n".join(showing.lines(own, question.roots, style, ids=True)))


def _questions(proposals: Sequence[Proposal], roots: Sequence[Root], settings: Settings) -> list[_Question]:
    """Project by project. What only the owner can do comes after the repairs."""
    found = projects.of(Report(date.min, tuple(roots), proposals=tuple(proposals)), settings.cwd)
    busy, questions = [each for each in found if each.report.proposals], list[_Question]()
    for name, _, own in busy:
        loaded = projects.Loaded(own.roots)

        def order(cause: causes.Cause, loaded: projects.Loaded = loaded) -> tuple[int, bool, bool]:
            first = cause.proposals[0]
            is_loaded = any(each.path in loaded for each in cause.proposals)
            return {"investigate": 1, "confirm": 2}.get(first.action, 0), first.rule != "secret", not is_loaded

        for title, members in sorted(causes.of(own.proposals, Names(own.roots)), key=order):
            if members[0].action != "confirm":
                members.sort(key=lambda each: (each.path, each.line or 0))
            ids = tuple(each.id for each in members)
            questions.append(_Question(len(questions) + 1, f"{name}: " * (len(busy) > 1) + title, own.roots, ids))
    return questions


class Conversation:
    def __init__(self, proposals: Sequence[Proposal], roots: Sequence[Root], settings: Settings) -> None:
        self.settings, self.style = settings, output.style(settings, sys.stderr)
        self.roots = {root.path: root for root in roots}
        # An edit, or the other way, puts a new proposal in an old one's place.
        self.now = {each.id: each for each in proposals}
        self.waiting = _questions(proposals, roots, settings)
        self.causes = len(self.waiting)
        self.done: list[_Question] = []
        self.was_stopped = False

    def hold(self) -> list[Proposal]:
        """Returns what was approved, and records what was dismissed. Raises KeyboardInterrupt if all is thrown away."""
        while self.waiting and not self.was_stopped:
            try:
                self._ask()
            except KeyboardInterrupt:
                self._interrupted()
        for why in ("not a problem", "history"):
            if dismissed := self.answered(why):
                decisions.dismiss(dismissed, why, self.settings)
        if count := len(self.answered("not a problem") + self.answered("history")):
            self._say(f"Dismissed {count}. `memory-hygiene review --reopen` asks again.")
        return self.answered("yes")

    def answered(self, answer: Answer) -> list[Proposal]:
        return [each for question in self.done if question.answer == answer for each in self._members(question)]

    def _members(self, question: _Question) -> list[Proposal]:
        return [self.now[each] for each in question.ids if each in self.now]

    def _ask(self) -> None:
        """Shows the next question, and takes keys until one changes what there is to show."""
        question = self.waiting[0]
        if not (members := self._members(question)):
            self.waiting.pop(0)
            return
        place = f"[{question.cause}/{self.causes}{question.step and ', ' + question.step}] "
        self._print("", self.style.line((place + question.title, "bold")))
        self._print(*showing.lines(members, question.roots, self.style))
        keys = dict(self._keys(question, members))
        while True:
            self._print(self.style.line(("  ".join(f"[{key}]\xa0{what}" for key, what in keys.items()), "dim"), hang=0))
            key = self._read(f"{showing.question(members, Names(question.roots))} [y/N]", "q")
            if key == "?":
                self._print(_HELP)
            elif key not in (*keys, "y", "n", "a"):
                self._say("There is nothing to go back to." if key == "b" else "That is not a key here; ? gives help.")
            else:
                try:
                    self._do(key, question, members)
                    return
                except HygieneError as error:
                    self._say(str(error))

    def _keys(self, question: _Question, members: Sequence[Proposal]) -> Iterator[tuple[str, str]]:
        if len(members) > 1:
            yield "s", "step"
        elif question.step and self._rest(question):
            yield "a", "all\xa0the\xa0rest"
        if turnable := _turnable(members):
            yield "o", "strike\xa0instead" if turnable[0].way == "mark" else "mark\xa0as\xa0past\xa0instead"
        if len(members) == 1 or members[0].action == "investigate":
            yield "e", "edit"
        yield "d", "not\xa0a\xa0problem" if all(each.finding for each in members) else "dismiss"
        if all(map(causes.may_be_history, members)):
            yield "i", "history"
        if self.done:
            yield "b", "back"
        yield from (("q", "quit"), ("?", "help"))

    def _do(self, key: str, question: _Question, members: list[Proposal]) -> None:
        ids = [each for each in question.ids if each in self.now]
        if key in _ANSWERS:
            self.done.append(self.waiting.pop(0)._replace(answer=_ANSWERS[key]))
        elif key == "q":
            self.was_stopped = True
        elif key == "b":
            self.waiting.insert(0, self.done.pop()._replace(answer=None))
        elif key == "s":
            steps = ((each, f"{number} of {len(ids)}") for number, each in enumerate(ids, 1))
            self.waiting[:1] = [question._replace(ids=(each,), step=step) for each, step in steps]
        elif key == "a":
            rest = self._rest(question)
            joined = (*ids, *(each for other in rest for each in other.ids))
            self.waiting[: len(rest) + 1] = [question._replace(ids=joined, step="" if rest else question.step)]
        elif key == "o":
            turnable = _turnable(members)
            for each in (each for each in ids if self.now[each] in turnable):
                old = self.now[each]
                self.now[each] = decisions.the_other_way(old, self.roots[old.root], self.settings)
        elif members[0].action == "investigate":
            self._mend(question, members[0])
        else:
            self._edit(question, ids[0])

    def _rest(self, question: _Question) -> list[_Question]:
        return [each for each in self.waiting[1:] if each.cause == question.cause]

    def _edit(self, question: _Question, key: str) -> None:
        """Opens a masked copy of the page, as the proposal would leave it. The result is a new proposal to approve."""
        proposal = self.now[key]
        root = self.roots[proposal.root]
        try:
            text, digest = decisions.text_to_edit(proposal, root, self.settings)
        except Refused:  # such as a feedback page, which we never write
            self._mend(question, proposal)
            return
        text = editor.on_a_copy(text, proposal.path.name, proposal.line)
        self.now[key] = decisions.edited(proposal, root, text, digest, self.settings)

    def _mend(self, question: _Question, proposal: Proposal) -> None:
        """The owner edits the page itself. What was proposed for it gives way to what the checks find now."""
        path, settings = proposal.path, replace(self.settings, judge=False)
        if not os.path.isfile(path) or os.path.islink(path):
            raise Refused(f"{path} is not a plain file, so it is not opened")
        before = path.read_bytes()
        editor.open_at(path, proposal.line)
        if os.path.isfile(path) and path.read_bytes() == before:
            raise Refused("The page is as it was.")
        root = self.roots[proposal.root]
        report = scan_roots(relist(question.roots, settings), settings)
        new = [each for each in report.proposals if each.path == path and each.action != "confirm"]
        old = {key: each for key, each in self.now.items() if each.path == path and each.author != "agent"}
        with writer.locked(settings.state_dir):
            plans.drop(settings.state_dir, old.values())
            for each in new:
                plans.add(settings.state_dir, root, each)
        self.now = {key: each for key, each in self.now.items() if key not in old} | {each.id: each for each in new}
        asked = [
            question._replace(ids=each.ids, title=each.title, step="") for each in _questions(new, [root], settings)
        ]
        self.waiting[:0] = asked
        self._say(f"Saved. {plural(len(new), 'proposal is', 'proposals are')} left." if new else "Mended.", "green")

    def _interrupted(self) -> None:
        """A second Ctrl-C throws the answers away."""
        count = sum(each.answer != "no" for each in self.done)
        self._print("")
        if not count:
            raise KeyboardInterrupt
        key = ""
        while key not in ("k", "t", "c"):
            asked = f"You have given {plural(count, 'answer')}. [k]eep and apply, [t]hrow away, or [c]ontinue?"
            key = self._read(asked, "t")
        if key == "t":
            raise KeyboardInterrupt
        self.was_stopped = key == "k"

    def _read(self, question: str, at_the_end: str) -> str:
        print(self.style.line((question, "bold"), hang=0), end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line:
            self._print("")
        return _WORDS.get(word := line.strip().lower(), word) if line else at_the_end

    def _say(self, message: str, look: str = "yellow") -> None:
        self._print(self.style.line((message, look), hang=0))

    def _print(self, *lines: str) -> None:
        # The keys' labels are kept whole by spaces that do not break.
        print("\n".join(lines).replace("\xa0", " "), file=sys.stderr)


def _turnable(members: Sequence[Proposal]) -> list[Proposal]:
    """Those that `o` turns: the marks, or where there is none, the strikes."""
    both = [each for each in members if each.instead]
    return [each for each in both if each.way == "mark"] or both
