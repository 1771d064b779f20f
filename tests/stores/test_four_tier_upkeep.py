import itertools
import shutil

import pytest

from memory_hygiene.changes.apply import about_to_change
from tests.helpers import days_ago, found, tree
from tests.stores.agents import SCOUT, agent, approve, archived, at, upkeep


def lines(folder):
    return {line for file in folder.iterdir() for line in file.read_text().splitlines() if line.strip()}


def tidy(project, **flags):
    """Approves all upkeep, and shows that no more is then due."""
    approve(project, project.scan(SCOUT, **flags))
    assert upkeep(project.scan(SCOUT, **flags)) == []
    return {name: data.decode() for name, data in tree(project.path / SCOUT).items()}


@pytest.fixture
def overgrown(project):
    actions = "".join(
        f"- {days_ago(age)}: went through batch {age} of the inbox, sorted the leads and wrote to their owners\n"
        for age in (1, 3, *range(8, 102))
    )
    events = "".join(
        f"[{at(age)}] milestone: signed customer {age}\n" if age % 20 == 0 else f"[{at(age)}] ran: batch {age}\n"
        for age in range(90, 0, -1)
    )
    project.write(".claude/skills/mail/SKILL.md", "# Mail\n\nSend outreach mail on weekday mornings.\n")
    return agent(
        project,
        age=9,
        state="- Calling the vendor tomorrow.\n- Watching the queue.\n- watching the queue\n",
        actions=actions + "- an action with no date\n",
        pending=f"- Price list, deferred {days_ago(20)}\n  - ask finance\n- [x] Renewed the domain {days_ago(9)}\n",
        long_term=(
            "# Long term\n\n## Lessons\n- Run the tests before deploying.\n- Always run tests before a deploy\n"
            f"- {days_ago(50)}: send outreach mail on weekday mornings\n"
        ),
        events=f"[{at(95)}] lesson: calls fail on Fridays\n[{at(94)}] lesson: Calls fail on fridays.\n{events}",
    )


def test_an_overgrown_agent_comes_under_its_limits_and_loses_nothing(project, overgrown):
    before = lines(overgrown)
    assert (overgrown / "working.md").stat().st_size > 9 * 1024
    assert found(project.scan(SCOUT), "over-size")

    after = tidy(project)

    again = project.scan(SCOUT)
    assert found(again, "over-size") == found(again, "upkeep-due") == []
    assert len(after["working.md"]) < 5000
    assert "- an action with no date\n" in after["working.md"]
    for age in (20, 40, 60, 80):
        assert f"[{at(age)}] milestone: signed customer {age}\n" in after["events.log"]
        assert (f"{days_ago(age)} milestone: signed customer {age}\n" in after["long-term.md"]) == (age > 30)
    assert f"[{at(30)}] ran" in after["events.log"]
    assert f"[{at(31)}] ran" not in after["events.log"]
    assert f"- Calling the vendor {days_ago(8)}.\n" in after["working.md"]
    assert before - lines(overgrown) - set(archived(project).splitlines()) == {"- Calling the vendor tomorrow."}
    assert "tomorrow" in archived(project)


def test_any_two_proposals_can_be_approved_together(project, overgrown):
    report = project.scan(SCOUT)
    assert len(upkeep(report)) == 9
    for pair in itertools.permutations(upkeep(report), 2):
        assert about_to_change(pair, report.roots).refused == {}


def test_approving_one_at_a_time_ends_in_the_same_place(project, overgrown, tmp_path):
    shutil.copytree(overgrown, tmp_path / "saved")
    together = tidy(project)
    shutil.copytree(tmp_path / "saved", overgrown, dirs_exist_ok=True)
    report = project.scan(SCOUT)
    waiting = upkeep(report)
    while waiting:
        waiting = approve(project, report, waiting[:1]).remaining(waiting)
    assert lines(overgrown) == {line for text in together.values() for line in text.splitlines() if line}


@pytest.mark.parametrize(
    ("section", "text", "goes"),
    [
        ("state", f"- [x] Sent it {days_ago(8)}\n", True),
        ("state", f"- [X] Sent it {days_ago(7)}\n", False),
        ("state", f"- ✅ Sent it, {days_ago(30):%B %d, %Y}\n", True),
        ("state", f"1. Sent it: DONE {at(30)}\n   and a second line\n\t- with a step\n", True),
        ("state", "- [x] Sent it\n", False),
        ("state", "- [x] Sent it 03/04/2026\n", False),
        ("state", f"- [x] Wrote `notes/{days_ago(30)}.md`\n", False),
        ("state", f"- Not done yet, begun {days_ago(30)}\n", False),
        ("state", f"- Tell Ann when it is done ({days_ago(30)})\n", False),
        ("state", f"- Launch, begun {days_ago(30)}\n  - [x] a first step\n", False),
        ("state", f"- [x] Begun {days_ago(30)}, sent {days_ago(2)}\n", False),
        ("rules", f"- Since {days_ago(30)}: mark each lead done\n", False),
        ("actions", f"- {days_ago(30)} mailed\n  - [ ] follow up\n", False),
        ("actions", f"### Run {days_ago(30)}\n- mailed\n- called\n\n```\nlog\n```\n", True),
        ("actions", f"**{days_ago(30)}:**\n- mailed\n- called\n", True),
        ("actions", f"- {days_ago(30)} ran\n  ```\n  - {days_ago(40)} output\n  ```\n", True),
        ("actions", f"```\n- {days_ago(30)} a sample\n```\n", False),
        ("actions", f"- {days_ago(30)} ran\n  ```\n  never closed\n", False),
        ("actions", f"<!--\n- {days_ago(30)} a template\n-->\n", False),
    ],
)
def test_only_finished_and_dated_items_are_trimmed_and_each_goes_whole(project, section, text, goes):
    agent(project, **{section: text})
    after = tidy(project)["working.md"]
    if goes:
        assert text in archived(project)
        assert not set(text.split("\n")) & set(after.split("\n")) - {""}
    else:
        assert text in after


def test_a_table_keeps_its_header(project):
    head = "| Day | What |\n|---|---|\n"
    agent(project, actions=f"{head}| {days_ago(30)} | old |\n| {days_ago(1)} | new |\n")
    assert f"{head}| {days_ago(1)} | new |\n" in tidy(project)["working.md"]


def test_deferred_items_move_and_late_ones_stay_in_sight(project):
    moved = f"- Price list, deferred on {days_ago(15)}\n  - ask finance\n"
    staying = f"- Logo, deferred {days_ago(14)}\n- [ ] Tax return, due {days_ago(20)}\n- Some day: a blog\n"
    agent(project, pending=moved + staying, long_term=None)
    after = tidy(project)
    assert staying in after["working.md"]
    assert "Price list" not in after["working.md"]
    assert after["long-term.md"].startswith(f"## Deferred\n\n{moved}")


def test_repeats_fold_into_the_latest_and_different_deadlines_do_not(project):
    rent = f"- Pay rent by {days_ago(-5)}\n- Pay rent by {days_ago(-35)}\n"
    agent(project, actions=f"- {days_ago(3)}: synced\n- {days_ago(1)}: Synced.\n", pending=rent)
    after = tidy(project)["working.md"]
    assert f"Actions\n- {days_ago(1)}: Synced.\n" in after
    assert rent in after


def test_recent_runs_go_early_only_when_the_file_stays_too_large(project):
    runs = [f"- {days_ago(age)}: run {age}, {'and more ' * size}\n" for size in (1, 120) for age in range(1, 7)]
    agent(project, actions="".join(runs[:6]))
    assert upkeep(project.scan(SCOUT)) == []
    agent(project, actions="".join(runs[6:]))
    assert [each.rule for each in upkeep(project.scan(SCOUT))] == ["over-size"]
    assert "".join(runs[6:9]) + "\n## Pending" in tidy(project)["working.md"]


def test_malformed_events_stay_and_a_setting_names_more_milestones(project):
    kept = f"no time here\n[{days_ago(60)}] ran: no hour\n[{at(60)}] Ran: capital\n[{at(60)}] shipped: version two\n"
    agent(project, events=f"{kept}[{at(59)}] ran: batch", long_term="# Long\n\n## Milestones\n- first\n\n## Other\n")
    after = tidy(project, milestone_verbs="shipped")
    assert after["events.log"] == kept
    assert f"- first\n- {days_ago(60)} milestone: shipped: version two\n\n## Other" in after["long-term.md"]


def test_only_a_recurring_lesson_or_a_milestone_is_promoted(project):
    agent(
        project,
        actions=f"- {days_ago(10)} Lesson: quote prices in euros\n- {days_ago(12)} Milestone: first sale\n",
        events=f"[{at(40)}] learned: quote the prices in euros\n[{at(41)}] lesson: call before noon\n",
    )
    after = tidy(project)
    assert after["long-term.md"].count("prices in euros") == 1
    assert f"- {days_ago(12)} milestone: first sale\n" in after["long-term.md"]
    assert "noon" not in after["long-term.md"] + after["events.log"]


@pytest.mark.parametrize(
    "other",
    [
        "Never deploy the billing service to staging before the migration has run",
        "Deploy the billing service to production before the migration has run",
        "Deploy the billing service to staging after the migration has run",
        "Run the migration before the billing service has deployed to staging",
    ],
)
def test_lessons_that_differ_in_meaning_are_not_merged(project, other):
    agent(project, long_term=f"- Deploy the billing service to staging before the migration has run\n- {other}\n")
    assert found(project.scan(SCOUT), "upkeep-due") == []


OPPOSITES = [
    ("Copy the leads to the sheet", "Copy the leads from the sheet"),
    ("Sales reviews what finance wrote", "Finance reviews what sales wrote"),
    ("Page Ann when load >= 5", "Page Ann when load > 5"),
    ("Clean up with `git branch -d`", "Clean up with `git branch -D`"),
    ("Hold all mail until 2026-09-01", "Hold all mail until 2026-10-01"),
    ("Calling new leads on Fridays", "Calling new leads on Fridays fails"),
]


@pytest.mark.parametrize(("one", "other"), OPPOSITES)
def test_a_lesson_is_covered_only_by_the_same_words_and_signs(project, one, other):
    project.write(".claude/skills/mail/SKILL.md", f"# Mail\n\n- {other}\n")
    agent(project, state=f"- {one}\n- {other}\n", long_term=f"- {days_ago(50)}: {one}\n")
    assert upkeep(project.scan(SCOUT)) == []
    project.write(".claude/skills/mail/SKILL.md", "# Mail\n")
    agent(project, long_term=f"- {one}\n- {other}\n")
    assert upkeep(project.scan(SCOUT)) == []


@pytest.mark.parametrize("form", ["### {}\n", "{}:\n", "**{}**\n\n"])
def test_the_same_bullet_under_do_and_under_do_not_differs(project, form):
    do, dont = (f"{form.format(label)}- {days_ago(3)}: mail new leads on Fridays\n\n" for label in ("Do", "Don't"))
    project.write(".claude/skills/mail/SKILL.md", f"# Mail\n\n{form.format('Avoid')}- Mail new leads on Fridays\n")
    agent(project, state=do + dont, long_term=f"# Long\n\n- {days_ago(3)}: mail new leads on Fridays\n\n{do}{dont}")
    assert found(project.scan(SCOUT), "upkeep-due") == []


def test_a_step_that_comes_twice_is_no_repeat(project):
    agent(project, state="1. Restart it\n2. Migrate\n3. Restart it\n")
    assert upkeep(project.scan(SCOUT)) == []


def test_a_milestone_is_not_recorded_by_its_opposite(project):
    day = days_ago(12)
    agent(project, actions=f"- {day} Milestone: margin > 5%\n", long_term=f"- {day} milestone: margin < 5%\n")
    assert "margin > 5%" in tidy(project)["long-term.md"]


def test_a_promoted_lesson_takes_its_context_along(project):
    agent(project, state=f"Don't:\n- {days_ago(2)} Lesson: call at noon\n- {days_ago(1)} Lesson: call at noon\n")
    assert "Don't: Lesson: call at noon" in tidy(project)["long-term.md"]


def test_an_undated_lesson_that_a_skill_covers_is_flagged_and_kept(project, tmp_path):
    (tmp_path / "skills/mail").mkdir(parents=True)
    (tmp_path / "skills/mail/SKILL.md").write_text("Be kind. Send outreach mail on weekday mornings.\n")
    agent(project, long_term="- Send outreach mail on weekday mornings\n")
    report = project.scan(SCOUT, skill_folders=str(tmp_path / "skills"))
    assert ["`mail`" in each.message for each in found(report, "upkeep-due")] == [True]
    assert upkeep(report) == []


def test_a_secret_is_neither_copied_nor_trimmed_with_its_item(project):
    token = "ghp_" + "a1B2c3D4e5" * 4
    agent(project, pending=f"- Deferred {days_ago(30)}: rotate {token}\n")
    assert [each.rule for each in upkeep(project.scan(SCOUT))] == ["secret"]


def test_nothing_is_trimmed_whose_copy_has_nowhere_to_go(project):
    agent(project, actions=f"- {days_ago(12)} Milestone: first sale\n", long_term=b"\0\1\2\xff")
    assert upkeep(project.scan(SCOUT)) == upkeep(project.scan(f"{SCOUT}/working.md")) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_upkeep_keeps_the_form_of_each_file(project, overgrown, tmp_path, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    originals = {file: file.read_text() for file in overgrown.iterdir()}
    clean = tidy(project)
    for file, text in originals.items():
        project.write(file, saved(text), age=0)
    approve(project, project.scan(SCOUT))
    assert tree(overgrown) == {name: saved(text) for name, text in clean.items()}
