import json

import pytest

from memory_hygiene.changes.edits import located
from memory_hygiene.model import Append, Archive, Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.encoding import decode
from memory_hygiene.stores.claude import own_folder
from tests.helpers import days_ago


@pytest.fixture
def mend(project):
    """Makes the edits that are proposed for one rule, and returns the next scan."""

    def mend(rule, **flags):
        edits = [edit for each in project.scan(**flags).proposals if each.rule == rule for edit in each.edits]
        assert edits
        for path in {edit.path for edit in edits if isinstance(edit, Splice)}:
            page = pages.read(path)
            splices = {located(page, edit) for edit in edits if isinstance(edit, Splice) and edit.path == path}
            path.write_bytes(decode(page.data).spliced((each.start, each.end, each.text) for each in splices))
        for edit in edits:
            if isinstance(edit, Append):
                with edit.path.open("a", encoding="utf-8") as file:
                    file.write(edit.text)
            elif isinstance(edit, Archive):
                edit.path.unlink()
        after = project.scan(**flags)
        left = {each.rule for each in after.findings if each.severity != "note"}
        assert left.isdisjoint((rule, "unreadable", "frontmatter-broken"))
        return after

    return mend


class Talks:
    """Writes transcripts where Claude Code keeps a project's."""

    def __init__(self, project):
        self.project, self.folder = project, own_folder(project.path).parent
        self.folder.mkdir(parents=True)

    def add(self, conversation, age, kind, content, **more):
        record = {"type": kind, "timestamp": f"{days_ago(age)}T12:00:00", "message": {"content": content}}
        file = self.folder / f"{conversation}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps({"cwd": str(self.project.path), **record, **more}) + "\n")
        return file

    def say(self, conversation, age, text="Go on", **more):
        return self.add(conversation, age, "user", text, **more)

    def call(self, conversation, age, tool, **given):
        return self.add(conversation, age, "assistant", [{"type": "tool_use", "name": tool, "input": given}])


@pytest.fixture
def talks(project):
    return Talks(project)
