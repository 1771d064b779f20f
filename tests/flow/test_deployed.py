"""Runs of a deployment. Prefect's engine takes each attempt in this process, which saves importing it every time."""

import json
import os
import re
import time
from contextlib import suppress
from unittest import mock

import pytest

from memory_hygiene.cli.prefect_session import drain
from memory_hygiene.pipeline import decisions, pending
from memory_hygiene.server import launch
from tests.flow.runs import api, eventually, of_run
from tests.helpers import TODAY, tree
from tests.web.fakes import Server, Web

pytestmark = pytest.mark.xdist_group("flow")


class Deployed:
    def __init__(self, client, deployment, project, **more):
        given = {"roots": [str(project.memory)], "state_dir": str(project.state), "as_of": str(TODAY)} | more
        self.api = client
        self.id = client.post(f"/deployments/{deployment}/create_flow_run", json={"parameters": given}).json()["id"]

    def read(self):
        return self.api.get(f"/flow_runs/{self.id}").json()

    def attempt(self):
        """What a runner does with a scheduled run."""
        from prefect.exceptions import Pause
        from prefect.flow_engine import load_flow_run, run_flow

        from memory_hygiene.flows.hygiene import hygiene

        self.api.post(f"/flow_runs/{self.id}/set_state", json={"state": {"type": "PENDING"}}).raise_for_status()
        with suppress(Pause):
            run_flow(hygiene, load_flow_run(self.id), return_type="state")
        return self.read()["state"]

    def retry(self):
        state = {"type": "SCHEDULED", "name": "AwaitingRetry"}
        assert self.api.post(f"/flow_runs/{self.id}/set_state", json={"state": state}).json()["status"] == "ACCEPT"
        return self.attempt()

    def form(self, part):
        key = self.read()["state"]["state_details"]["run_input_keyset"][part]
        return self.api.get(f"/flow_runs/{self.id}/input/{key}").json()

    def resume(self, answers):
        assert self.api.post(f"/flow_runs/{self.id}/resume", json={"run_input": answers}).json()["status"] == "ACCEPT"
        return self.attempt()

    def artifacts(self):
        found = of_run(self.api, "artifacts", self.id)
        assert len(found) == len({each["key"] for each in found})
        return {each["key"]: each["data"] for each in found}

    def log(self, last):
        drain()

        def lines():
            query = {"logs": {"flow_run_id": {"any_": [self.id]}}}
            found = [each["message"] for each in self.api.post("/logs/filter", json=query).json()]
            return any(last in each for each in found) and found

        return eventually(lines, 60)


@pytest.fixture
def deployed(prefect_server, drifted):
    from memory_hygiene.flows.hygiene import hygiene

    with api() as client:
        flow = client.post("/flows/", json={"name": hygiene.name}).json()["id"]
        deployment = client.post("/deployments/", json={"name": "tested", "flow_id": flow}).json()["id"]
        yield lambda **more: Deployed(client, deployment, drifted, **more)
        client.delete(f"/deployments/{deployment}")


@pytest.fixture
def told(prefect_server, monkeypatch):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    inbox = Server()
    block = CustomWebhookNotificationBlock(name="inbox", url=inbox.on("/hook"), json_data={"text": "{{body}}"})
    block.save("inbox", overwrite=True)
    monkeypatch.setenv("MEMORY_HYGIENE_NOTIFY", "custom-webhook/inbox")
    yield lambda: [json.loads(each.body)["text"] for each in inbox.requests]
    inbox.close()


def test_retry_asks_only_the_failed_service_again(deployed, drifted, hygiene, told, home, monkeypatch):
    drifted.page("work.md", "acme/app#41 is still open.", age=40)
    drifted.page("tools.md", "Install: `pip install httpx==0.28.1`.", age=40)
    before, run = tree(drifted.path), deployed(offline=False)
    with Web() as web:
        quick = {"MEMORY_HYGIENE_RETRY_DELAY": "0.01", "MEMORY_HYGIENE_HTTP_RETRIES": "1"}
        for name, value in (web.environment | quick).items():
            monkeypatch.setenv(name, value)
        web.github.pull("acme/app", 41, "open")
        web.pypi.project("httpx", "0.28.1")
        web.pypi.down(retry_after=0)

        state = run.attempt()

        assert state["name"] == "Failed"
        assert all(words in state["message"] for words in ("choose Retry", "G3 verdicts failed", "--offline"))
        assert tree(drifted.path) == before and not list(drifted.state.glob("*.md"))
        assert "src/auth.py" in run.artifacts()["findings"] and "FAILED" in run.artifacts()["g3-verdicts"]
        log = "\n".join(run.log("choose Retry"))
        assert log.count("Trying again") == 2 and log.count("\n") < 12 and "Traceback" not in log, log
        asked = web.github.count(), web.pypi.count()
        assert asked[0] >= 1 and asked[1] >= 3

        web.pypi.up()
        for cached in home.glob("cache/memory-hygiene/*"):
            cached.unlink()  # so that only Prefect's kept result can spare GitHub
        drifted.page("old.md", "Back in force.", index=False)

        assert run.retry()["name"] == "Suspended"
        assert web.github.count() == asked[0] and web.pypi.count() > asked[1]
    assert "FAILED" not in run.artifacts()["g3-verdicts"]

    # The same plan can be settled in a terminal, while the run's form still offers it.
    ((name, box),) = run.form("schema")["properties"].items()
    assert box["title"] == "1. update login.md" and "/review" not in run.form("description")
    assert hygiene("apply", name.removeprefix("approve_"))[0] == 0
    state = run.resume({name: True})
    assert (state["type"], state["name"]) == ("FAILED", "Not applied")
    assert re.match(r"Not applied: update login.md: .*no longer pending", state["message"])
    failed, waiting = "A memory-hygiene run failed.", "1 proposal is waiting for approval."
    assert [text.partition(" http")[0] for text in told()] == [failed, waiting, failed]
    assert "/review" not in str(told())  # this server is not that of `serve`


def test_one_answer_takes_the_whole_plan_as_it_is_by_then(deployed, drifted):
    from memory_hygiene.flows import approval

    for number in range(60):
        drifted.page(f"lost{number}.md", f"Note {number}.", index=False)
    drifted.page("fresh.md", "Signing in is done by `src/auth.py`.", age=12)
    drifted.commit("More notes", age=12)
    run, settings = deployed(offline=True), drifted.settings(state_dir=drifted.state)
    assert run.attempt()["name"] == "Suspended"
    run.api.patch(f"/flow_runs/{run.id}", json={"name": (name := "hygiene 2026-01-02 03:04")})
    (plan,) = pending.load(settings)
    assert len(run.form("schema")["properties"]) == len(plan.proposals) + 1 > 60
    assert re.search(r"DRIFTED\S* `fresh.md`", run.artifacts()["roster"])
    of = {each.path.name: each for each in plan.proposals}
    decisions.dismiss([of["old.md"]], "not a problem", settings)
    text, digest = decisions.text_to_edit(of["login.md"], plan.root, settings)
    edited = decisions.edited(of["login.md"], plan.root, f"{text}Checked by me.\n", digest, settings)

    state = run.resume({"all": True} | approval.run_input([edited.id]))

    assert (state["name"], run.read()["name"], pending.load(settings)) == ("Completed", name, [])
    assert "old.md" not in state["message"] and (drifted.memory / "old.md").exists()
    assert (drifted.memory / "login.md").read_text().endswith("`src/login.py`.\nChecked by me.\n")
    assert (drifted.memory / "MEMORY.md").read_text().count("(lost") == 60
    assert "login.md" in run.artifacts()["applied"] and edited.id not in state["message"] + run.artifacts()["applied"]
    opening, waiting, done = run.log("Applied")
    assert opening.startswith("Checked 65 entries") and "fresh.md (1)" in opening and "Stamped: money.md" in opening
    assert waiting.startswith("Waiting for approval") and "lost59.md" in done


def test_the_second_run_of_a_double_click_on_restore_undoes_nothing(drifted, hygiene):
    from prefect.client.orchestration import get_client
    from prefect.flow_engine import run_flow

    from memory_hygiene.flows.restore import restore

    report = hygiene("run")[1]
    before = tree(drifted.path)
    hygiene("apply", *(each["id"] for each in report["proposals"]))
    given = {"state_dir": str(drifted.state), "project": str(drifted.path)}
    with get_client(sync_client=True) as client:
        clicks = [client.create_flow_run(restore, parameters=given) for _ in range(2)]

    first, second = (run_flow(restore, each, return_type="state") for each in clicks)

    assert (first.name, second.name, tree(drifted.path)) == ("Completed", "Skipped", before)
    assert first.message.startswith("Undid the apply") and str(drifted.memory) in first.message
    assert "login.md" in first.message and first.message.endswith("2 proposals are pending again.")


def test_only_old_ended_runs_of_our_flows_on_our_server_are_trimmed(prefect_server, monkeypatch):
    from prefect.settings import PREFECT_SERVER_DATABASE_CONNECTION_URL, temporary_settings

    from memory_hygiene.flows import links
    from memory_hygiene.server import history

    (storage := launch.home() / "storage").mkdir(exist_ok=True)
    with api() as client:

        def make(kind, name=None, flow="memory-hygiene-restore"):
            body = {"flow_id": client.post("/flows/", json={"name": flow}).json()["id"]}
            run = client.post("/flow_runs/", json=body | {"state": {"type": "RUNNING"}}).json()["id"]
            client.post(f"/flow_runs/{run}/set_state", json={"state": {"type": kind, "name": name}, "force": True})
            client.post("/artifacts/", json={"key": "trimmed", "data": "x", "flow_run_id": run}).raise_for_status()
            (storage / f"memory-hygiene-{run}-abc").touch()
            return run

        def left():
            artifacts = client.post("/artifacts/filter", json={"artifacts": {"key": {"any_": ["trimmed"]}}}).json()
            runs = {each for each in (*old, *kept) if client.get(f"/flow_runs/{each}").is_success}
            assert runs == {each["flow_run_id"] for each in artifacts}
            return runs

        kept = [make("PAUSED"), make("RUNNING"), *(make("COMPLETED", flow="theirs") for _ in range(2))]
        old = [make("FAILED"), make("COMPLETED", "Skipped")]
        kept += [make("COMPLETED"), make("COMPLETED", "Skipped")]
        (theirs := storage / "theirs").touch()
        for file in (theirs, expired := storage / f"memory-hygiene-{kept[0]}-abc"):
            os.utime(file, (time.time() - 4 * 86400,) * 2)
        monkeypatch.setenv("MEMORY_HYGIENE_KEEP_RUNS", "1")
        monkeypatch.setattr(history, "_FLOWS", ["memory-hygiene-restore"])  # the other tests' runs stay
        own = {links.OWN_API: os.environ["PREFECT_API_URL"]}

        history.trim()
        with mock.patch.dict(os.environ, own):
            with temporary_settings({PREFECT_SERVER_DATABASE_CONNECTION_URL: "sqlite+aiosqlite:///shared.db"}):
                history.trim()
            assert left() == {*old, *kept}
            history.trim()

        assert left() == {*kept}
    assert theirs.exists() and not expired.exists()
    assert [bool([*storage.glob(f"*{run}*")]) for run in (old[0], kept[-1])] == [False, True]
