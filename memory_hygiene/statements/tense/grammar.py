"""Finds the cue that governs one token, by walking outwards from it until its clause ends."""

from __future__ import annotations

from collections.abc import Iterator

from memory_hygiene.statements.tense.wording import Word, first

_GONE = frozenset({"removed", "moved"})
_LEADING = _GONE | {"remove", "before", "from"}
_NO_GRAMMAR = {"earlier", "example", "record", "updated", "fault", "local", "work", "outcome", "naming", "reference"}
_UNKNOWN_WORDS = 3  # how many may stand between a cue and its token
_NOTHING = Word("", frozenset({"stop"}))


def governing(left: list[Word], right: list[Word], roles: frozenset[str]) -> Word | None:
    """`left` runs backwards from the token, `right` forwards. `roles` are those in the sentence: most have no cue."""
    cue = _before(left, right) if roles & _LEADING else None
    cue = cue or (_after(left, right) if roles & _GONE or "arrow" in _at(right, 0).roles else None)
    cue = cue or (_past_brackets(left, right) if "removed" in roles and ")" in roles else None)
    return cue or _tense(left, right) or _supposed(left, right)


def illustrating(left: list[Word]) -> str:
    """The cue that makes a token an example. One in closed brackets belongs to what stands in them."""
    return first((word for _, word in _outside_brackets(left[:6], ")", "(")), "example")


def _before(left: list[Word], right: list[Word]) -> Word | None:
    """As in "removed the `a` and `b` helpers", "formerly `a`" and "moved from `a`"."""
    unknown, apart = 0.0, False
    for at, word in _outside_brackets(left, ")", "("):
        roles, further = word.roles, _at(left, at + 1)
        if roles & _GONE or "remove" in roles:
            # In "`a` was removed, `b` stays" the verb belongs to what came before it.
            taken = apart and further.roles & {"aux", "code"} and "label" not in _at(left, at - 1).roles
            return None if taken or "not" in further.roles else word
        reach = 1 if word.text == "no" else 0 if roles & {"not", "was"} else 2
        # A plain "not" ends at a comma; "formerly" covers a whole list.
        if "before" in roles and unknown <= reach and not (apart and (unknown or roles & {"not", "was"})):
            return word
        if "from" in roles:
            verbs = (each for each in left[at + 1 : at + 2] if each.roles & _GONE or each.text.startswith("migrat"))
            verb = next((each for each in verbs if each.text not in ("removed", "deleted", "dropped")), None)
            return verb or (word if further.text in ("changed", "switched") else None)
        if "comma" in roles and (not further.roles & {"code", ")"} or "aux" in _at(right, 0).roles):
            return None
        if "label" in roles:
            # Only a label that is itself the cue reaches across: "Deleted: `a`".
            named = [each for each in left[at + 1 : at + 3] if each.roles & {"removed", "remove"}]
            return named[0] if named and word.text in ":：|" and not _has(left[at + 1 : at + 4], "code") else None
        if roles & {"place", "stop", "arrow", "made"} or ("aux" in roles and "filler" not in roles):
            return None
        apart = apart or bool(roles & {"comma", "("})
        unknown += _weight(word)
        if unknown > _UNKNOWN_WORDS:
            return None
    return None


def _after(left: list[Word], right: list[Word]) -> Word | None:
    """As in "`a` and `b` were removed", "`a` (deleted)" and "`a` → `b`"."""
    if "(" in _at(right, 0).roles and (inner := _after([], right[1:6])) and "arrow" not in inner.roles:
        return inner
    if "arrow" in _at(right, 0).roles:
        chain = "arrow" in _at(left, 0).roles or _has(right[2:4], "arrow")
        return right[0] if "code" in _at(right, 1).roles and not chain else None
    if "place" in _at(left, 0).roles and "label" not in _at(right, 0).roles:
        return None
    unknown, passive = 0.0, False
    for at, word in _outside_brackets(right, "(", ")"):
        roles, further = word.roles, _at(right, at + 1)
        if roles & _GONE:
            # In "`a` removed the cache" the token acts.
            acts = (
                "code" in further.roles
                or further.text == "的"
                or (word.text.isascii() and _parts(further) <= {"filler"})
            )
            return word if passive or not acts or word.text in ("became", "merged into") else None
        if "aux" in roles:
            passive = True
        elif "place" in roles:
            if "code" not in further.roles and not ("code" in _at(right, at - 1).roles and at):
                return None
        elif "comma" in roles:
            if not further.roles & {"code", "and", "aux"}:
                return None
        elif (
            roles & {"stop", "not", "arrow", "made"}
            or (passive and roles & {"and", "label"})
            or ("label" in roles and (at > 1 or "code" in further.roles))
        ):
            return None
        unknown += _weight(word) * (2 if passive and word.text.isascii() else 1)
        if unknown > _UNKNOWN_WORDS:
            return None
    return None


def _past_brackets(left: list[Word], right: list[Word]) -> Word | None:
    """As in "the cache (`a` and its tests) was removed"."""
    opens = next((at for at, word in _outside_brackets(left, ")", "(") if "(" in word.roles), None)
    closes = next((at for at, word in _outside_brackets(right, "(", ")") if ")" in word.roles), None)
    if opens is None or closes is None or _has(left[:opens], "place") or _has(left[:opens], "stop"):
        return None
    cue = _after([], right[closes + 1 :])
    return cue if cue and "removed" in cue.roles else None


def _tense(left: list[Word], right: list[Word]) -> Word | None:
    """As in "`a` was slow" and "`a` blocked the restart", but not "`a` was added" or "`a` called from `b`"."""
    words = [word for _, word in _outside_brackets(right[:12], "(", ")")] if "(" in _at(right, 0).roles else right
    verb, then = _at(words, 0), _at(words, 1)
    regular = verb.text.endswith("ed") and len(verb.text) > 4 and not verb.text.endswith("eed") and not _parts(verb)
    acts = "code" in then.roles or "filler" in then.roles or then.text.endswith("ing")
    if "was" not in verb.roles and not (regular and acts):
        return None
    return None if "place" in _at(left, 0).roles or _has(words[:3], "made") else verb


def _supposed(left: list[Word], right: list[Word]) -> Word | None:
    """As in "if `a` exists" and "`a` (if present)", which hold either way."""
    condition = next((word for word in left[:2] if word.text in ("if", "unless", "whether")), None)
    if condition and any(word.text in ("exists", "exist") for word in right[:2]):
        return condition
    return next((word for word in right[:2] if "maybe" in word.roles), None) if not _has(right[:1], "code") else None


def _outside_brackets(words: list[Word], opens: str, closes: str) -> Iterator[tuple[int, Word]]:
    depth = 0
    for at, word in enumerate(words):
        if opens in word.roles:
            depth += 1
        elif depth:
            depth -= closes in word.roles
        else:
            yield at, word


def _parts(word: Word) -> frozenset[str]:
    return word.roles - _NO_GRAMMAR


def _weight(word: Word) -> float:
    """Scripts without spaces come one character at a time."""
    return 0 if _parts(word) else 0.4 if word.text > "\u3000" else 1


def _has(words: list[Word], role: str) -> bool:
    return any(role in word.roles for word in words)


def _at(words: list[Word], at: int) -> Word:
    return words[at] if 0 <= at < len(words) else _NOTHING
