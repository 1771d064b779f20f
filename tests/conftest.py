import os
import shutil
import socket
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest

from memory_hygiene.core.collector import collect_rarely
from memory_hygiene.server import launch
from tests.helpers import Project, isolated_environment

# Tests write and sync many small files, which is far quicker in memory.
_SHARED_MEMORY = "/dev/shm"
if "TMPDIR" not in os.environ and os.access(_SHARED_MEMORY, os.W_OK):
    _mount = os.statvfs(_SHARED_MEMORY)
    if _mount.f_bavail * _mount.f_frsize > 2**30 and not _mount.f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = _SHARED_MEMORY
collect_rarely()

# Prefect reads its settings once, on import, so they are fixed before any test module is collected.
_reserved = socket.create_server((launch.HOST, 0))
_PORT, _PREFECT_HOME = _reserved.getsockname()[1], tempfile.mkdtemp(prefix="memory-hygiene-tests-")
for _name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[_name]
os.environ["PREFECT_HOME"] = _PREFECT_HOME
os.environ.update(
    launch.NO_TELEMETRY,
    PREFECT_API_URL=f"http://{launch.HOST}:{_PORT}/api",
    PREFECT_API_AUTH_STRING=launch.password(),
    PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks what `make quick` leaves out. A test that starts a server by itself carries its own mark."""
    for item in items:
        if {"prefect_server", "serving"}.intersection(item.fixturenames):
            item.add_marker("server")
        if "prefect_server" in item.fixturenames and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("flow"))  # or a second worker would start a server too
        if "browser" in item.fixturenames:
            item.add_marker("browser")


def pytest_unconfigure():
    _reserved.close()
    shutil.rmtree(_PREFECT_HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def prefect_server():
    """One real server, for flows that run in this process and for commands that it starts."""
    _reserved.close()
    with ExitStack() as stack:
        with mock.patch.dict(os.environ):
            server = stack.enter_context(launch.started(_PORT, ui=False))
        server.wait_until_ready()
        yield server
        from memory_hygiene.cli.prefect_session import drain

        drain()


@pytest.fixture
def cli(prefect_server, capsys):
    """Runs the command line in this process, which saves importing Prefect again. Returns status, output, errors."""
    from memory_hygiene.cli import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(each) for each in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a home folder and a working folder of its own."""
    # Not `mktemp`, which lists all earlier folders to number the next.
    folder = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    for name in list(os.environ):
        if name.startswith(("MEMORY_HYGIENE_", "CLAUDE_", "CODEX_", "GIT_", "GITHUB_", "GH_", "ANTHROPIC_", "OPENAI_")):
            monkeypatch.delenv(name)
    for name, value in isolated_environment(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("memory_hygiene.layouts.claude_settings.MANAGED", folder / "managed")
    monkeypatch.chdir(folder)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A real git repository, as the working folder, with an empty memory folder at `.claude/memory`."""
    made = Project(tmp_path.resolve() / "project")
    monkeypatch.chdir(made.path)
    return made


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = [
            *(f"--disable-{name}" for name in ("background-networking", "component-update", "sync", "quic", "gpu")),
            "--no-first-run",
        ]
        started = playwright.chromium.launch(executable_path=program, args=flags)
        yield started
        started.close()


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
