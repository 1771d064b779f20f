import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from importlib import resources

import pytest

from tests.flow.runs import eventually

pytestmark = pytest.mark.xdist_group("serve")


def test_a_schedule_fires_through_prefect_deploy_and_a_worker(serving, project, tmp_path):
    from prefect.workers.process import ProcessWorker

    project.page("a.md", "A fresh page.")
    project.state = tmp_path / "state"
    # The shipped file, under other names so that `serve` leaves the runs alone, and with a short schedule.
    text = resources.files("memory_hygiene.flows").joinpath("prefect.yaml").read_text()
    text = text.replace("  - name: ", "  - name: worker-").replace('cron: "0 9 * * *"', "interval: 3600")
    given = "".join(f"\n      {name}: {value!r}" for name, value in serving.parameters(project, offline=True).items())
    (tmp_path / "prefect.yaml").write_text(text.replace("if_due: true", f"if_due: true{given}"))
    pool = {
        "name": "memory-hygiene",
        "type": "process",
        "base_job_template": ProcessWorker.get_default_base_job_template(),
    }
    serving.api.post("/work_pools/", json=pool).raise_for_status()
    environment = serving.environment | {
        "PREFECT_API_URL": f"{serving.address}/api",
        "PREFECT_API_AUTH_STRING": serving.password,
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "DO_NOT_TRACK": "1",
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }
    prefect, options = [sys.executable, "-m", "prefect"], {"env": environment, "cwd": tmp_path}

    subprocess.run([*prefect, "--no-prompt", "deploy", "--all"], check=True, **options)
    deployment = serving.deployment("worker-scheduled")["id"]
    # One firing is due: the last hour's.
    now = datetime.now(UTC)
    window = {"start_time": str(now - timedelta(hours=1)), "end_time": str(now), "min_runs": 1, "max_runs": 1}
    serving.api.post(f"/deployments/{deployment}/schedule", json=window).raise_for_status()
    worker = subprocess.Popen(
        [*prefect, "worker", "start", "--pool", "memory-hygiene", "--limit", "1"], start_new_session=True, **options
    )

    def ended():
        query = {"deployments": {"id": {"any_": [deployment]}}}
        return [each for each in serving.api.post("/flow_runs/filter", json=query).json() if each["end_time"]]

    try:
        run = min(eventually(ended), key=lambda each: each["end_time"])
    finally:
        serving.api.post(f"/deployments/{deployment}/pause_deployment")
        # Prefect's worker can hang on a polite signal that comes while it starts the next run.
        os.killpg(worker.pid, signal.SIGKILL)
        worker.wait()
        for name in ("scheduled", "manual"):
            serving.api.delete(f"/deployments/{serving.deployment(f'worker-{name}')['id']}")

    assert (run["auto_scheduled"], run["parameters"]["if_due"], run["state"]["name"]) == (True, True, "Completed")
    (log,) = project.state.glob("memory_hygiene_*.md")
    assert "Trigger: cron" in log.read_text()
