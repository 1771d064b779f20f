import io
import sys
from types import SimpleNamespace

import pytest

from memory_hygiene.cli import main, prompts
from tests.helpers import TODAY


@pytest.fixture
def cli(capsys, monkeypatch):
    """The command line, in this process and with no Prefect server. With `keys`, as if on a terminal."""

    def run(*arguments, keys=None):
        monkeypatch.setattr(prompts, "is_interactive", lambda: keys is not None)
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{key}\n" for key in keys or ())))
        flags = ["--offline", "--as-of", TODAY] if arguments[0] in ("scan", "review") else []
        try:
            status = main([str(each) for each in (arguments[0], *flags, *arguments[1:])])
        except SystemExit as stopped:
            status = stopped.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def shop(project):
    """One commit moved a file that two pages cite; a later one changed a value, and a third deleted a file."""
    project.write("src/auth.py", "def log_in():\n    return True\n")
    project.write("src/limits.py", "MAX_RETRIES = 3\n")
    project.write("src/prices.py", "def total():\n    return 0\n")
    project.page("login.md", "Login lives in `src/auth.py`.", age=9)
    project.page("sessions.md", "Sessions start in `src/auth.py`.", age=9)
    project.page("retries.md", "`MAX_RETRIES` is 3.", age=9)
    project.page("money.md", "Tea comes first.\n\nTotals come from `src/prices.py`.", age=9)
    project.commit("Start", age=9)
    project.git("mv", "src/auth.py", "src/login.py")
    project.commit("Rename auth", age=5)
    project.write("src/limits.py", "MAX_RETRIES = 5\n")
    project.commit("Try harder", age=4)
    project.git("rm", "-q", "src/prices.py")
    project.commit("Drop prices", age=3)
    return project
