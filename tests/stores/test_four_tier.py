from datetime import UTC, datetime

import pytest

from memory_hygiene.layouts.four_tier import format
from tests.helpers import TODAY, days_ago, entry, found
from tests.stores.agents import CORE, SCOUT, agent, at, upkeep


def test_each_agent_is_a_root_and_a_tidy_one_is_clean(project):
    agent(project, events=f"[{at(1)}] ran: a batch\n")
    agent(project, "data/agents/clerk")
    project.write("data/agents/.archive/scout/working.md")
    project.write("data/agents/prompts/hello.md")
    for given in ("data/agents", "data"):
        report = project.scan(given)
        assert [(root.path.name, root.entries) for root in report.roots] == [("clerk", 4), ("scout", 4)]
        assert report.findings == ()
    types = {each.path.name: each.type for each in report.entries}
    assert (types["core.md"], types["working.md"], types["long-term.md"]) == ("feedback", "project", "reference")


@pytest.mark.parametrize(("age", "freshness"), [(14, "FRESH"), (15, "STALE")])
def test_the_stamp_gives_the_age(project, age, freshness):
    agent(project, age=age)
    row = entry(project.scan(SCOUT), "working.md")
    assert (row.age_days, row.age_source, row.freshness) == (age, "stamp", freshness)


@pytest.mark.parametrize(
    ("file", "text", "freshness"),
    [
        ("crontab", "0 9 * * * run-agent scout\n", "STALE"),
        ("data/cron/jobs.json", '[{"agent": "Scout", "schedule": "0 9 * * *"}]', "STALE"),
        ("crons/scout.md", "schedule: daily\n", "STALE"),
        (".github/workflows/daily.yml", "on:\n  schedule:\n    - cron: '0 9 * * *'\n run: go --agent scout\n", "STALE"),
        (".github/workflows/ci.yml", "on: push\n run: go --agent scout\n", "FRESH"),
        ("crontab", "# 0 9 * * * run-agent scout\n0 9 * * * run-agent scout-two\n", "FRESH"),
        ("docs/cron.md", "We could schedule scout.\n", "FRESH"),
        ("acronyms.txt", "scout\n", "FRESH"),
    ],
)
def test_a_cron_file_that_names_the_agent_leaves_it_three_days(project, file, text, freshness):
    agent(project, age=4)
    project.write(file, text)
    assert entry(project.scan(SCOUT), "working.md").freshness == freshness


@pytest.mark.parametrize(("age", "freshness"), [(3, "FRESH"), (4, "STALE")])
def test_a_setting_schedules_an_agent(project, age, freshness):
    agent(project, age=age)
    assert entry(project.scan(SCOUT, scheduled_agents="clerk,scout"), "working.md").freshness == freshness


@pytest.mark.parametrize(
    ("words", "age", "freshness"),
    [
        (f"[ ] Send the report, due {days_ago(-1)}", 2, "STALE"),
        (f"[x] Send the report, due {days_ago(-1)}", 2, "FRESH"),
        (f"[ ] Send the report, due {days_ago(-9)}", 2, "FRESH"),
        ("Calling the vendor today", 2, "STALE"),
        ("Calling the vendor today", 0, "FRESH"),
        ("We ship this week", 2, "STALE"),
        ("We ship next week", 2, "FRESH"),
    ],
)
def test_its_own_words_make_working_stale(project, words, age, freshness):
    agent(project, age=age, state=f"- {words}\n")
    assert TODAY.weekday() == 0
    assert entry(project.scan(SCOUT, as_of=days_ago(-3)), "working.md").freshness == freshness


def test_limits_are_flagged_and_core_is_never_edited(project):
    agent(project, state="".join(f"- thing {each}\n" for each in "abcdef"), long_term="word " * 2049)
    project.write(f"{SCOUT}/core.md", CORE.format(stamp=at(0)) + f"- [x] done {days_ago(40)}\n" * 250)
    report = project.scan(SCOUT)
    assert {each.subject for each in found(report, "over-size")} == {"core.md", "long-term.md", "Current State"}
    assert upkeep(report) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ran: a batch", "square brackets"),
        ("[soon] ran: a batch", "not a date"),
        ("[03/04/2026 09:00 UTC] ran: a batch", "day/month"),
        ("[2026-06-01] ran: a batch", "no time"),
        ("[2026-06-01T09:00:00] ran: a batch", "no zone"),
        ("[2026-06-01T09:00:00Z] a batch", "verb: text"),
        ("[2026-06-01T09:00:00Z] Ran: a batch", "lower case"),
        ("[2026-06-01T09:00:00Z] ran: " + "x" * 120, "under 120"),
    ],
)
def test_a_malformed_event_is_named_with_its_cause(project, line, cause):
    agent(project, events=f"# Events\n\n[2026-06-01 09:00 +02:00] ran: fine\n{line}\n")
    (finding,) = found(project.scan(SCOUT), "malformed")
    assert finding.line == 4
    assert cause in finding.message


@pytest.mark.parametrize(
    "text",
    [
        "## Last Updated\n2026-06-01T12:00:00Z\n",
        "## last updated\n\n- `2026-06-01T12:00:00+00:00` (run 41)\n",
        "# Scout\n**Last updated:** 2026-06-01\n",
        "_Last updated: June 1, 2026 by scout_\n",
        "Last Updated: 2026/06/01.\n",
    ],
)
def test_stamps_as_people_write_them(text):
    stamp = format.stamp(text)
    assert str(stamp.day) == "2026-06-01"
    assert text[stamp.start : stamp.end] == stamp.written


@pytest.mark.parametrize(("stamp", "cause"), [("03/04/2026", "day/month"), ("", "no time")])
def test_an_unclear_stamp_is_named(project, stamp, cause):
    agent(project)
    project.write(f"{SCOUT}/core.md", CORE.format(stamp=stamp))
    assert [cause in each.message for each in found(project.scan(SCOUT), "malformed")] == [True]


def test_an_event_line_reads_back_or_is_refused():
    noon = datetime(2026, 6, 15, 12, tzinfo=UTC)
    assert format.event(format.event_line(noon, "Ran", "two\nlines")) == (TODAY, "ran", "two lines", "")
    with pytest.raises(ValueError, match="under 120"):
        format.event_line(noon, "ran", "x" * 120)
