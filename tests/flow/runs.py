"""What the server knows about a run."""

import os
import time

import httpx

from memory_hygiene.server import launch


class Patient(httpx.HTTPTransport):
    """The server answers 503 while SQLite is busy, and expects its clients to try again."""

    def handle_request(self, request):
        def answered():
            response = httpx.HTTPTransport.handle_request(self, request)
            return response if response.status_code != 503 else response.close()

        return eventually(answered)


def api(url=None, password=None):
    user, _, secret = (password or launch.password()).partition(":")
    return httpx.Client(
        base_url=url or os.environ["PREFECT_API_URL"], auth=(user, secret), timeout=60, transport=Patient()
    )


def eventually(probe, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.15)
    return value


def newest_run(client):
    return client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC", "limit": 1}).json()[0]


def newest_state():
    with api() as client:
        state = newest_run(client)["state"]
    return state["type"], state["name"], state["message"]


def of_run(client, what, run_id):
    return client.post(f"/{what}/filter", json={"flow_runs": {"id": {"any_": [run_id]}}}).json()


def proposal(report, action):
    (match,) = (each for each in report["proposals"] if each["action"] == action)
    return match
