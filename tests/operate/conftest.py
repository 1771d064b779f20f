import json
import os
import socket
import subprocess
import sys

import pytest

from tests.flow.runs import api, eventually
from tests.helpers import TODAY, command, isolated_environment
from tests.web.fakes import Server, Web

NOTIFY = 'notify = "custom-webhook/inbox"\n'


class Serving:
    """A real `memory-hygiene serve`, with a home of its own and fake web services."""

    def __init__(self, home, web):
        self.home, self.web, self.output = home, web, home / "serve.out"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "GH_", "GITHUB_"))
        }
        quick = {"MEMORY_HYGIENE_RETRY_DELAY": "0.01", "MEMORY_HYGIENE_HTTP_RETRIES": "1"}
        quick["PREFECT_SERVER_SERVICES_PAUSE_EXPIRATIONS_LOOP_SECONDS"] = "2"
        self.environment = inherited | isolated_environment(home) | web.environment | quick
        self.password_file = home / "state/memory-hygiene/prefect/password"

    def start(self):
        argv = [sys.executable, "-m", "memory_hygiene", "serve", "--port", str(self.port)]
        with self.output.open("w") as output:
            self.process = subprocess.Popen(argv, env=self.environment, cwd=self.home, stdout=output, stderr=output)
        eventually(lambda: "Ctrl-C" in self.output.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.output.read_text()
        self.password = self.password_file.read_text().strip()
        self.api = api(f"{self.address}/api", self.password)

    def command(self, *arguments):
        return command(*arguments, env=self.environment, cwd=self.home)

    def configure(self, text):
        file = self.home / "config/memory-hygiene/memory-hygiene.toml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def deployment(self, name, flow="memory-hygiene"):
        return self.api.get(f"/deployments/name/{flow}/{name}").json()

    def parameters(self, project, **more):
        return {"roots": [str(project.memory)], "state_dir": str(project.state), "as_of": str(TODAY)} | more

    def launch(self, deployment, parameters):
        return self.api.post(
            f"/deployments/{deployment['id']}/create_flow_run", json={"parameters": parameters}
        ).json()["id"]

    def rest(self, run, *passing):
        """The next state in which the run stays."""

        def resting():
            state = self.api.get(f"/flow_runs/{run}").json()["state"]
            return state["type"] not in ("SCHEDULED", "PENDING", "RUNNING", *passing) and state

        return eventually(resting)


@pytest.fixture(scope="package")  # an idle `serve` would take time from the tests after these
def serving(tmp_path_factory):
    with Web() as web:
        served = Serving(tmp_path_factory.mktemp("serve").resolve(), web)
        # A run on the embedded server comes first, so that its history can be looked for in the UI's.
        (served.home / "memory").mkdir()
        (served.home / "memory/a.md").write_text("A fresh page.\n")
        served.embedded = served.command("run", "memory", "--offline")
        served.start()
        try:
            yield served
        finally:
            served.api.close()
            served.process.terminate()
            status = served.process.wait(60)
    assert status == 0, served.output.read_text()
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", served.port)) != 0


@pytest.fixture
def as_serve(serving):
    """Points this process's Prefect at `serve`'s server, until the end of the `with`."""
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    given = {PREFECT_API_URL: f"{serving.address}/api", PREFECT_API_AUTH_STRING: serving.password}
    return lambda: temporary_settings(given)


@pytest.fixture
def told(serving, as_serve):
    """The notifications so far about one run."""
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    inbox = Server()
    block = CustomWebhookNotificationBlock(name="inbox", url=inbox.on("/hook"), json_data={"text": "{{body}}"})
    with as_serve():
        block.save("inbox", overwrite=True, _sync=True)
    serving.configure(NOTIFY)
    yield lambda run: [text for each in inbox.requests if run in (text := json.loads(each.body)["text"])]
    serving.configure("")
    inbox.close()
