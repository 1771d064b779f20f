"""long-term.md as a destination: what it already holds, and the edit that adds to one of its sections."""

import re
from collections.abc import Sequence
from datetime import date

from memory_hygiene.core.model import Append, Edit
from memory_hygiene.layouts.four_tier import format, items
from memory_hygiene.layouts.four_tier.lessons import Lessons
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.text import sameness


class LongTerm:
    def __init__(self, memory: Memory) -> None:
        self.path = format.path_of(memory.root.folder, format.LONG_TERM)
        self.page = memory.by_path.get(self.path)
        whole = not memory.root.single_file and memory.only is None
        self.is_writable = whole and not (self.page and (self.page.problem or self.page.linked))
        self.items = items.of(self.page) if self.page else []
        # By lines as well as by items: after a fence that is never closed, what was added is no item.
        taken = {item.line + at for item in self.items for at in range(item.text.rstrip("\n").count("\n") + 1)}
        lines = self.page.lines if self.page else []
        self._recorded = [(item.day, item.text) for item in self.items] + [(date.max, line) for line in lines]
        self.lessons: Lessons[str] = Lessons()
        loose = (items.bare(line) for number, line in enumerate(lines, 1) if number not in taken)
        for text in (*(item.lesson for item in self.items), *loose):
            self.lessons.add(text, text)

    def records(self, words: str, day: date | None) -> bool:
        """Whether it has these very words, for that day or for none."""
        texts = (text for when, text in self._recorded if when in (None, day) or str(day) in text)
        return any(sameness.says(re.sub(r" \(\d{4}-[\d-]+\)", "", items.bare(text)), words) for text in texts)

    def adding(self, title: str, lines: Sequence[str]) -> tuple[Edit, ...]:
        if not lines:
            return ()
        text, page = "".join(f"{line}\n" for line in lines), self.page
        sections = format.sections(page.text) if page else []
        section = next((each for each in sections if each.level > 1 and title.lower()[:-1] in each.title.lower()), None)
        if page is None or section is None:
            return (Append(self.path, f"\n## {title}\n\n{text}" if page else f"## {title}\n\n{text}\n"),)
        under = [item for item in self.items if section.body <= item.start < section.end]
        # The end of the file is where new sections go, so there the lines open the section instead.
        at = section.body if not under else under[0].start if under[-1].end == len(page.text) else under[-1].end
        return (page.splice(at, at, text if page.text[at - 1] == "\n" else f"\n{text}"),)
