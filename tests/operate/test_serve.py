import os
import re
import sqlite3
import stat
import threading
from unittest import mock

import httpx
import pytest

from memory_hygiene.changes import snapshot
from memory_hygiene.changes.restore import restore
from memory_hygiene.server import launch
from tests.flow.runs import api, eventually, of_run
from tests.helpers import tree
from tests.operate.conftest import NOTIFY
from tests.reports.conftest import HOSTILE

pytestmark = pytest.mark.xdist_group("serve")


def test_the_ui_has_the_history_of_an_earlier_embedded_run(serving):
    assert (serving.embedded.returncode, serving.embedded.stdout) == (0, "memory-hygiene: all fresh\n")
    runs = serving.api.post("/flow_runs/filter", json={}).json()
    (run,) = (each for each in runs if not each["deployment_id"] and "/serve" in each["parameters"]["roots"][0])
    states = {each["name"]: each["state_type"] for each in of_run(serving.api, "task_runs", run["id"])}
    assert (states["enumerate"], states["record"]) == ("COMPLETED", "COMPLETED")


def test_the_server_wants_its_password_and_refuses_other_origins(serving):
    url = f"{serving.address}/api/flows/filter"
    assert httpx.post(url, trust_env=False).status_code == 401
    assert serving.api.post(url, headers={"Origin": serving.address}).status_code == 200
    assert serving.api.post(url, headers={"Origin": "http://example.invalid"}).status_code == 403
    assert serving.api.post(url, headers={"Host": "rebound.invalid"}).status_code == 403
    assert stat.S_IMODE(serving.password_file.stat().st_mode) == 0o600
    assert serving.password not in serving.output.read_text()
    assert f"already running at {serving.address}" in serving.command("serve").stderr


def test_every_parameter_of_every_deployment_is_described(serving):
    deployments = serving.api.post("/deployments/filter", json={}).json()
    assert {each["name"]: len(each["schedules"]) for each in deployments} == {
        "scheduled": 1,
        "manual": 0,
        "apply": 0,
        "restore": 0,
        "compact": 0,
    }
    fields = [field for each in deployments for field in each["parameter_openapi_schema"]["properties"].values()]
    assert all(field["description"] for field in fields)
    assert "as_of" not in serving.deployment("scheduled")["parameters"]


def test_a_caller_that_never_retries_gets_its_run_while_the_database_is_busy(serving):
    url = f"{serving.address}/api/deployments/{serving.deployment('manual')['id']}/create_flow_run"
    (database,) = serving.home.rglob("prefect.db")
    writer = sqlite3.connect(database, timeout=60, check_same_thread=False)
    writer.execute("BEGIN IMMEDIATE")
    threading.Timer(1, writer.close).start()

    body = {"name": "while-busy", "state": {"type": "PENDING"}}  # no runner takes a pending run
    answer = httpx.post(url, json=body, auth=serving.api.auth, timeout=120, trust_env=False)

    assert answer.status_code == 201, answer.text
    runs = serving.api.post("/flow_runs/filter", json={"flow_runs": {"name": {"any_": ["while-busy"]}}}).json()
    assert [each["id"] for each in runs] == [answer.json()["id"]]


def test_one_ticked_box_is_applied_and_neither_retry_nor_a_timeout_applies_anything(serving, browser, drifted, told):
    drifted.page("hostile.md", f"Status: retired.\n\n{HOSTILE}", age=40)
    manual = serving.deployment("manual")
    serving.api.patch(
        f"/deployments/{manual['id']}", json={"parameters": serving.parameters(drifted, offline=True)}
    ).raise_for_status()
    tab, strays = browser.new_page(extra_http_headers={"Accept-Encoding": "identity"}, reduced_motion="reduce"), []
    tab.set_default_timeout(120_000)
    tab.route(
        re.compile(f"^(?!{re.escape(serving.address)})"),
        lambda route: strays.append(route.request.url) or route.abort(),
    )
    # Drawing the run's graph without a GPU keeps a core busy.
    tab.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    earlier = serving.api.post("/flow_runs/filter", json={"sort": "START_TIME_ASC", "limit": 1}).json()[0]
    tab.goto(f"{serving.address}/v2/runs/flow-run/{earlier['id']}")  # as a notification links, for someone signed out
    tab.locator("input[type=password]").fill(serving.password)
    tab.keyboard.press("Enter")
    tab.get_by_text(earlier["name"]).first.wait_for()
    assert earlier["id"] in tab.url
    tab.get_by_role("link", name="Deployments").first.click()
    tab.get_by_role("link", name="manual").first.click()
    tab.get_by_role("button", name="Run", exact=True).first.click()
    with tab.expect_response(re.compile("create_flow_run")) as created:
        tab.get_by_role("menuitem", name="Quick run").click()
    assert created.value.ok, created.value.text()
    run = created.value.json()["id"]

    def go(address):
        """As a link within the UI does. Loading it anew takes seconds."""
        tab.evaluate("to => { history.pushState({}, '', to); dispatchEvent(new PopStateEvent('popstate')) }", address)

    def rest(*passing):
        go("/v2/variables")  # a page that does not poll
        return serving.rest(run, *passing)["name"]

    assert rest() == "Suspended"
    before, review = tree(drifted.path), f"{serving.address}/review?run={run}"
    logged = serving.api.post("/logs/filter", json={"logs": {"flow_run_id": {"any_": [run]}}}).json()
    assert any(review in each["message"] for each in logged)
    query = {"artifacts": {"flow_run_id": {"any_": [run]}}, "sort": "ID_DESC"}  # as the UI asks
    keys = [each["key"] for each in serving.api.post("/artifacts/filter", json=query).json()]
    assert keys[:7] == ["summary", "proposals", "findings", "roster", "roots", "snapshot", "g1-roots"]

    def choose(item):
        go(f"/v2/runs/flow-run/{run}")
        tab.get_by_role("button", name="Open menu").first.click()
        tab.get_by_role("menuitem", name=item).click()

    choose("Resume")
    assert tab.get_by_role("link", name="Open the review page").get_attribute("href") == review
    go(tab.get_by_role("link", name="each diff and its evidence").evaluate("link => link.href"))
    tab.get_by_text("<img id=injected").first.wait_for()
    assert (tab.locator("#injected").count(), tab.evaluate("window.ran"), strays) == (0, None, [])

    choose("Resume")
    tab.get_by_role("switch").first.wait_for()
    assert [box.is_checked() for box in tab.get_by_role("switch").all()] == [False] * 4
    labels = tab.get_by_role("dialog").get_by_text(re.compile(r"^\d\. ")).all_inner_texts()
    tab.get_by_role("switch").nth(next(at for at, text in enumerate(labels, 1) if "archive old.md" in text)).click()
    with tab.expect_response(re.compile("/resume")):
        tab.get_by_role("button", name="Resume").click()
    assert rest() == "Completed"
    assert re.match(r"Applied: archive old.md. Not approved: .*update login.md", serving.rest(run)["message"])

    after = tree(drifted.path)
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    assert changed == {".claude/memory/old.md", ".claude/.archive/memory/old.md", ".claude/memory/MEMORY.md"}
    held = snapshot.open_snapshot(snapshot.listed(drifted.state)[0]).files
    assert held[drifted.memory / "old.md"].data == before[".claude/memory/old.md"]

    # With the change undone, the very same proposal is made again, and the old yes must not count for it.
    assert restore(drifted.settings(state_dir=drifted.state)).reopened == 1
    serving.configure(f"{NOTIFY}approval-timeout = 1\n")
    choose("Retry")
    with tab.expect_response(re.compile("/set_state")):
        tab.get_by_role("button", name="Retry").click()
    assert (rest("PAUSED"), tree(drifted.path)) == ("Failed", before)
    assert "never resumed" in serving.rest(run)["message"]
    tab.close()

    eventually(lambda: len(told(run)) == 3)
    waiting = f"3 proposals are waiting for approval. {review}"
    timed_out = "A memory-hygiene run failed: its approval timed out, so no proposal was applied."
    assert told(run) == [waiting, waiting, f"{timed_out} {serving.address}/v2/runs/flow-run/{run}"]


def test_a_command_uses_the_server_that_serve_left_running(serving):
    with mock.patch.dict(os.environ, serving.environment, clear=True), launch.connected():
        assert os.environ["PREFECT_API_URL"] == f"{serving.address}/api"
        with api(password=os.environ["PREFECT_API_AUTH_STRING"]) as client:
            assert client.post("/flows/filter").is_success


def test_a_run_that_went_down_with_the_machine_is_crashed_and_told_of_once(serving, as_serve, told, project):
    from prefect.client.orchestration import get_client

    from memory_hygiene.flows import notify
    from memory_hygiene.server import watch

    deployment = serving.deployment("compact", "memory-hygiene-compact")["id"]
    body = {"state": {"type": "PENDING"}}
    run = serving.api.post(f"/deployments/{deployment}/create_flow_run", json=body).json()["id"]
    with as_serve():
        watch.crash_abandoned([deployment])
        eventually(lambda: told(run))
        # What the next `serve` does when it comes across the run.
        with get_client(sync_client=True) as client:
            assert not notify.failure(project.settings(notify="custom-webhook/inbox"), client.read_flow_run(run))

    assert serving.rest(run)["name"] == "Crashed"
    assert told(run) == [f"A memory-hygiene run crashed. {serving.address}/v2/runs/flow-run/{run}"]
