import json

import pytest

from tests.helpers import TODAY


@pytest.fixture
def hygiene(drifted, cli):
    """Runs a command on the drifted project and returns its exit status and JSON."""

    def run(command, *arguments, as_of=TODAY, offline=True):
        roots = [drifted.memory] if command in ("run", "scan") else []
        shared = ["--state-dir", drifted.state, "--as-of", as_of, "--format", "json", *["--offline"] * offline]
        status, output, run.errors = cli(command, *roots, *arguments, *shared)
        return status, json.loads(output) if output else None

    return run
