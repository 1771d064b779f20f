"""Seeded files made of ordinary and odd markdown: whatever upkeep does to them, no line is lost and it settles."""

import random

import pytest

from tests.helpers import days_ago
from tests.stores.agents import SCOUT, agent, approve, archived, at, upkeep

OPENINGS = ["- ", "- ", "- [x] ", "- [ ] ", "  - ", "\t* ", "1. ", "### ", "", "  ", "| ", "> - ", "**"]
WORDS = [
    "{day} mailed Ann", "{day}: done with the list", "Lesson: quote prices in euros", "{day} lesson: call before noon",
    "{day} Milestone: first sale", "deferred {day}: the logo", "watch the queue", "{day} milestone: booked 2026-09-01",
    "last updated the list {day}",
]  # fmt: skip
ODD = ["", "", "```", "---", "<!--", "-->", "|---|---|", "## Lessons", "## Milestones", "## Deferred"]


def text(dice):
    def line():
        day = days_ago(dice.choice([1, 9, 20, 50]))
        return dice.choice(ODD) if dice.random() < 0.15 else dice.choice(OPENINGS) + dice.choice(WORDS).format(day=day)

    return "".join(f"{line()}\n" for _ in range(dice.randrange(8)))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_upkeep_loses_no_line_and_settles(project, seed):
    dice = random.Random(seed)
    verbs = dice.choices(["ran", "milestone", "lesson", "Bad"], k=6)
    events = "".join(
        f"[{at(dice.randrange(60))}] {verb}: {dice.choice(WORDS).format(day=days_ago(3))}\n" for verb in verbs
    )
    sections = {name: text(dice) for name in ("state", "actions", "pending", "rules")}
    folder = agent(project, events=events, long_term=text(dice)[: dice.choice([-1, None])], **sections)
    before = {line for file in folder.iterdir() for line in file.read_text().split("\n") if line.strip()}

    for _ in range(4):
        if not upkeep(report := project.scan(SCOUT)):
            break
        approve(project, report)

    assert upkeep(report) == []
    after = "\n".join([*(file.read_text() for file in folder.iterdir()), archived(project)])
    assert before <= set(after.split("\n"))
