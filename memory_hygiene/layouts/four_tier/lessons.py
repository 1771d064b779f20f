"""Whether one lesson already says what another does. In doubt it does not: one changed word can reverse a lesson."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from memory_hygiene.layouts.base import named, subfolders
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.text import sameness

T = TypeVar("T")
_SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", "skills", "data/skills")
_LABEL = r"(?i)(?:^|(?<=: ))[*_]*(?:lessons?(?: learn(?:ed|t))?|learn(?:ed|t|ing))[*_]*:[*_]* *"


class Lessons(Generic[T]):
    """Texts, each with a value, that can be asked which of them says what another text does."""

    def __init__(self) -> None:
        self._known: dict[sameness.Gist, T] = {}

    def add(self, text: str, value: T) -> None:
        for opening in sameness.openings(text):
            self._known.setdefault(words(opening), value)

    def covering(self, text: str) -> T | None:
        return self._known.get(wanted) if (wanted := words(text)) else None


def words(text: str) -> sameness.Gist:
    """A lesson is the same with or without its label, "always" and a closing date, and "deploying" is "a deploy"."""
    text = re.sub(r"(?i)^always | \(\d{4}-\d\d-\d\d\)\.?$", "", re.sub(_LABEL, "", text))
    return tuple(re.sub(r"^([a-z]{4,})ing$", r"\1", word) for word in sameness.gist(text))


def in_context(text: str, above: Iterable[str]) -> str:
    """The lesson as it reads away from its place: "Don't: deploy on Fridays"."""
    context = (" ".join(each.split()).strip("*_:") for each in sameness.context(above, text))
    return ": ".join([*context, text])


def in_skills(memory: Memory) -> Lessons[Path]:
    """Every sentence and every paragraph of the skills that the agent can use."""
    taught: Lessons[Path] = Lessons()
    for file, within in _skill_files(memory):
        outline = pages.read(file, memory.cache, [within]).outline
        for block, (text, above) in sameness.passages(outline).items():
            if block.kind in ("text", "item", "row"):
                sentences = (outline.text[start:end].strip() for start, end in outline.sentences(block))
                for each in (text, *(each for each in sentences if sameness.says(text, each))):
                    taught.add(in_context(" ".join(each.split()), above), file)
    return taught


def _skill_files(memory: Memory) -> Iterator[tuple[Path, Path]]:
    project, settings = memory.root.project, memory.settings
    own = [Path(os.path.realpath(settings.cwd / os.path.expanduser(each))) for each in settings.skill_folders]
    places = [(folder, folder) for folder in own] + [(project / name, project) for name in _SKILL_FOLDERS if project]
    for folder, within in places:
        for skill in (folder, *subfolders(folder)):
            if Path(os.path.realpath(skill)).is_relative_to(within) and (file := named(skill / "SKILL.md")):
                yield file, within
