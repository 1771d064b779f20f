import io
import shlex
import sys
from datetime import timedelta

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
    assert "Login lives in `src/[-auth-]{+login+}.py`." in errors
    assert output.startswith("Checked 4 entries") and output.count("SNAPSHOT OK") == 2
    assert "Applied 1 proposal:\n  old.md: archived" in output and "1 error is left" in output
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


def test_review_follows_a_scan_and_asks_again_where_two_repairs_meet(project, cli, typed, monkeypatch):
    project.write("src/auth.py", "def log_in():\n    return True\n")
    project.write("src/prices.py", "def total():\n    return 0\n")
    page = project.page("a.md", "Login lives in `src/auth.py`, and totals in `src/prices.py`.", age=5)
    project.commit("Start", age=5)
    for old, new in (("auth", "login"), ("prices", "totals")):
        project.git("mv", f"src/{old}.py", f"src/{new}.py")
        project.commit(f"Rename {old}", age=2)
    script = "import sys; f = sys.argv[1]; t = open(f).read(); open(f, 'w').write(t.replace('Login l', 'Sign-in l'))"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    flags = ("--offline", "--as-of", TODAY)
    typed("e", "y", "y", "y")  # the owner's edit rewrites the whole line

    status, output, errors = cli("review", *flags)

    assert (status, "Refused" in output) == (0, False) and output.endswith("No error is left.\n")
    assert "need 1 more repair" in errors and output.count("SNAPSHOT OK") == output.count("  a.md: updated") == 2
    assert "Sign-in lives in `src/login.py`, and totals in `src/totals.py`." in page.read_text()
    assert cli("scan", *flags)[0] == 0
    assert cli("review", "--offline", "--as-of", TODAY + timedelta(7))[1].startswith("Nothing is pending")
