import pytest

from memory_hygiene.changes.restore import restore
from memory_hygiene.layouts.four_tier import format as tiers
from tests.agent.conftest import TOKEN
from tests.helpers import found, tree

WORKING = """# Scout
**Last updated:** 2026-06-01

## Current State
- old state

## Recent Actions
- 2026-05-01 first
  with a second line
- 2026-05-02 second
- 2026-05-03 third

## Notes of my own
keep me"""


@pytest.fixture
def scout(project):
    return project.path / "data" / "agents" / "scout"


def body(file, title):
    section = tiers.section(text := file.read_text(), title)
    return text[section.body : section.end].strip().split("\n")


def test_a_new_agent_starts_from_the_sections(project, cli, scout):
    loaded = cli("load", "scout")
    titles = [line[3:] for line in loaded.out.split("\n") if line.startswith("## ")]
    assert titles == [*tiers.SECTIONS[tiers.CORE], *tiers.SECTIONS[tiers.WORKING]]
    assert "does not exist" in loaded.err and not scout.exists()
    assert cli("save", "scout", "--state", "idle", "--event", "Started: first run", "--as-of", "2026-06-15").status == 0
    assert sorted(tree(scout)) == sorted(tiers.TIERS)
    assert tiers.event((scout / "events.log").read_text())[1:] == ("started", "first run", "")
    assert not found(project.scan(scout), "malformed")
    assert cli("load", "scout").out == f"{(scout / 'core.md').read_text()}\n{(scout / 'working.md').read_text()}"


def test_saving_again_replaces_the_state_and_keeps_three_runs(project, cli, scout):
    for run in range(5):
        cli("save", "scout", "--state", f"- state {run}\n- steady", "--event", f"ran: {run}", "--pending", "ask Ops")
    working = scout / "working.md"
    assert body(working, tiers.STATE) == ["- state 4", "- steady"]
    assert [line[-1] for line in body(working, tiers.ACTIONS)] == ["4", "3", "2"]
    assert len(body(working, tiers.PENDING)) == 1
    assert len((scout / "events.log").read_text().splitlines()) == 5
    assert not (scout.parent / ".archive").exists()


def test_a_hand_kept_file_keeps_its_form_and_loses_no_run(project, cli, scout):
    project.write(scout / "core.md", "# Scout\n")
    project.write(scout / "working.md", WORKING.replace("\n", "\r\n"))
    before = tree(project.path)
    cli("save", "scout", "--state", "new state", "--event", "fourth", "--as-of", "2026-06-15")
    stamp = tiers.stamp((scout / "working.md").read_text()).written
    dropped = "- 2026-05-01 first\n  with a second line\n"
    expected = WORKING.replace("2026-06-01", stamp).replace("old", "new").replace(dropped, "")
    expected = expected.replace("third\n", "third\n- 2026-06-15 saved: fourth\n") + "\n"
    assert stamp.startswith("2026-06-15T")
    assert (scout / "working.md").read_bytes() == expected.replace("\n", "\r\n").encode()
    assert list(tree(scout.parent / ".archive").values()) == [dropped.encode()]
    restore(project.settings())
    assert tree(project.path) == before


@pytest.mark.parametrize(
    ("agent", "state", "event", "cause"),
    [
        ("scout", " ", "ran", "never moved alone"),
        ("scout", "fine", "", "never moved alone"),
        ("scout", "a\nb\nc\nd\ne\nf", "ran", "takes 5"),
        ("scout", "fine", f"rotated: {TOKEN}", "secret"),
        ("../scout", "fine", "ran", "not an agent's name"),
    ],
)
def test_refusals_write_nothing(project, cli, agent, state, event, cause):
    done = cli("save", agent, "--state", state, "--event", event)
    assert done.status == 2 and cause in done.err
    assert tree(project.path) == {}


def test_limits_are_kept_or_warned_of(project, cli, scout):
    done = cli("save", "scout", "--state", "word " * 800, "--event", "found: " + "more " * 40)
    assert "working.md is 4," in done.out and "near its limit" in done.out
    assert tiers.event((scout / "events.log").read_text()).problem == ""


def test_remember_sorts_state_from_what_lasts(cli, scout, remember):
    cli("save", "scout", "--state", "idle", "--event", "started")
    assert remember("Currently working on feeds", root=scout) == scout / "working.md"
    for _ in range(2):
        assert remember("Feeds may have empty titles", root=scout) == scout / "long-term.md"
    assert (scout / "long-term.md").read_text().count("empty titles") == 1
    loaded = cli("load", "scout").out
    assert "working on feeds" in loaded and "empty titles" not in loaded
