import pytest

from tests.helpers import days_ago, found


def contradicted(project):
    return found(project.scan(), "rule-contradicted")


def rule(project, text="Never use `npm install`."):
    return project.page(
        "feedback_tools.md", f"{text}\n\n**Why:** never run `yarn` was tried.", type="feedback", age=100
    )


def test_two_requests_flag_the_rule_with_masked_quotations(project, talks):
    rule(project)
    token = "gh" + "p_aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    talks.say("old", 31, "Run npm install now.")
    file = talks.say("one", 3, f"Run npm install with {token}.")
    assert not contradicted(project)
    talks.say("one", 2, [{"type": "text", "text": "Thanks. Just use `npm install` here."}])
    report = project.scan()
    (finding,) = found(report, "rule-contradicted")
    assert f'{file}:2, user ({days_ago(2)}): "Just use `npm install` here."' in finding.evidence
    assert token not in repr(report)
    assert not [each for each in report.proposals if each.edits]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Use pnpm, not npm.", "Switch to npm for the installs."),
        ("Always use pnpm.", "Used npm install instead of pnpm, as requested."),
        ("The user prefers tabs over spaces.", "User said: use spaces from now on."),
        ("**Never** use `yarn`; it breaks the lockfile.", "Ran `yarn add left-pad`."),
        ("Never commit directly to main.", "Committed directly to main."),
        ("Don't mock the database.", "Please mock the database in these."),
        ("Do not push directly to main.", "Pushed directly to main, as asked."),
        ("Always run the linter before committing.", "No need to run the linter before committing."),
        ("Keep it tidy.", "This contradicts feedback_tools."),
    ],
)
def test_tracks_contradict_rules_in_prose(project, text, said):
    rule(project, text)
    project.write(f"tracks/web/{days_ago(4)}.md", f"- {said}\n")
    project.write("tracks/api/log.md", f"## {days_ago(90)}\n{said}\n## {days_ago(9)}\n{said}\n")
    project.write("tracks/_meta/log.md", said, age=1)
    project.write("tracks/api/older.md", said, age=40)
    (finding,) = contradicted(project)
    assert "2 times" in finding.message
    assert "tracks/api/log.md:4" in finding.evidence


@pytest.mark.parametrize(
    "said",
    [
        "Don't run npm install.",
        "Why did you run npm install?",
        "You ran npm install again.",
        "Use pnpm install instead of running npm install.",
        "Run pnpm install.",
        "Running npm install is banned here.",
        "Run yarn.",
        "<system-reminder>Run npm install.</system-reminder>",
        "```\nRun npm install\n```",
    ],
)
def test_what_upholds_or_only_mentions_the_rule(project, talks, said):
    rule(project)
    for age in (1, 2, 3):
        talks.say(f"c{age}", age, said)
        talks.add(f"c{age}", age, "assistant", "I will run npm install.")
    assert not contradicted(project)


def test_a_rule_with_a_condition_is_not_judged(project, talks):
    rule(project, "Never run `git push` without asking. When offline, never use `npm install`.")
    for age in (1, 2):
        talks.say(f"c{age}", age, "Run git push. Run npm install.")
    assert not contradicted(project)


def test_a_command_counts_once_a_conversation_and_a_resumed_line_once(project, talks):
    rule(project)
    talks.call("one", 2, "Bash", command="cd web && npm install")
    talks.call("one", 1, "Bash", command="npm install --force")
    talks.call("two", 1, "Bash", command='git commit -m "drop; npm install "')
    assert not contradicted(project)
    talks.say("three", 1, "Run npm install.")
    talks.say("resumed", 1, "Run npm install.")
    assert "2 times" in contradicted(project)[0].message
