"""`conflict`: two pages, or a page's description and its body, state one fact differently.

The repository settles it where it can. Which page is newer never counts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.model import Fact, Finding
from memory_hygiene.crosspage import reach, roles, stated
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import excerpt, name_of
from memory_hygiene.repo.repository import Repository

RULES = ("rule", "deed", "choice")  # the kinds of fact that say how to work
_UNSETTLED = ("", "")


class Said(NamedTuple):
    page: Page
    fact: Fact

    @property
    def in_description(self) -> bool:
        return self.fact.start < self.page.body_start


def check(
    memory: Memory,
    among: Iterable[Page],
    project: Callable[[], Repository | None],
    shared: Callable[[], Container[Path]],
    *,
    loosely: bool = False,
) -> Iterator[Finding]:
    """The `project` is opened only when needed. `loosely` also reads a removal in any wording, if git bears it out."""
    audiences, history = defaultdict(list), project() if loosely else None
    for page in (each for each in among if roles.speaks_now(memory, each)):
        # A rule that is limited to some paths meets only the rules for those same paths.
        for glob in sorted(reach.globs_of(page)) or [""]:
            audiences[roles.audience(memory, page), glob].append(page)
    keyed = (said for pages in audiences.values() for said in by_target(pages, history).values())
    name = partial(name_of, root=memory.root)
    return (finding(*each, name) for each in disputed(keyed, project, shared))


def disputed(
    keyed: Iterable[list[Said]],
    project: Callable[[], Repository | None],
    shared: Callable[[], Container[Path]],
    opposes: Callable[[Said, Said], bool] = lambda *_: True,
) -> Iterator[tuple[Said, Said, str]]:
    """Each statement that may be wrong, one that it disagrees with, and the proof if the repository has one."""
    told = set()
    for first, second in filter(None, map(_sides, keyed)):
        truth, proof = _settle(first[0].fact, repo) if (repo := project()) else _UNSETTLED
        # Between pages that serve every branch, the checkout alone decides nothing.
        branch = repo.default_branch if repo and truth and first[0].page.path in shared() else ""
        if repo and branch and _settle(first[0].fact, repo, branch)[0] != truth:
            truth, proof = _UNSETTLED
        if truth != first[0].fact.stated and all(said.fact.doubt for said in first):
            continue
        for own, others in ((first, second), (second, first)):
            for said in (each for each in own if not each.fact.doubt and own[0].fact.stated != truth):
                if not (against := list(islice((each for each in others if opposes(said, each)), 5))):
                    continue
                other = max(against, key=lambda each: (not each.fact.doubt, each.page is not said.page))
                # "Use pnpm, not npm" is two rules, but makes one conflict.
                pair = said.page.path, said.fact.line, other.page.path, said.fact.kind in RULES or said.fact.target
                # One finding is enough for a page at odds with itself.
                if pair not in told and (other.page is not said.page or truth or said.in_description):
                    told.add(pair)
                    yield said, other, proof


def by_target(pages: Sequence[Page], repo: Repository | None) -> dict[str, list[Said]]:
    """Those that say that a thing is gone come first."""
    facts, tokens = [*map(stated.facts, pages)], [*map(stated.tokens_of, pages)]
    # Loose wording is wrong half the time, so it needs the history. Only a path that two pages name can conflict.
    counts = Counter(token for own in tokens for token in own)
    named = sorted(token for token, count in counts.items() if count > 1 and token[0] != "." and stated.is_path(token))
    deleted = {path for path in named if repo and _was_deleted(path, repo)}
    gone = deleted | {fact.subject for own in facts for fact in own if fact.kind == "presence"}
    presences = [
        stated.presences(page, sorted(own & gone)) if own & gone else []
        for page, own in zip(pages, tokens, strict=True)
    ]
    keyed: dict[str, list[Said]] = defaultdict(list)
    for page, own, told in zip(pages, facts, presences, strict=True):
        parts: dict[tuple[str, bool], list[Fact]] = defaultdict(list)
        for fact in (*own, *(each for each in told if each.doubt and each.subject in deleted)):
            parts[fact.target, fact.start < page.body_start].append(fact)
        for (target, _), made in parts.items():
            # A body that gives several values for one thing tells a story, or lists cases.
            final = [fact for fact in made if fact.stated == "merged"]
            if final or len({fact.stated for fact in made}) == 1:
                keyed[target].append(Said(page, (final or made)[0]))
    for page, own, told in zip(pages, facts, presences, strict=True):
        for use in (each for each in told if not each.doubt and each.target in keyed):
            if all(fact.subject != use.subject for fact in own):
                keyed[use.target].append(Said(page, use))
    return keyed


def _was_deleted(path: str, repo: Repository) -> bool:
    revision = repo.at()
    once = revision.history.paths.ending(path.rstrip("/"))
    files = (file for each in once for file in (revision.history.paths.below(each) if path[-1] == "/" else [each]))
    return any(not (revision.paths.has(file) or repo.is_memory(file)) for file in files)


def _sides(said: list[Said]) -> tuple[list[Said], list[Said]] | None:
    """Exactly two values make a dispute. More of them are one form, filled in for different things."""
    sides: dict[str, dict[object, Said]] = defaultdict(dict)
    for each in said:
        sides[each.fact.stated].setdefault(each.page.path, each)
    if len(sides) != 2:
        return None
    (one, first), (other, second), fact = *sides.items(), said[0].fact
    # Version 18 agrees with 18.2. And 30 s and 1 min may be the same: with different units, no claim is made.
    agree = fact.target.endswith(" version") and (one.startswith(f"{other}.") or other.startswith(f"{one}."))
    in_other_units = fact.kind == "setting" and one.partition(" ")[2] != other.partition(" ")[2]
    return None if agree or in_other_units else (list(first.values()), list(second.values()))


def _settle(fact: Fact, repo: Repository, branch: str = "") -> tuple[str, str]:
    """The true value and the proof, or two empty strings."""
    if fact.kind == "presence" and stated.is_path(fact.subject):
        return _settle_path(fact.subject, repo, branch)
    if fact.kind not in ("presence", "constant"):
        return _UNSETTLED
    revision = repo.at(branch)
    code, prefix = revision.code, f"{repo.prefix}/".lstrip("/")
    defined = [
        (path.removeprefix(prefix), each) for path, each in code.defining(fact.subject) if path.startswith(prefix)
    ]
    if fact.kind == "constant":
        numbers = ((path, each) for path, each in defined if re.fullmatch(r"\d[\d_]*(?:\.\d+)?", each.value or ""))
        values = {stated.plain_number(each.value or ""): f"{path}:{each.first_line}" for path, each in numbers}
        settled = [(value, f"{place} sets it to {value}") for value, place in values.items()]
        return settled[0] if len(settled) == 1 else _UNSETTLED
    if defined:
        return "in use", f"{defined[0][0]}:{defined[0][1].first_line} defines it"
    is_named = code.has(fact.subject) or code.in_comments(fact.subject) or not code.is_whole()
    is_named = is_named or bool(revision.submodules and not revision.history.name_removal(fact.subject, 0))
    return _UNSETTLED if is_named else ("gone", "the repository's code does not name it")


def _settle_path(path: str, repo: Repository, branch: str) -> tuple[str, str]:
    revision, prefix, name = repo.at(branch), f"{repo.prefix}/".lstrip("/"), path.rstrip("/")
    if ".." in path or path[0] == "/" or revision.in_submodule(prefix + name):
        return _UNSETTLED
    if revision.paths.has(prefix + name) or (repo.disk.has(prefix + name) and not repo.at().paths.has(prefix + name)):
        return "in use", f"{path} exists"
    if longer := [each.removeprefix(prefix) for each in revision.paths.ending(name) if each.startswith(prefix)]:
        # A bare name may well be another file's.
        return ("in use", f"{longer[0]} exists") if "/" in path and len(longer) == 1 else _UNSETTLED
    # What was never seen here may lie in a submodule.
    is_unseen = revision.submodules and not revision.history.paths.ending(name)
    return _UNSETTLED if is_unseen else ("gone", "the repository has no such path")


def finding(said: Said, other: Said, proof: str, name: Callable[[Path], str]) -> Finding:
    page, fact = said
    here = "its description" if other.page is page and said.in_description else "this page"
    there = name(other.page.path)
    if other.page is page:
        there = "its description" if other.in_description else "its body"
    quotes = (f"{name(each.path)}:{own.line}: {excerpt(each, own.start)}" for each, own in (said, other))
    return Finding(
        "conflict",
        "note" if other.fact.doubt else "warning",
        page.path,
        fact.line,
        fact.subject,
        f"{here} {_telling(fact)}, but {there} {_telling(other.fact)}" + (f"; {proof}" if proof else ""),
        "\n".join(quotes),
        "Correct this line." if proof else "Find out which is right, and correct the other.",
        offsets=(fact.start,),
    )


def _telling(fact: Fact) -> str:
    if fact.kind == "rule":
        return f"says {fact.stated} to use {fact.subject}"
    if fact.kind == "deed":
        return f'says "{fact.stated} {fact.subject}"'
    if fact.kind == "choice":
        return f"says to use {fact.stated}"
    if fact.stated == "in use":
        return f"offers {fact.subject} as current"
    return f"says that {fact.subject} is {fact.stated}"
