"""Follows a name through the commits that renamed it. Only a match that is the only one counts."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import partial

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import hunks
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.repo.log import Commit
from memory_hygiene.text import declarations, secrets

_LONGEST_CHAIN = 4
_MOST_COMPARED = 60  # new definitions
_ALIKE, _AHEAD = 0.8, 0.08  # how like the old definition the new one is, and by how much it leads the next
_ALIKE_IN_NAME = 0.5
_TELLING = 5  # words that a definition or a line needs beside its name, to be known by them alone


def following(name: str, context: CheckContext, *, within: bool = False) -> "partial[Result]":
    """For `Result.follow`. `within` asks for a successor that the same file still has, as a member's must be."""
    return partial(_followed, name, within, context)


def _followed(name: str, within: bool, context: CheckContext, result: Result) -> Result:
    if result.uncommitted:
        new = _renamed_uncommitted(name, context)
        return _with_successor(result, name, new, context) if new else result
    path, commit, new = context.sources.get(result.evidence, ("", 0))[0], result.commit, name
    for _ in range(_LONGEST_CHAIN):
        if not (path and commit and (new := _renamed(new, *hunks.versions(path, commit, context), context))):
            break
        now = context.contents.code(context.file(path))
        if declarations.has(now, new) if within else context.revision.code.has(new):
            return _with_successor(result, name, new, context)
        commit, path = _later_removal(new, commit, context)
    return result


def _with_successor(result: Result, name: str, new: str, context: CheckContext) -> Result:
    observed = f"`{SUBJECT}` is gone; its new name is `{new}`"
    return result._replace(observed=observed, fix=f"Write `{new}`.", repair=partial(_written, name, new, context))


def _renamed_uncommitted(name: str, context: CheckContext) -> str:
    """The files that declared it in HEAD must agree."""
    revision, found = context.revision, set()
    for path in revision.replaced_code.files_with(name, _MOST_COMPARED):
        before = File(path, revision.committed_blob(path))
        if declarations.find(context.contents.code(before) or "", name):
            after = context.file(path if revision.paths.is_file(path) else revision.moved_to(path))
            found.add(_renamed(name, before, after, context))
    return found.pop() if len(found) == 1 else ""


def _later_removal(name: str, after: Commit, context: CheckContext) -> tuple[Commit | None, str]:
    found = context.revision.history.name_removal(name, after.time)
    return found if found and found[0] > after else (None, "")


def _renamed(name: str, before: File, after: File, context: CheckContext) -> str:
    old, new = context.contents.code(before), context.contents.code(after)
    if not old or not new:
        return ""
    if not (found := _by_definition(name, before, after, context)):
        found = _by_lines(name, old, new)
        # A function that is called in another way may merely have taken its place.
        takes = [
            [len(each.parameters or ()) for each in _defined(file, context) if each.name == own]
            for file, own in ((before, name), (after, found))
        ]
        found = found if takes[0] == takes[1] or not takes[0] else ""
    is_negated = ("not" in _parts(name)) != ("not" in _parts(found))
    return found if secrets.mask(found) == found and not is_negated else ""


def _defined(file: File, context: CheckContext) -> tuple[Definition, ...]:
    return context.contents.definitions(file) or ()


def _by_definition(name: str, before: File, after: File, context: CheckContext) -> str:
    """The commit added one definition of the same kind and owner that reads like the lost one, and like no other."""
    old, new = _defined(before, context), _defined(after, context)
    old_names, new_names = ({each.qualified for each in own} for own in (old, new))
    lost = [each for each in old if each.qualified not in new_names]
    if len({each.qualified for each in lost if each.name == name}) != 1:
        return ""
    own = next(each for each in lost if each.name == name)

    def kin(definitions: list[Definition], file: File) -> dict[str, list[str]]:
        lines = (context.contents.text(file) or "").split("\n")
        alike = [each for each in definitions if each.kind == own.kind and _owner(each) == _owner(own)]
        texts = ((each.name, "\n".join(lines[each.first_line - 1 : each.last_line])) for each in alike)
        return {each: [word for word in _words(text) if word != each][:400] for each, text in texts}

    sources, added = kin(lost, before), kin([each for each in new if each.qualified not in old_names], after)
    if len(added) > _MOST_COMPARED or len(sources) > _MOST_COMPARED:
        return ""

    def likeness(source: str, target: str) -> float:
        by_name = _likeness(_parts(source), _parts(target))
        by_body = _likeness(sources[source], added[target])
        is_telling = sum(word[0].isalnum() for word in sources[source]) >= _TELLING and own.last_line > own.first_line
        fits = by_body >= _ALIKE if is_telling else by_body == 1 and by_name >= _ALIKE_IN_NAME
        return by_body + by_name / 2 if fits or (is_telling and by_body >= 0.65 and by_name >= 0.65) else 0

    best = _leader({each: likeness(name, each) for each in added})
    return best if best and _leader({each: likeness(each, best) for each in sources}) == name else ""


def _by_lines(name: str, old: str, new: str) -> str:
    """For what is only used or listed, such as a setting: lines stayed the same but for this word, which is new."""
    word = r"[\w:-]+" if re.search(r"[:-]", name) else r"\w+"
    own = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    before, after = ({line.strip() for line in text.split("\n")} for text in (old, new))
    lost, added, votes = [line for line in before - after if own.search(line)], after - before, Counter[str]()
    for line in lost[:_MOST_COMPARED]:
        first, *rest = map(re.escape, own.split(line))
        shape = re.compile(f"{first}({word})" + r"\1".join(rest))
        found = {each[1] for each in map(shape.fullmatch, added) if each and not declarations.has(old, each[1])}
        rivals = [each for each in before - after if shape.fullmatch(each)]
        is_telling = len(re.findall(r"\w+", own.sub("", line))) >= _TELLING or '"' in line.partition(": ")[2]
        if len(found) == len(rivals) == 1 and (
            is_telling or _likeness(_parts(name), _parts(min(found))) >= _ALIKE_IN_NAME
        ):
            votes.update(found)
    # A call of one function that gives way to a call of another is no renaming.
    is_declared = bool(declarations.find(old, name))
    if len(votes) != 1 or own.search(new) or (is_declared and not declarations.find(new, min(votes))):
        return ""
    return min(votes)


def _leader(scores: dict[str, float]) -> str:
    first, second, *_ = [*sorted(scores.values(), reverse=True), 0, 0]
    return max(scores, key=scores.__getitem__) if first - second >= _AHEAD else ""


def _owner(definition: Definition) -> str:
    return definition.qualified.removesuffix(definition.name)


def _likeness(one: list[str], other: list[str]) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def _words(code: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", code)


def _parts(name: str) -> list[str]:
    return [each.lower() for each in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def _written(old: str, new: str, context: CheckContext, fact: Fact) -> Splice | None:
    """None where the statement has the new name already, since it then tells the two apart."""
    found = [*re.finditer(rf"(?<![\w-]){re.escape(old)}(?![\w-])", fact.subject)]
    if not found or declarations.has(context.statements.at(fact.start).text, new):
        return None
    return context.page.splice(fact.start + found[-1].start(), fact.start + found[-1].end(), new)
