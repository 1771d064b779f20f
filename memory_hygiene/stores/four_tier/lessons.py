"""Whether one lesson already says what another does. In doubt it does not: one changed word can reverse a lesson."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from memory_hygiene.claims.blocks import outline_of
from memory_hygiene.pages import page as pages
from memory_hygiene.stores.base import named, subfolders

if TYPE_CHECKING:
    from memory_hygiene.memory import Memory

T = TypeVar("T")
_FILLER = {
    "a", "an", "the", "to", "of", "in", "on", "for", "is", "are", "be", "it", "its", "that", "this", "and", "so", "you",
    "we", "i", "should", "must", "always", "again", "first", "please", "any", "lesson", "lessons", "learned", "learnt",
}  # fmt: skip
_NEGATIONS = frozenset({"not", "no", "never", "avoid", "without", "nor", "unless", "except", "only"})
_ORDERING = _NEGATIONS | {"befor", "after", "instead", "over", "than", "then", "from", "into"}
_SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", "skills", "data/skills")
_FEWEST_WORDS = 3
_MOST_RIVALS = 200


class Lessons(Generic[T]):
    """Texts, each with a value, that can be asked which of them takes in another text."""

    def __init__(self, share: float = 0.6) -> None:
        self._share = share  # how much of the longer text the shorter must make up
        self._by_word: dict[str, list[tuple[list[str], T]]] = defaultdict(list)

    def add(self, text: str, value: T) -> None:
        words = stems(text)
        for word in set(words):
            self._by_word[word].append((words, value))

    def covering(self, text: str) -> T | None:
        words = stems(text)
        rivals = min((self._by_word.get(word, []) for word in words), key=len, default=[])
        return next((value for longer, value in rivals[:_MOST_RIVALS] if self._covers(longer, words)), None)

    def _covers(self, longer: list[str], shorter: list[str]) -> bool:
        have, need = set(longer), set(shorter)
        if len(need) < _FEWEST_WORDS:
            return longer == shorter
        if not need <= have or len(need) < self._share * len(have) or have & _NEGATIONS != need & _NEGATIONS:
            return False
        remaining = iter(longer)
        return not need & _ORDERING or all(word in remaining for word in shorter)


def stems(text: str) -> list[str]:
    text = re.sub(r"\b(?:do )?not\b|\b\w{2,6}n['’]t\b|\bnever\b", " not ", unicodedata.normalize("NFKC", text).lower())
    words = (
        word for word in re.findall(r"[^\W_]+|[<>]", re.sub(r"\(?\d{4}-\d\d-\d\d\)?", "", text)) if word not in _FILLER
    )
    return [word if word in _NEGATIONS else re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in words]


def in_skills(memory: Memory) -> Lessons[Path]:
    """Every sentence and every short paragraph of the skills that the agent can use."""
    taught: Lessons[Path] = Lessons(share=0.4)
    for file, within in _skill_files(memory):
        outline = outline_of(pages.read(file, memory.cache, [within]))
        for block in (each for each in outline.blocks if each.kind in ("text", "item", "row")):
            for start, end in {(block.start, block.end), *outline.sentences(block)}:
                taught.add(outline.text[start:end], file)
    return taught


def _skill_files(memory: Memory) -> Iterator[tuple[Path, Path]]:
    project = memory.root.project
    own = [
        Path(os.path.realpath(memory.settings.cwd / os.path.expanduser(each))) for each in memory.settings.skill_folders
    ]
    places = [(folder, folder) for folder in own] + [(project / name, project) for name in _SKILL_FOLDERS if project]
    for folder, within in places:
        for skill in (folder, *subfolders(folder)):
            if Path(os.path.realpath(skill)).is_relative_to(within) and (file := named(skill / "SKILL.md")):
                yield file, within
