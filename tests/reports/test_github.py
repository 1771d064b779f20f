import json
import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
import yaml

from memory_hygiene.cli import main
from memory_hygiene.reports import github
from tests.reports import packaged

LIMITS = (
    "import os\n\nPAGE_SIZE = 3\nMAX_RETRIES = 3\n\n\ndef send_invoice():\n    pass\n\n\ndef total():\n    return 1\n"
)


def annotations(text):
    """Level, file, line and message, read as the runner reads them."""
    rows = []
    for level, listed, message in re.findall(r"(?m)^::(\w+) (.*?)::(.*)$", text):
        given = {name: unquote(value) for name, value in (each.split("=", 1) for each in listed.split(","))}
        assert given.keys() <= {"file", "line", "title"}
        rows.append((level, given.get("file"), int(given.get("line", 0)), unquote(message)))
    return rows


def errors(text):
    return sorted((file, line) for level, file, line, _ in annotations(text) if level == "error")


@pytest.fixture
def branch(project):
    """Off a main branch where memory has drifted already."""
    project.write("src/limits.py", LIMITS)
    for name in ("old", "auth", "mail/send"):
        project.write(f"src/{name}.py", f"def handler():\n    return '{name}'\n")
    project.page("old.md", "The importer lives in `src/old.py`.")
    said = ("`MAX_RETRIES` is 3.", "Invoices go through `send_invoice()`.", "Login lives in `src/auth.py`.")
    project.page("a, 100%.md", "\n\n".join([*said, "Mail is in `src/mail/`."]), index=False)
    project.commit("Start", age=5)
    project.git("rm", "-q", "src/old.py")
    project.commit("Drop the importer", age=4)
    project.git("checkout", "-qb", "work")


@pytest.fixture
def scan(capsys):
    def run(*arguments):
        assert main(["scan", "--offline", "--format", "github", *arguments]) == 1
        return capsys.readouterr().out

    return run


PAGE = ".claude/memory/a, 100%.md"


def test_the_code_is_marked_where_it_now_stands(project, branch, scan, monkeypatch):
    changed = LIMITS.replace("= 3", "= 5").replace("def send_invoice():\n    pass\n\n\n", "")
    project.write("src/limits.py", changed)
    project.git("mv", "src/auth.py", "src/login.py")
    project.git("rm", "-rq", "src/mail")
    project.commit("Rework", age=2)
    project.write("src/limits.py", f"# One\n# Two\n{changed}")
    project.commit("Comment", age=1)
    monkeypatch.chdir("src")
    printed = scan("--since", "main")
    code = [("src/limits.py", 6), ("src/limits.py", 9), ("src/login.py", 1), ("src/mail/send.py", 0)]
    assert errors(printed) == [*((PAGE, line) for line in (8, 10, 12, 14)), *code]
    (message,) = (each[3] for each in annotations(printed) if each[1:3] == code[0])
    assert message.startswith(f"{PAGE}:8: the page says 3, but `MAX_RETRIES` is 5")
    assert ("src/old.py", 0) in errors(scan(".."))


def test_older_code_is_not_blamed_for_a_new_line(project, branch, scan):
    project.write("src/limits.py", LIMITS.replace("= 3", "= 5"))
    base = project.commit("Retry more", age=2)
    project.page("new.md", "`MAX_RETRIES` is 3.")
    project.commit()
    assert errors(scan("--since", base)) == [(".claude/memory/new.md", 8)]


def test_hostile_text_starts_no_command(hostile, project):
    *commands, closing = github.render(hostile, project.settings()).splitlines()
    assert [each.partition(" ")[0] for each in commands] == ["::error", "::error", "::notice"]
    assert closing == "memory-hygiene: 1 error, 0 warnings"
    assert all(each.isprintable() for each in commands)
    assert "\n```\n" in annotations(commands[0])[0][3]


@pytest.mark.slow
def test_the_action_on_a_shallow_checkout_of_a_pull_request(project, branch, tmp_path):
    project.write("src/limits.py", LIMITS.replace("RETRIES = 3", "RETRIES = 5"))
    project.commit("Retry more", age=2)
    project.git("checkout", "-q", "main")
    project.write("src/limits.py", f"# The merge has this line, and the pull request does not.\n{LIMITS}")
    project.commit("Comment", age=1)
    project.git("checkout", "-q", "--detach")
    project.git("merge", "-q", "work", "-m", "Trial")
    project.git("update-ref", "refs/pull/1/merge", "HEAD")
    project.git("checkout", "-q", "main")
    (checkout := tmp_path / "checkout").mkdir()
    for command in (
        "init -q",
        "remote add origin nowhere",
        "fetch -q --depth=1 @ refs/pull/1/merge",
        "checkout FETCH_HEAD",
    ):
        project.git("-C", checkout, *(project.path.as_uri() if each == "@" else each for each in command.split()))

    action = yaml.safe_load((packaged.copy(tmp_path / "ours") / "action.yml").read_text())
    assert not any("${{" in step.get("run", "") for step in action["runs"]["steps"])
    runner = packaged.environment(tmp_path / "lent") | {
        "GITHUB_ACTION_PATH": str(tmp_path / "ours"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "GITHUB_REF": "refs/pull/1/merge",
        "GITHUB_BASE_REF": "main",
        "RUNNER_TEMP": str(tmp_path),
    }

    def run(**inputs):
        known = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in action["inputs"].items()}
        known["steps.python.outputs.python-path"] = sys.executable
        for step in (each for each in action["runs"]["steps"] if "run" in each):
            own = {name: known.get(value.strip("${ }"), "") for name, value in step.get("env", {}).items()}
            argv = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(argv, cwd=checkout, env=runner | own, capture_output=True, text=True, check=False)
            if done.returncode:
                break
        return done.returncode, done.stdout + done.stderr

    status, printed = run()
    assert status == 2 and "fetch-depth: 0" in printed
    project.git("-C", checkout, "remote", "set-url", "origin", project.path.as_uri())
    status, printed = run(**{"sarif-file": "memory.sarif"})
    assert (status, errors(printed)) == (1, [(PAGE, 8), ("src/limits.py", 4)]), printed
    assert "MAX_RETRIES" in (tmp_path / "summary.md").read_text().replace("\\", "")
    results = json.loads((checkout / "memory.sarif").read_text())["runs"][0]["results"]
    assert sum(each["level"] == "error" for each in results) == 2
    assert run(roots=".claude/memory/old.md\nCLAUDE.md\n")[0] == 0
    status, printed = run(roots="$(touch ran) *", since="all")
    assert status == 2 and "$(touch ran) *" in printed and not (checkout / "ran").exists()
