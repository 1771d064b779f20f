import json

import pytest

from memory_hygiene.changes import apply, snapshot, writer
from memory_hygiene.layouts.claude_settings import own_folder
from tests.helpers import days_ago


@pytest.fixture
def mend(project):
    """Applies what is proposed for one rule, and returns the next scan."""

    def mend(rule, **flags):
        report, settings = project.scan(**flags), project.settings(**flags)
        proposals = [each for each in report.proposals if each.rule == rule]
        assert proposals
        with writer.locked(settings.state_dir, [project.memory]) as held:
            taken = snapshot.take(report.roots, settings.state_dir)
            apply.apply(held, proposals, report.roots, settings, taken.path)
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
