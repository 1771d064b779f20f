"""How a note becomes a page and an index line, in each layout that keeps one page for each claim."""

import os
import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from memory_hygiene.agent import note as notes
from memory_hygiene.agent.draft import Draft, Receipt
from memory_hygiene.agent.note import Note, one_line
from memory_hygiene.agent.view import View
from memory_hygiene.crosspage import index_lines
from memory_hygiene.layouts import claim_pages_text as claims
from memory_hygiene.layouts.base import INDEX, TYPES
from memory_hygiene.pages import fields, links
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip, relative

_DESCRIPTION_CHARS = 150
_STRUCTURE = r"\]\(|\[\[|mem:|\||<!--|-->"  # another link, a table or a comment


@dataclass
class Filing:
    """A page with frontmatter, as Claude Code writes it. Layouts that have none read past it."""

    view: View
    draft: Draft
    note: Note

    def write(self, path: Path, old: Page | None) -> None:
        inherited = self.view.whole.layout.type_of(old) if old else ""
        values = {
            "type": self.note.type or (inherited if inherited in TYPES else "project"),
            "modified": notes.moment(self.view.whole.settings.as_of).isoformat(),
            **self._provenance(path, old),
        }
        head = {"name": path.stem, "description": description_of(self.note.text)}
        lines = [f"{key}: {fields.scalar(value)}\n" for key, value in head.items()] + ["metadata:\n"]
        lines += [f"  {key}: {fields.scalar(value)}\n" for key, value in values.items() if value]
        self.draft.append(path, f"---\n{''.join(lines)}---\n\n{self.note.text}\n")
        if index := self._index():
            line = index_lines.line_for(self.draft.page(path), index, self.draft.page(index))
            self.draft.append(index, line, shared=True)

    def anchor(self, path: Path, cited: list[str]) -> None:
        if splice := fields.set_metadata(self.draft.page(path), "anchors", ", ".join(cited)):
            self.draft.splice(path, splice.start, splice.end, splice.text)

    def repeat(self, page: Page) -> Receipt | None:
        """What becomes of a claim that a page already makes. None: it gets a page all the same."""
        if self.note.corrects:
            return None
        return Receipt("exists", page.path, ("To change that page, supersede it.",))

    def retire(self, old: Page, new: Path) -> bool:
        """Links the old page to the new one, where that can be done without changing what it says."""
        page, name = self.draft.page(old.path), relative(new, old.path.parent)
        if splice := fields.set_metadata(page, "superseded_by", name):
            self.draft.splice(old.path, splice.start, splice.end, splice.text)
        elif not page.body_start:
            self.draft.splice(old.path, 0, 0, f"---\nmetadata:\n  superseded_by: {fields.scalar(name)}\n---\n")
        else:
            return False
        self._mark_in_index(old)
        return True

    def _provenance(self, path: Path, old: Page | None) -> dict[str, str]:
        note = self.note
        return {
            "class": note.kind,
            "scope": str(self.view.scope),
            "readers": note.readers,
            "source": note.source,
            "trigger": note.trigger,
            "expires": note.expires,
            "false_if": note.false_if,
            "supersedes": relative(old.path, path.parent) if old else "",
            "because": note.because,
        }

    def _index(self) -> Path | None:
        """Starting an index beside pages that have none would make orphans of them all."""
        memory = self.view.whole
        first = memory.layout.catch_all and not memory.root.pages
        return memory.root.index or (memory.root.path / INDEX if memory.layout.index_required or first else None)

    def _links_to(self, page: Page) -> list[links.Link]:
        """Last first, so that editing one moves none of the rest."""
        index, resolver = self.view.whole.root.index, links.Resolver([page])
        found = links.find(self.draft.page(index)) if index else ()
        return [link for link in found if index and resolver.resolve(index, link)][::-1]

    def _mark_in_index(self, old: Page) -> None:
        """The index is loaded at every start. Its words for the old claim go into a comment on a line of its own,
        which is the only kind that is not loaded."""
        if not (index := self._index()):
            return
        for link in self._links_to(old):
            text = self.draft.page(index).text
            start, words = text.rfind("\n", 0, link.start) + 1, text[link.end :].partition("\n")[0].rstrip()
            is_plain = not self.view.whole.layout.labelled and not re.search(
                _STRUCTURE, text[start : link.start] + words
            )
            self.draft.splice(index, link.end, link.end + len(words) * is_plain, " (superseded)")
            if words and is_plain:
                self.draft.splice(index, start, start, f"<!-- It said:{words} -->\n")


class ClaimFiling(Filing):
    def write(self, path: Path, old: Page | None) -> None:
        today = self.view.whole.settings.as_of
        text, source = _field_value(self.note.text), _field_value(self.note.source)
        claim = clip(text, 2 * _DESCRIPTION_CHARS)
        values = {
            "Fix": text,
            "Evidence": source,
            "Occurrences": "1",
            "Last confirmed": str(today),
        }
        page = claims.render(claim, values | {"Status": "active", "Enforced by": "judgement"})
        extra = self._provenance(path, old) | {"false_if": self.note.false_if and f"`{self.note.false_if}`"}
        extra |= {"source": source, "because": _field_value(self.note.because)}
        # The expiry gets a paragraph of its own, where "Supersedes" cannot make it read as history.
        expiry = f"\n{claims.label_for('expires')}: {day}\n\n" if (day := extra.pop("expires")) else "\n"
        lines = "".join(f"{claims.label_for(key)}: {value}\n" for key, value in extra.items() if value)
        self.draft.append(path, page + expiry + lines)
        self.draft.append(self._index(), claims.index_line(path.name, claim, 1, today) + "\n", shared=True)

    def anchor(self, path: Path, cited: list[str]) -> None:
        self.draft.append(path, f"{claims.label_for('anchors')}: {', '.join(cited)}\n")

    def repeat(self, page: Page) -> Receipt:
        claim = claims.ClaimPage(self.draft.page(page.path).text)
        claim = claim.with_evidence(_field_value(self.note.source), self.view.whole.settings.as_of)
        self.draft.rewrite(page.path, claim.text)
        tail = claims.index_line(page.path.name, "", claim.occurrences, claim.confirmed).rpartition("—")[2].lstrip()
        for link in self._links_to(page):
            index = self.draft.page(self._index())
            line = index.text[link.end :].partition("\n")[0]
            at = line.lower().rfind("· occurrences")
            start, text = (link.end + at, tail) if at >= 0 else (link.end + len(line), f" {tail}")
            self.draft.splice(index.path, start, link.end + len(line), text)
        return Receipt("confirmed", page.path, (f"Occurrences: {claim.occurrences}",))

    def retire(self, old: Page, new: Path) -> bool:
        claim = claims.ClaimPage(self.draft.page(old.path).text)
        self.draft.rewrite(old.path, claim.with_field("Status", f"superseded by {new.stem}").text)
        self._mark_in_index(old)
        return True

    def _index(self) -> Path:
        return self.view.whole.root.path.parent / INDEX


def description_of(text: str) -> str:
    line = clip(text.lstrip("# "), _DESCRIPTION_CHARS)
    # Half a code span would be read as a claim about a file that never was.
    return line.rpartition("`")[0].rstrip() + "…" if line.count("`") % 2 and line.endswith("…") else line


def free_path(view: View, text: str) -> Path:
    """A named scope's pages carry its hash, so that a clash of names tells nothing about another's."""
    suffix = sha256(str(view.scope).encode()).hexdigest()[:4]
    stem = claims.slug_for(text[:200]) + ("" if view.scope == view.default_scope else f"-{suffix}")
    folder = view.whole.root.path
    taken = {name.casefold() for name in (os.listdir(folder) if folder.is_dir() else ())}
    taken |= {INDEX.lower(), "readme.md", "agents.md", "claude.md"}
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.md" for number in range(1, len(taken) + 2))
    return folder / next(name for name in names if name.casefold() not in taken)


def _field_value(text: str) -> str:
    """On a claim page, a line break or `·` would start another field."""
    return one_line(text).replace("·", "-")
