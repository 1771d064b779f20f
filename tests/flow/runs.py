"""What the server knows about a run."""

import os
import time

import httpx

from memory_hygiene.server import launch


def api(url=None, password=None):
    user, _, secret = (password or launch.password()).partition(":")
    return httpx.Client(base_url=url or os.environ["PREFECT_API_URL"], auth=(user, secret), timeout=60, trust_env=False)


def eventually(probe, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return value


def newest_run(client):
    return client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC", "limit": 1}).json()[0]


def of_run(client, what, run_id):
    return client.post(f"/{what}/filter", json={"flow_runs": {"id": {"any_": [run_id]}}}).json()


def proposal(report, action):
    (match,) = (each for each in report["proposals"] if each["action"] == action)
    return match
