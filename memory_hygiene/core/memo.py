"""Keeps a result together with the questions that were asked to get it. It stands while their answers do.

The work is handed a stand-in for its source, which notes each question. So it never says what it depends on.
"""

from collections.abc import Callable
from types import MethodType
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar
from zlib import crc32

from memory_hygiene.core.cache import Cache

S = TypeVar("S", bound="Source")
T = TypeVar("T")

Step = tuple[str, tuple[Any, ...] | None]  # an attribute, or a method with its arguments
Question = tuple[Step, ...]
Answers = dict[Question, int]  # in the order asked. Only a checksum is kept, since an answer may be source text


class Source:
    """Something that can be asked. Arguments are positional and hashable, and an answer's `repr` shows all of it.

    An attribute that is a Source is a part of this one, and is always there.
    """

    # "never" is for what an id names. Only that it is missing may change.
    changes: ClassVar[Literal["never", "with the state", "at any time"]] = "with the state"

    def state(self) -> str:
        """A fingerprint of it and its parts. While that is the same, most questions need not be asked again."""
        raise NotImplementedError


class Kept(NamedTuple):
    state: str
    questions: str  # what they are kept under, apart, since an unchanged state needs none
    unwatched: Answers  # those that the state does not cover
    result: Any


class Memo(Generic[S]):
    def __init__(self, cache: Cache, source: S) -> None:
        self._cache, self._state = cache, source.state()
        self._known: dict[Question, tuple[Any, int]] = {(): (source, 0)}
        self._asked: Answers = {}
        self._unwatched: Answers = {}
        self._stand_in: Any = _StandIn(self, ())

    def result(self, kind: str, slot: str, inputs: str, work: Callable[[S], T]) -> T:
        """`inputs` stands for all that the work reads besides the source."""
        kept: Kept | None = self._cache.get(kind, slot, inputs)
        if kept and not self._stand(kept.unwatched):
            kept = None
        if kept and kept.state != self._state:
            asked = self._cache.get(f"{kind} questions", slot, kept.questions)
            kept = kept._replace(state=self._state) if asked is not None and self._stand(asked) else None
            self._cache.put(kind, slot, inputs, kept)
        if kept is None:
            self._asked, self._unwatched = {}, {}
            done = work(self._stand_in)
            kept = Kept(self._state, f"{inputs} {self._state}", self._unwatched, done)
            self._cache.put(kind, slot, inputs, kept)
            self._cache.put(f"{kind} questions", slot, kept.questions, self._asked)
        result: T = kept.result
        return result

    def _stand(self, answers: Answers) -> bool:
        """Stops at the first that differs, since a later question may make sense only after the earlier answers."""
        return all(self._answer(question)[1] == checksum for question, checksum in answers.items())

    def _answer(self, question: Question) -> tuple[Any, int]:
        if (known := self._known.get(question)) is None:
            name, arguments = question[-1]
            answer = getattr(self._answer(question[:-1])[0], name)
            answer = answer if arguments is None else answer(*arguments)
            checksum = 0 if isinstance(answer, Source) else crc32(ascii(answer).encode())
            known = self._known[question] = answer, checksum
        return known

    def _ask(self, source: Source, question: Question) -> Any:
        if source.changes == "never":
            name, arguments = question[-1]
            if (answer := getattr(source, name)(*arguments or ())) is not None:
                return answer
        answer, checksum = self._answer(question)
        if isinstance(answer, Source):
            return _StandIn(self, question)
        (self._unwatched if source.changes == "at any time" else self._asked)[question] = checksum
        return answer


class _StandIn:
    def __init__(self, memo: Memo[Any], path: Question) -> None:
        self._memo, self._path = memo, path

    def __getattr__(self, name: str) -> Any:
        ask, path, source = self._memo._ask, self._path, self._memo._answer(self._path)[0]
        if isinstance(getattr(source, name), MethodType):
            found: Any = lambda *arguments: ask(source, (*path, (name, arguments)))  # noqa: E731
        elif not isinstance(found := ask(source, (*path, (name, None))), _StandIn):
            return found
        setattr(self, name, found)  # methods and parts stay the same, so this is not called for them again
        return found
