import io
import shlex
import sys

import pytest

from memory_hygiene.cli import prompts
from memory_hygiene.state import plans
from tests.flow.runs import newest_state
from tests.helpers import TODAY, tree

pytestmark = pytest.mark.xdist_group("flow")


@pytest.fixture
def typed(monkeypatch):
    def keys(*lines):
        monkeypatch.setattr(prompts, "is_interactive", lambda: True)
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))

    return keys


def test_run_asks_for_each_item_and_enter_is_no(drifted, cli, typed):
    typed("", "y")
    status, output, errors = cli("run", drifted.memory, "--offline", "--as-of", TODAY)
    assert (status, errors.count("[y/N]")) == (1, 2)
    assert "+Login lives in `src/login.py`." in errors
    assert output.startswith("Checked 4 entries") and output.count("SNAPSHOT OK") == 2
    assert "src/auth.py" in (drifted.memory / "login.md").read_text()
    assert not (drifted.memory / "old.md").exists()
    kind, _, message = newest_state()
    assert kind == "COMPLETED" and "Applied: archive old.md" in message and "Not approved: update login.md" in message


def test_a_run_says_that_nothing_was_approved(drifted, cli, typed):
    typed("", "")
    cli("run", drifted.memory, "--offline", "--as-of", TODAY)
    kind, _, message = newest_state()
    assert kind == "COMPLETED" and message.startswith("Not approved: update login.md; archive old.md.")
    assert message.endswith("Nothing was approved.")


def test_a_yes_to_a_proposal_that_a_newer_run_replaced_names_its_page(drifted, cli, typed, monkeypatch):
    def yes_after_a_newer_plan(proposals, roots, settings):
        drifted.page("login.md", "Signing in lives in `src/auth.py`.", age=40, index=False)
        plans.save(settings.state_dir, plans.Plan(roots[0], drifted.scan().proposals))
        return [each.id for each in proposals if each.action == "update"]

    typed()
    monkeypatch.setattr(prompts, "walk", yes_after_a_newer_plan)
    status, output, _ = cli("run", drifted.memory, "--offline", "--as-of", TODAY)

    assert status == 2 and "it is no longer pending" in output and "failed" not in output
    kind, name, message = newest_state()
    assert (kind, name) == ("FAILED", "Not applied")
    assert message.startswith("Not applied: update login.md") and "a newer run replaced it" in message


def test_piped_answers_approve_nothing(drifted, hygiene, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n" * 9))
    hygiene("run")
    before = tree(drifted.path)
    assert len(hygiene("review")[1]["proposals"]) == 2
    assert tree(drifted.path) == before


def test_review_edits_and_dismisses(drifted, hygiene, typed, monkeypatch):
    hygiene("run")
    script = "import sys; open(sys.argv[1], 'a').write('Checked by me.\\n')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    typed("e", "y", "d")

    assert hygiene("review")[0] == 0

    assert (drifted.memory / "login.md").read_text().endswith("Login lives in `src/login.py`.\nChecked by me.\n")
    assert "archive" not in [each["action"] for each in hygiene("scan")[1]["proposals"]]
    drifted.page("old.md", "Status: superseded, for good.", age=40, index=False)
    assert "archive" in [each["action"] for each in hygiene("scan")[1]["proposals"]]


def test_proposals_from_one_commit_are_shown_and_accepted_together(drifted, typed, capsys):
    drifted.page("sessions.md", "Sessions start in `src/auth.py`.", age=40)
    drifted.commit("More notes", age=40)
    report = drifted.scan()
    typed("a", "y", "q")
    approved = prompts.walk(report.proposals, report.roots, drifted.settings())
    assert approved == [each.id for each in report.proposals if each.commit == drifted.moved]
    assert len(approved) == 2 and "+Sessions start in" in capsys.readouterr().err
