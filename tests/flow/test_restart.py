"""What a start of `serve` does to the deployments that an earlier one left."""

from argparse import ArgumentParser
from datetime import UTC, datetime, timedelta

import pytest

from memory_hygiene.cli import serve
from memory_hygiene.core import settings
from memory_hygiene.server import launch
from tests.flow.runs import api

pytestmark = pytest.mark.xdist_group("flow")


class Deployments:
    def __init__(self, client):
        self.api = client

    def start(self, *arguments):
        from memory_hygiene.server import deployments

        serve.arguments(parser := ArgumentParser())
        given = parser.parse_args([*map(str, arguments)])
        deployments.register(*serve.defaults(given, settings.load(vars(given))))

    def all(self):
        return {each["name"]: each for each in self.api.post("/deployments/filter", json={}).json()}

    def __getitem__(self, name):
        return self.all()[name]

    def ask(self, method, name, path="", body=None):
        self.api.request(method, f"/deployments/{self[name]['id']}{path}", json=body).raise_for_status()

    def set(self, name, **parameters):
        self.ask("PATCH", name, body={"parameters": self[name]["parameters"] | parameters})

    def schedules(self, name):
        return sorted((each["schedule"]["cron"], each["active"]) for each in self[name]["schedules"])


@pytest.fixture
def ui(prefect_server):
    with api() as client:
        yield (deployments := Deployments(client))
        for name in deployments.all():
            deployments.ask("DELETE", name)
    (launch.home() / "deployments.json").unlink()


def test_a_restart_keeps_what_the_user_changed(ui):
    ui.start()
    daily = f"/schedules/{ui['scheduled']['schedules'][0]['id']}"
    ui.ask("PATCH", "scheduled", daily, {"schedule": {"cron": "0 14 * * *"}})
    ui.ask("POST", "scheduled", "/schedules", [{"schedule": {"cron": "0 1 * * *"}, "active": False}])
    ui.ask("POST", "manual", "/schedules", [{"schedule": {"cron": "0 2 * * *"}, "parameters": {"judge": True}}])
    ui.ask("PATCH", "scheduled", body={"concurrency_limit": 3, "tags": ["mine"], "description": "Mine."})
    ui.ask("POST", "compact", "/pause_deployment")
    ui.set("scheduled", if_due=False, offline=True)
    ui.set("manual", state_dir="/elsewhere", roots=["/notes"])

    def seen():
        kept = ("schedules", "parameters", "paused", "tags", "description", "concurrency_options")
        limits = ui["scheduled"]["global_concurrency_limit"]["limit"]
        return limits, {name: [each[key] for key in kept] for name, each in ui.all().items()}

    before = seen()
    for _ in range(2):
        ui.start()
        assert seen() == before
    assert ui.schedules("scheduled") == [("0 1 * * *", False), ("0 14 * * *", True)]


def test_what_the_user_deleted_does_not_fire_again(ui):
    ui.start()
    ui.ask("DELETE", "scheduled", f"/schedules/{ui['scheduled']['schedules'][0]['id']}")
    ui.start()
    assert ui.schedules("scheduled") == []
    ui.ask("DELETE", "scheduled")
    ui.start()
    assert ui.schedules("scheduled") == [("0 9 * * *", False)]


def test_arguments_outrank_the_users_values_and_last_for_one_serve(ui, home, monkeypatch):
    ui.start()
    usual = ui["scheduled"]["parameters"]
    ui.set("manual", roots=["/mine"], offline=False, as_of=None)

    ui.start("notes", "--offline", "--all", "--as-of", "2026-01-02", "--state-dir", "there")
    given = {"roots": [str(home / "notes")], "offline": True, "check_all": True, "as_of": "2026-01-02"}
    assert ui["manual"]["parameters"] == given | {"state_dir": str(home / "there")}
    now = datetime.now(UTC)
    window = {"start_time": str(now - timedelta(days=2)), "end_time": str(now), "min_runs": 1, "max_runs": 1}
    ui.ask("POST", "scheduled", "/schedule", window)

    ui.start()
    assert ui["scheduled"]["parameters"] == usual
    assert ui["manual"]["parameters"] == {"roots": ["/mine"], "state_dir": usual["state_dir"]}
    query = {"deployments": {"id": {"any_": [ui["scheduled"]["id"]]}}}
    assert [missed["parameters"] for missed in ui.api.post("/flow_runs/filter", json=query).json()] == [usual]

    monkeypatch.setenv("XDG_STATE_HOME", str(home / "moved"))
    ui.start()
    assert {each["parameters"]["state_dir"] for each in ui.all().values()} == {str(home / "moved/memory-hygiene")}


def test_deployments_with_no_record_gain_new_parameters_and_lose_old_arguments(ui, home):
    ui.start("notes", "--offline", "--state-dir", "there")
    (launch.home() / "deployments.json").unlink()
    schema = ui["manual"]["parameter_openapi_schema"]
    older = {name: field for name, field in schema["properties"].items() if name != "allow_host"}
    ui.ask("PATCH", "manual", body={"parameter_openapi_schema": schema | {"properties": older}})
    ui.set("manual", roots=["/mine"], check_all=True, dry_run=True)

    ui.start()

    usual = {"state_dir": str(home / "state/memory-hygiene")}
    assert ui["manual"]["parameter_openapi_schema"] == schema
    assert ui["manual"]["parameters"] == usual | {"roots": ["/mine"], "check_all": True, "dry_run": True}
    assert ui["scheduled"]["parameters"] == usual | {"if_due": True}
