import json
import re
import sqlite3
import stat
import threading

import httpx
import pytest

from memory_hygiene.changes import snapshot
from tests.flow.runs import eventually, of_run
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


def test_one_ticked_box_is_applied_and_retry_applies_nothing(serving, browser, drifted, told):
    drifted.page("hostile.md", f"Status: retired.\n\n{HOSTILE}", age=40)
    manual = serving.deployment("manual")
    serving.api.patch(
        f"/deployments/{manual['id']}", json={"parameters": serving.parameters(drifted, offline=True)}
    ).raise_for_status()
    tab, strays = browser.new_page(), []
    tab.set_default_timeout(120_000)
    tab.route(
        re.compile(f"^(?!{re.escape(serving.address)})"),
        lambda route: strays.append(route.request.url) or route.abort(),
    )
    tab.goto(serving.address)
    tab.locator("input[type=password]").fill(serving.password)
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Deployments").first.click()
    tab.get_by_role("link", name="manual").first.click()
    tab.get_by_role("button", name="Run", exact=True).first.click()
    with tab.expect_response(re.compile("create_flow_run")) as created:
        tab.get_by_role("menuitem", name="Quick run").click()
    assert created.value.ok, created.value.text()
    run = created.value.json()["id"]

    def rest():
        tab.goto("about:blank")  # the run's graph would keep a core busy while we wait
        return serving.rest(run)["name"]

    assert rest() == "Suspended"
    before = tree(drifted.path)

    signed_out = browser.new_page()
    signed_out.set_default_timeout(120_000)
    signed_out.goto(told(run)[0].split()[-1])
    signed_out.locator("input[type=password]").fill(serving.password)
    signed_out.keyboard.press("Enter")
    signed_out.get_by_text(serving.api.get(f"/flow_runs/{run}").json()["name"]).first.wait_for()
    assert run in signed_out.url
    signed_out.close()

    def choose(item):
        tab.goto(f"{serving.address}/v2/runs/flow-run/{run}")
        tab.get_by_role("button", name="Open menu").first.click()
        tab.get_by_role("menuitem", name=item).click()

    choose("Resume")
    tab.goto(tab.get_by_role("link", name="each diff and its evidence").evaluate("link => link.href"))
    tab.get_by_text("<img id=injected").first.wait_for()
    assert (tab.locator("#injected").count(), tab.evaluate("window.ran"), strays) == (0, None, [])

    choose("Resume")
    tab.get_by_role("switch").first.wait_for()
    assert [box.is_checked() for box in tab.get_by_role("switch").all()] == [False] * 3
    labels = tab.get_by_role("dialog").get_by_text(re.compile(r"^\d\. ")).all_inner_texts()
    tab.get_by_role("switch").nth(next(at for at, text in enumerate(labels) if "archive old.md" in text)).click()
    with tab.expect_response(re.compile("/resume")):
        tab.get_by_role("button", name="Resume").click()
    assert rest() == "Completed"
    assert re.match(r"Applied: archive old.md .* Not approved: .*update login.md", serving.rest(run)["message"])

    after = tree(drifted.path)
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    assert changed == {".claude/memory/old.md", ".claude/.archive/memory/old.md", ".claude/memory/MEMORY.md"}
    held = snapshot.open_snapshot(snapshot.listed(drifted.state)[0]).files
    assert held[drifted.memory / "old.md"].data == before[".claude/memory/old.md"]

    # With the change undone, the very same proposal is made again, and the old yes must not count for it.
    undo, given = serving.deployment("restore", "memory-hygiene-restore"), {"state_dir": str(drifted.state)}
    clicks = [serving.launch(undo, given | {"project": str(drifted.path)}) for _ in range(2)]  # a double click
    states = sorted((serving.rest(each) for each in clicks), key=lambda state: state["name"])
    assert ([each["name"] for each in states], tree(drifted.path)) == (["Completed", "Skipped"], before)
    assert states[0]["message"].startswith("Undid the apply") and str(drifted.memory) in states[0]["message"]
    choose("Retry")
    with tab.expect_response(re.compile("/set_state")):
        tab.get_by_role("button", name="Retry").click()
    assert (rest(), tree(drifted.path)) == ("Suspended", before)
    tab.close()


def test_retry_asks_only_the_failed_service_again_and_a_timeout_means_no(serving, drifted, told):
    web = serving.web
    web.github.pull("acme/app", 41, "open")
    web.pypi.project("httpx", "0.28.1")
    drifted.page("work.md", "acme/app#41 is still open.", age=40)
    drifted.page("tools.md", "Install: `pip install httpx==0.28.1`.", age=40)
    before = tree(drifted.path)
    web.pypi.down(retry_after=0)

    run = serving.launch(serving.deployment("manual"), serving.parameters(drifted, offline=False))

    state = serving.rest(run)
    assert state["name"] == "Failed" and "G3 verdicts failed" in state["message"] and "--offline" in state["message"]
    assert tree(drifted.path) == before and not list(drifted.state.glob("*.md"))
    artifacts = {each["key"]: each["data"] for each in of_run(serving.api, "artifacts", run)}
    assert "src/auth.py" in artifacts["findings"] and "FAILED" in artifacts["g3-verdicts"]
    asked = web.github.count(), web.pypi.count()
    assert asked[0] >= 1 and asked[1] >= 3

    web.pypi.up()
    for cached in serving.home.glob("cache/memory-hygiene/*"):
        cached.unlink()  # so that only Prefect's kept result can spare GitHub
    drifted.page("old.md", "Back in force.", index=False)
    serving.configure(f"{NOTIFY}approval-timeout = 1\n")
    serving.retry(run)

    assert "never resumed" in serving.rest(run, "PAUSED")["message"]
    eventually(lambda: any("timed out" in text for text in told(run)))
    assert web.github.count() == asked[0] and web.pypi.count() > asked[1]
    pending = json.loads(serving.command("review", "--state-dir", drifted.state, "--format", "json").stdout)[
        "proposals"
    ]
    assert [each["action"] for each in pending] == ["update"]

    serving.configure(NOTIFY)
    before = tree(drifted.path)
    serving.retry(run)
    assert (serving.rest(run)["name"], tree(drifted.path)) == ("Suspended", before)

    # The same plan can be settled in a terminal, through the server that `serve` left running.
    assert serving.command("apply", pending[0]["id"], "--state-dir", drifted.state).returncode == 0
    assert "src/login.py" in (drifted.memory / "login.md").read_text()
    eventually(lambda: serving.api.get("/flows/name/memory-hygiene-apply").status_code == 200)

    # The run's form still offers it.
    serving.resume(run, "update login.md")
    state = serving.rest(run, "PAUSED")
    assert (state["type"], state["name"]) == ("FAILED", "Not applied")
    assert re.match(r"Not applied: update login.md .*no longer pending", state["message"])
    failed, waiting = "A memory-hygiene run failed.", "1 proposal is waiting for approval."
    timed_out = "A memory-hygiene run failed: its approval timed out, so no proposal was applied."
    link = f"{serving.address}/v2/runs/flow-run/{run}"
    assert told(run) == [f"{text} {link}" for text in (failed, waiting, timed_out, waiting, failed)]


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
