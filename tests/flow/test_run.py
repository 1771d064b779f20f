import json
import re
import stat
import subprocess
from datetime import timedelta

import pytest

from memory_hygiene.state import runlog
from tests.flow.runs import api, eventually, newest_run, newest_state, of_run, proposal
from tests.helpers import TODAY, tree

pytestmark = pytest.mark.xdist_group("flow")


def test_a_run_stamps_proposes_and_records_then_apply_and_restore(drifted, hygiene):
    before, mtime = tree(drifted.memory), (drifted.memory / "money.md").stat().st_mtime_ns

    status, report = hygiene("run")

    assert (status, report["run"]["state"]) == (1, "pending")
    assert [each["verdict"] for each in report["entries"]] == ["DRIFTED", "NOT-CHECKED", "VERIFIED", "UNVERIFIABLE"]
    stamped = before["money.md"].replace(b"project\n", f"project\n  verified_at: {TODAY}\n".encode())
    assert tree(drifted.memory) == before | {"money.md": stamped}
    assert (drifted.memory / "money.md").stat().st_mtime_ns == mtime
    log = runlog.read(drifted.state / f"memory_hygiene_{TODAY}.md")
    assert log.counts == dict.fromkeys(runlog.COUNTS, 0) | {"entries_checked": 4, "drifted": 1}
    assert drifted.moved[:7] in log.path.read_text()
    tarball = next(drifted.state.glob("memory_snapshot_*.tgz"))
    assert stat.S_IMODE(tarball.stat().st_mode) == 0o600
    assert "memory/money.md" in subprocess.check_output(["tar", "tzf", tarball], text=True)

    with api() as client:
        run = newest_run(client)
        names = eventually(
            lambda: (got := {each["name"] for each in of_run(client, "task_runs", run["id"])}) >= {"record"} and got
        )
        keys = {each["key"] for each in of_run(client, "artifacts", run["id"])}
    assert {"enumerate", "G1 roots", "classify", "verify memory/", "snapshot", "stamp", "propose"} <= names
    assert {"roots", "roster", "findings", "snapshot", "proposals", "g1-roots", "g4-snapshot", "g5-counts"} <= keys

    git_status = drifted.git("status", "--porcelain", "-uall")
    status, applied = hygiene("apply", proposal(report, "archive")["id"])

    assert (status, applied["run"]["counts"]["demoted_to_archive"]) == (0, 1)
    kind, _, message = newest_state()
    assert kind == "COMPLETED" and message.startswith("Applied: archive old.md")
    assert (drifted.path / ".claude/.archive/memory/old.md").read_bytes() == before["old.md"]
    assert "old.md" not in tree(drifted.memory) and b"old.md" not in tree(drifted.memory)["MEMORY.md"]
    assert runlog.read(log.path).counts["demoted_to_archive"] == 1
    assert [each["action"] for each in hygiene("review")[1]["proposals"]] == ["update"]

    assert hygiene("restore")[1]["reopened"] == 1
    assert drifted.git("status", "--porcelain", "-uall") == git_status
    assert not (drifted.path / ".claude/.archive").exists()
    assert hygiene("restore")[0] == 0
    assert tree(drifted.memory) == before


def test_a_dry_run_writes_nothing(drifted, hygiene):
    before = tree(drifted.path)
    status, report = hygiene("run", "--dry-run")
    assert (status, len(report["proposals"]), report["run"]["log"]) == (1, 2, None)
    assert tree(drifted.path) == before
    assert not drifted.state.exists()
    with api() as client:
        artifacts = {each["key"]: each["data"] for each in of_run(client, "artifacts", newest_run(client)["id"])}
    assert "+Login lives in `src/login.py`" in artifacts["proposals"]


def test_a_yes_is_bound_to_the_bytes_that_were_shown(drifted, hygiene):
    report = hygiene("run")[1]
    with (drifted.memory / "old.md").open("a") as page:
        page.write("Back in force.\n")

    status, applied = hygiene("apply", proposal(report, "archive")["id"], proposal(report, "update")["id"])

    assert status == 2
    assert "old.md changed since" in applied["run"]["refused"][0]
    assert applied["run"]["state"] == "completed"
    kind, name, message = newest_state()
    assert (kind, name) == ("FAILED", "Partly applied")
    assert re.match(r"Not applied: archive old.md: old.md changed since.* Applied: update login.md", message)
    assert (drifted.memory / "old.md").exists()
    assert "`src/login.py`" in (drifted.memory / "login.md").read_text()
    drifted.commit("Keep the repair")
    login = hygiene("scan")[1]["entries"][0]
    assert (login["age_days"], login["freshness"]) == (40, "STALE")


def test_the_guard_skips_a_run_that_is_not_due(drifted, hygiene):
    assert hygiene("run", "--if-due")[1]["run"]["state"] == "pending"

    status, report = hygiene("run", "--if-due", as_of=TODAY + timedelta(days=6))

    assert (status, report["run"]["state"]) == (0, "skipped")
    with api() as client:
        assert newest_run(client)["state"]["name"] == "Skipped"


def test_an_unknown_id_and_an_unwritable_state_folder_are_named(drifted, hygiene, cli):
    assert hygiene("apply", "nosuchid")[0] == 2
    assert "no pending proposal has the id nosuchid" in hygiene.errors
    before, blocked = tree(drifted.memory), drifted.write("a-file") / "state"

    status, _, errors = cli("run", drifted.memory, "--offline", "--state-dir", blocked)

    assert status == 2
    assert f"{blocked} cannot be written: not a directory" in errors
    assert tree(drifted.memory) == before


def test_no_root_is_an_error(project, cli):
    status, output, errors = cli("run", project.path / "nowhere", "--format", "json")
    assert (status, json.loads(output)["run"]["state"]) == (2, "failed")
    assert "no memory exists at" in errors


def test_a_run_that_could_not_read_one_root_is_not_green(drifted, hygiene):
    (loop := drifted.path / "loop").symlink_to("loop")

    status, report = hygiene("run", loop)

    assert (status, report["run"]["state"]) == (2, "pending")
    kind, name, message = newest_state()
    assert (kind, name) == ("FAILED", "Incomplete")
    assert message.startswith(f"Not checked: {loop} cannot be read") and "2 proposals are waiting" in message


def test_bad_pages_and_a_secret_neither_stop_a_run_nor_leak(drifted, hygiene, home):
    secret = "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"
    drifted.page("deploy.md", f"Deploy with {secret} as the token.", age=40)
    drifted.write(drifted.memory / "binary.md", b"\x00\xff\xfe\x01")
    (drifted.memory / "dangling.md").symlink_to("nowhere.md")

    status, report = hygiene("run")

    assert (status, report["run"]["counts"]["entries_checked"]) == (1, 7)
    assert sorted(each["subject"] for each in report["findings"] if each["rule"] == "unreadable") == [
        "binary.md",
        "dangling.md",
    ]
    from memory_hygiene.server import launch

    kept = tree(drifted.state) | tree(home) | tree(launch.home())
    assert not [name for name, data in kept.items() if secret.encode() in data]
    assert secret not in json.dumps(report)


def test_the_demo_shows_the_whole_story(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    status, output, _ = cli("demo")
    assert status == 0
    for part in ("DRIFTED", "Move login into the accounts package", "now has verified_at", "demoted_to_archive: 1"):
        assert part in output
    assert "the page says 45 seconds, but `UPLOAD_TIMEOUT` is 300" in output
    assert output.index("SNAPSHOT OK") < output.index("In the archive:")
