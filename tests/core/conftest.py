import json

import pytest

from memory_hygiene.cli import main
from tests.helpers import TODAY


@pytest.fixture
def code(project):
    """A project that has src/main.py, and lost src/prices.py five days ago."""
    project.write("src/prices.py", "TEA = 3\n")
    project.write("src/main.py")
    project.commit("Add prices", age=400)
    project.git("rm", "-q", "src/prices.py")
    project.commit("Drop prices", age=5)
    return project


@pytest.fixture
def scan_command(project, capsys):
    """`memory-hygiene scan` in this process: the status, the output and the errors."""

    def run(*arguments, root=project.memory):
        capsys.readouterr()
        status = main(["scan", str(root), "--offline", "--as-of", str(TODAY), *map(str, arguments)])
        output, errors = capsys.readouterr()
        return status, json.loads(output) if "json" in arguments else output, errors

    return run
