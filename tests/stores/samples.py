"""One sample of each layout. A new store needs a row here, or the contract tests fail."""

from collections.abc import Callable
from typing import NamedTuple

from memory_hygiene.layouts.claude_projects import slug
from tests.helpers import days_ago
from tests.stores import sage_store
from tests.stores.agents import CORE, at

DAY = days_ago(20)


class Sample(NamedTuple):
    root: str  # from the project's top; `~` is the home folder
    page: str  # the page that a test writes
    others: dict[str, str] = {}  # noqa: RUF012
    entries: int = 1
    form: Callable[[str, str], str] = lambda body, day: f"---\nmetadata:\n  modified: {day}\n---\n{body}\n"
    any_name: bool = True  # may the page be called anything?
    has_project: bool = True


def _claim(body, day):
    return (
        f"# {body}\n\n**Applies when:** always\n**Root cause:** habit\n**Occurrences:** 1\n"
        f"**Last confirmed:** {day}\n\n{body}\n\n## Evidence\n\n- {DAY} seen once\n"
    )


def _index(place=""):
    return f"- [Note]({place}{{page}}) — a note · occurrences: 1\n"


SAMPLES = {
    "folder": Sample("memory", "note.md"),
    "claude-auto": Sample("~/.claude/projects/{slug}/memory", "note.md", {"MEMORY.md": _index()}),
    "claude-subagent": Sample(".claude/agent-memory/scout", "note.md", {"MEMORY.md": _index()}),
    "claim-pages": Sample("memory", "note.md", {"../MEMORY.md": _index("memory/")}, form=_claim),
    "cline": Sample("memory-bank", "techContext.md", {"progress.md": "All is well.\n"}, 2),
    "serena": Sample(".serena/memories", "note.md"),
    "openclaw": Sample("memory", "note.md", {"../MEMORY.md": "Be kind.\n", "2026-06-01.md": "A quiet day.\n"}, 2),
    "gemini": Sample("~/.gemini/tmp/shop/memory", "note.md", {"../.project_root": "{project}"}),
    "codex": Sample("~/.codex/memories", "memory_summary.md", has_project=False),
    "instructions": Sample(".cursor/rules", "note.md"),
    "four-tier": Sample(
        "data/agents/scout",
        "long-term.md",
        {"core.md": CORE.format(stamp=at(0)), "events.log": f"[{at(1)}] ran: a batch\n"},
        3,
        lambda body, day: f"## Last Updated\n{day}\n\n## Lessons\n- {body}\n",
        any_name=False,
    ),
    "sage": Sample(
        sage_store.STORE,
        "memories.jsonl",
        form=lambda body, day: sage_store.log_text([sage_store.record("note", body, updatedAt=day)]),
        any_name=False,
    ),
}


def build(layout, project, home, body, *, day=str(DAY), page=None, save=str.encode):
    """Writes the sample and returns its root."""
    sample = SAMPLES[layout]
    root = project.path / sample.root.replace("~", str(home)).format(slug=slug(project.path))
    page = page or sample.page
    root.mkdir(parents=True, exist_ok=True)
    for name, text in sample.others.items():
        filled = text.format(page=page.replace(" ", "%20"), project=project.path)
        project.write(root / name, filled.encode() if "{project}" in text else save(filled), age=0)
    project.write(root / page, save(sample.form(body, day)), age=0)
    return root
