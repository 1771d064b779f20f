import json

import pytest

from tests.web.fakes import Server, Web

pytestmark = pytest.mark.xdist_group("flow")


def test_dask_gives_the_same_findings_as_threads(drifted, hygiene, monkeypatch):
    pytest.importorskip("prefect_dask")
    from distributed import Client, LocalCluster

    other = drifted.write("notes/a.md", "Login lives in `src/auth.py`.\n", age=40).parent
    threads = hygiene("run", other, "--dry-run")[1]
    with LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address=None) as cluster, Client(cluster) as client:
        monkeypatch.setenv("MEMORY_HYGIENE_DASK", cluster.scheduler_address)
        dask = hygiene("run", other, "--dry-run")[1]
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) == 2
    assert dask == threads and threads["findings"]


def test_a_verify_task_waits_as_long_as_the_service_asks(drifted, hygiene, monkeypatch):
    from memory_hygiene.tasks import verify

    drifted.page("tools.md", "Install: `pip install httpx==0.28.1`.", age=40)
    with Web() as web:
        for name, value in (
            web.environment | {"MEMORY_HYGIENE_HTTP_RETRIES": "0", "MEMORY_HYGIENE_RETRY_DELAY": "0.01"}
        ).items():
            monkeypatch.setenv(name, value)
        web.pypi.project("httpx", "0.28.1")
        web.pypi.down(retry_after=45)
        waits = []
        monkeypatch.setattr(verify, "sleep", lambda seconds: waits.append(seconds) or web.pypi.up())
        report = hygiene("run", offline=False)[1]
    assert waits == [45, 0.02]
    assert any(path.endswith("tools.md") for path in report["run"]["stamped"])


def test_a_notification_is_called_sent_only_if_it_was(drifted, hygiene, monkeypatch, cli):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    inbox = Server()
    block = CustomWebhookNotificationBlock(name="inbox", url=inbox.on("/hook"), json_data={"text": "{{body}}"})
    block.save("inbox", overwrite=True)
    monkeypatch.setenv("MEMORY_HYGIENE_NOTIFY", "custom-webhook/inbox")

    assert "was sent" in hygiene("run")[1]["run"]["message"]
    assert "was sent" in cli("run", drifted.path / "nowhere")[2]
    texts = [json.loads(request.body)["text"] for request in inbox.requests]
    assert texts[0].startswith("2 proposals are waiting") and texts[1].startswith("A memory-hygiene run failed")

    inbox.down()
    assert "could not be sent" in hygiene("run")[1]["run"]["message"]
    inbox.close()
