"""A four-tier agent to test with, and the way to approve its proposals."""

from memory_hygiene.changes import snapshot
from memory_hygiene.changes.apply import apply
from memory_hygiene.changes.writer import locked
from tests.helpers import days_ago

SCOUT = "data/agents/scout"
CORE = (
    "# Scout\n\n## Last Updated\n{stamp}\n\n## Identity\nA scout.\n\n## Mission\nFind leads.\n\n"
    "## Ownership Boundaries\nLeads only.\n\n## Core Heuristics\n- Ask twice.\n\n## Key Rules\n- Be brief.\n"
)


def at(age):
    return f"{days_ago(age)}T12:00:00Z"


def working(age=0, state="- Idle.\n", actions="", pending="", rules="- Be brief.\n"):
    return (
        f"# Working\n\n## Last Updated\n{at(age)}\n\n## Current State\n{state}\n## Recent Actions\n{actions}\n"
        f"## Pending / Deferred\n{pending}\n## Active Rules\n{rules}"
    )


def agent(project, folder=SCOUT, long_term="# Long term\n", events="", **sections):
    project.write(f"{folder}/core.md", CORE.format(stamp=at(0)))
    project.write(f"{folder}/working.md", working(**sections))
    if long_term is not None:
        project.write(f"{folder}/long-term.md", long_term, age=0)
    project.write(f"{folder}/events.log", events, age=0)
    return project.path / folder


def upkeep(report):
    return [each for each in report.proposals if each.action == "update"]


def approve(project, report, proposals=None):
    settings, roots = project.settings(), [root for root in report.roots if root.state == "EXISTS"]
    with locked(settings.state_dir, [root.path for root in roots]) as writer:
        saved = snapshot.take(roots, settings.state_dir).path
        applied = apply(writer, upkeep(report) if proposals is None else proposals, roots, settings, saved)
    assert applied.refused == {}
    return applied


def archived(project):
    return "".join(file.read_text() for file in (project.path / "data/agents/.archive").rglob("*") if file.is_file())
