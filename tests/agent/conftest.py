import io
import json
from types import SimpleNamespace

import pytest

from memory_hygiene.agent import background, deadline
from memory_hygiene.agent.warm import warm
from memory_hygiene.cli import main

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "dana")


@pytest.fixture
def cli(capsys):
    """The command line, in this process."""

    def run(*arguments):
        status = main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def remember(cli, project):
    """Returns the path that the receipt names."""

    def run(text, *flags, root=project.memory, source="a review"):
        done = cli("remember", text, "--root", root, "--source", source, "--format", "json", *flags)
        assert done.status == 0, done.err
        return type(root)(json.loads(done.out)["path"])

    return run


@pytest.fixture
def hook(cli, project, monkeypatch):
    """What the agent is told about a file, or with none, at the start."""
    monkeypatch.setattr(deadline, "SECONDS", 300)
    monkeypatch.setattr(background, "start_warming", lambda cwd, file="": warm(cwd, file))

    def run(file=None, tool="Read"):
        done = cli_with_input(json.dumps(event(project.path, file, tool)).encode())
        assert (done.status, done.err) == (0, "")
        return json.loads(done.out)["hookSpecificOutput"]["additionalContext"] if done.out else ""

    def cli_with_input(data):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return cli("hook")

    def send(name, **fields):
        given = {"session_id": "talk-1", "cwd": str(project.path), "hook_event_name": name} | fields
        done = cli_with_input(json.dumps(given, default=str).encode())
        assert (done.status, done.err) == (0, "")
        said = json.loads(done.out or "{}")
        assert not said or (said.get("decision") == "block") == (name == "Stop")
        return (said and (said.get("reason") or said["hookSpecificOutput"]["additionalContext"])) or ""

    run.raw, run.send = cli_with_input, send
    return run


def event(cwd, file=None, tool="Read"):
    used = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": {"file_path": str(file)}}
    return {"session_id": "talk-1", "cwd": str(cwd), **(used if file else {"hook_event_name": "SessionStart"})}
