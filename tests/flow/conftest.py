import json

import pytest

from tests.helpers import TODAY


@pytest.fixture
def drifted(project):
    """One page each to stamp, to update, to archive and to leave alone."""
    project.write("src/auth.py", "def log_in():\n    return True\n")
    project.write("src/prices.py", "def total():\n    return 0\n")
    project.commit("Start", age=80)
    project.page("money.md", "Totals come from `src/prices.py`.", age=40)
    project.page("login.md", "Login lives in `src/auth.py`.", age=40)
    project.page("old.md", "Status: superseded by the new plan.", age=40)
    project.page("manners.md", "Answer briefly.", type="feedback", age=40)
    project.commit("Take notes", age=40)
    project.git("mv", "src/auth.py", "src/login.py")
    project.moved = project.commit("Rename auth to login", age=10)
    project.state = project.path.parent / "state"
    return project


@pytest.fixture
def hygiene(drifted, cli):
    """Runs a command on the drifted project and returns its exit status and JSON."""

    def run(command, *arguments, as_of=TODAY, offline=True):
        roots = [drifted.memory] if command in ("run", "scan") else []
        shared = ["--state-dir", drifted.state, "--as-of", as_of, "--format", "json", *["--offline"] * offline]
        status, output, run.errors = cli(command, *roots, *arguments, *shared)
        return status, json.loads(output) if output else None

    return run
