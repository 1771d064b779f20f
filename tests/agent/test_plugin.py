"""The plugin inside the real Claude Code. What counts is what reaches the model, as the recorded requests show."""

import json
import os
import sys
from pathlib import Path

import pytest

from memory_hygiene.layouts import claude_settings
from tests.judge.real_agent import RealAgent, use

pytestmark = pytest.mark.slow

TOP = Path(__file__).parents[2]
REMEMBER = "mcp__plugin_memory-hygiene_memory__remember"


def test_the_model_hears_of_false_memory_and_loads_what_it_remembered(project, home, tmp_path):
    agent, path = RealAgent(home), f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"

    def claude(*arguments, turns=("Done.",), cwd=project.path):
        done = agent.run([agent.program, *arguments], lambda _: turns, cwd, PATH=path, LOGNAME="dana")
        assert done.returncode == 0, done.stdout + done.stderr

    def conversation(*turns, cwd=project.path):
        """What was new to the model in each request."""
        agent.requests.clear()
        claude("-p", "Work.", "--allowedTools", "Read", "Edit", "Bash", REMEMBER, turns=[*turns, "Done."], cwd=cwd)
        bodies = [json.loads(body) for at, _, body in agent.requests if at.partition("?")[0] == "/v1/messages"]
        sent = [body["messages"] for body in bodies if body.get("tools")]
        return [json.dumps(now[len(before) :]) for before, now in zip([[], *sent], sent, strict=False)]

    project.memory = claude_settings.own_folder(project.path)
    project.write("src/net.py", "UPLOAD_TIMEOUT = 45\nRETRY_LIMIT = 3\n")
    project.write("src/auth.py", "def login():\n    return 1\n")
    project.write("CLAUDE.md", "Edit `src/auth.py` to change login.\n")
    project.commit(age=20)
    page = project.page("login.md", "Login lives in `src/auth.py`.", age=9)
    project.page("uploads.md", "`UPLOAD_TIMEOUT` in `src/net.py` is 45.", age=9)
    project.page("retries.md", "`RETRY_LIMIT` in `src/net.py` is 3.", age=9)
    project.git("mv", "src/auth.py", "src/session.py")
    project.commit(age=2)
    project.git("worktree", "add", "-q", "-b", "work", work := tmp_path / "work")
    claude("plugin", "marketplace", "add", TOP)
    claude("plugin", "install", "memory-hygiene@memory-hygiene")

    source = str(project.path / "src/net.py")
    start, read, _, _, stop, *_ = heard = conversation(
        [use("Read", file_path=str(page))],
        [use("Read", file_path=source)],
        [use("Edit", file_path=source, old_string="45", new_string="300")],
        "Finished.",
        [use("ToolSearch", query=f"select:{REMEMBER}", max_results=1)],
        [use(REMEMBER, text="Invoices are numbered by the accountant.", source="the owner")],
    )
    assert "which is loaded at the start" in start and "src/session.py" in start and "login.md" in start
    assert "states what is no longer true" in read and "src/session.py" in read
    assert "uploads.md" in stop and "is 300 in src/net.py" in stop and "login.md" not in stop
    assert [each for each in heard if "made memory false" in each] == [stop] and len(heard) == 7

    start, read, _, stop = conversation(
        [use("Read", file_path=str(page))],
        [use("Bash", command="sed -i s/3/8/ src/net.py && false")],
        cwd=work,
    )
    assert "Invoices are numbered by the accountant" in start and str(work / "CLAUDE.md") in start
    assert "states what is no longer true" in read
    assert "retries.md" in stop and "false once this merges" in stop and "uploads.md" not in stop
