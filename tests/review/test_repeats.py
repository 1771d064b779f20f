import pytest

from tests.helpers import approve, found

RULE = "- Leave the build to the user.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"## A\n{RULE}- Answer in Dutch.\n{RULE}{RULE}", f"## A\n{RULE}- Answer in Dutch.\n"),
        (f"{RULE}\n* leave the **build** to\n  the user\n\n{RULE}\n- Other.\n", f"{RULE}\n- Other.\n"),
        (f"{RULE}  - It is slow.\n{RULE}  - It is slow.\n- Other.\n", f"{RULE}  - It is slow.\n- Other.\n"),
        (f"## A\n{RULE}## A\n{RULE}- Other.\n", f"## A\n{RULE}## A\n- Other.\n"),
        (f"{RULE}{RULE}".replace("\n", "\r\n"), RULE.replace("\n", "\r\n")),
        (f"## Notes\n{RULE}## Gemini Added Memories\n{RULE}{RULE}", f"## Notes\n{RULE}## Gemini Added Memories\n"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("name", ["GEMINI.md", ".claude/memory/MEMORY.md"])
def test_the_later_copies_go(project, name, before, after):
    file = project.write(name, before)
    report = project.scan(file)
    assert len(found(report, "duplicate")) == 1
    approve(project, report, [each for each in report.proposals if each.rule == "duplicate"])
    assert file.read_bytes().decode() == after


@pytest.mark.parametrize(
    "text",
    [
        f"## A\n{RULE}## B\n{RULE}",
        f"## A\n{RULE}## B\n{RULE}\n" + ("word " * 200 + "\n\n") * 110,  # too long for its outline to be kept
        f"## Web\n## Rules\n{RULE}## API\n## Rules\n{RULE}",
        f"On Linux:\n{RULE}\nOn Windows:\n{RULE}",
        f"- Web\n  {RULE}- API\n  {RULE}",
        f"{RULE}  - On Linux.\n{RULE}  - On Windows.\n",
        f"```\n{RULE}{RULE}```\n",
        "1. Run the tests.\n2. Fix them.\n3. Run the tests.\n",
        "## Steps\n- Run the tests.\n- Fix them.\n- Run the tests.\n",
        "- Pass `-v` to make.\n- Pass `-V` to make.\n- N/A\n- N/A\n",
        "- Token: ghp_" + "aB3dE5fG7hJ9" * 3 + "\n- Token: ghp_" + "kL1mN2pQ4rS6" * 3 + "\n",
        "## Deploy\n- Restart the server.\n- Migrate.\n- Restart the server.\n",
        f"The web app is special.\n\n{RULE}\nThe API is plain.\n\n{RULE}",
    ],
    ids=range(13),
)
def test_the_same_words_in_another_place_are_no_copy(project, text):
    assert not found(project.scan(project.write("AGENTS.md", text)), "duplicate")


def test_three_copies_in_three_sections_are_a_note(project):
    text = "".join(f"## {name}\n- Leave the Gradle build to the user.\n" for name in ("Web", "API", "Jobs"))
    (finding,) = found(project.scan(project.write("AGENTS.md", text)), "duplicate")
    assert (finding.severity, finding.repair) == ("note", None)


def test_what_a_person_said_is_only_flagged(project):
    project.page("a.md", RULE * 2, type="feedback")
    report = project.scan()
    assert found(report, "duplicate") and not report.proposals
