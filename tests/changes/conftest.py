import pytest

from memory_hygiene.changes.propose import Proposer
from memory_hygiene.core.model import Archive, Finding, Repair
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import opened
from memory_hygiene.layouts.roots import enumerate_roots


@pytest.fixture
def offer(project):
    """Makes a proposal through the real proposer: to replace text in a page or, given none, to archive it."""

    def make(name, old=None, new="", root=None, rule="", keep=False):
        settings = project.settings()
        with opened(enumerate_roots([root or project.memory], settings), settings) as (memory,):
            classify(memory)
            page = memory.by_path[memory.root.folder / name]
            start = page.text.index(old or "")
            edit = page.splice(start, start + len(old), new, keep=keep) if old else Archive(page.path, page.digest)
            finding = Finding(rule, "warning", page.path, None, old or "", "why")
            return Proposer(memory).make(finding, Repair("update" if old else "archive", (edit,)))

    return make
