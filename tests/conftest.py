import os

import pytest

from tests.helpers import Project, isolated_environment


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a home folder and a working folder of its own."""
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in list(os.environ):
        if name.startswith(("MEMORY_HYGIENE_", "CLAUDE_", "CODEX_", "GIT_", "GITHUB_", "GH_", "ANTHROPIC_", "OPENAI_")):
            monkeypatch.delenv(name)
    for name, value in isolated_environment(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A real git repository, as the working folder, with an empty memory folder at `.claude/memory`."""
    made = Project(tmp_path.resolve() / "project")
    monkeypatch.chdir(made.path)
    return made
