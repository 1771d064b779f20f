"""Asks the user's own Claude Code for one JSON answer. It may read and search one folder, and do nothing else."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory_hygiene.core import limits, places
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.judge.client import NoAnswer, Stopped
from memory_hygiene.judge.sign_in import sign_in_of
from memory_hygiene.layouts import claude_projects
from memory_hygiene.text.secrets import mask, mask_known

_TIMEOUTS = 5  # an agent reads many files before it answers
_TURNS, _DOLLARS = 60, 5  # in one run
_FLAGS = (
    "--print",
    "--restricted",  # no settings files, and no path outside the working folder
    "--safe-mode",  # no hooks, plugins, skills or CLAUDE.md; unlike --bare, it keeps a subscription's login
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--tools=Read,Grep,Glob",
    "--permission-mode=dontAsk",
    "--no-session-persistence",
    "--output-format=json",
    f"--max-turns={_TURNS}",
    f"--max-budget-usd={_DOLLARS}",
)
_SETTINGS = {"viewMode": "default"}  # a verbose one prints every message, not only the result
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # an `@path` in memory is only text
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "GIT_DIR": os.devnull,  # tracked files can be laid out as a bare repository, with its own configuration
}
# It leads the agent's process group, and ends it when its input closes: so also when we are killed.
_WARDEN = (sys.executable, "-I", "-S", "-c", "import os; os.read(0, 1); os.killpg(0, 9)")
_BAD_REQUEST = (400, 413, 422)


class HeadlessAgent:
    def __init__(self, settings: Settings) -> None:
        """Raises HygieneError when nothing may be sent."""
        self.settings, self.calls = settings, 0
        program = shutil.which(os.path.expanduser(settings.judge_program or "claude"))
        if not program and settings.judge_program:
            raise HygieneError(f"judge-program is {settings.judge_program}, which is not a program that can be run")
        if not program:
            raise HygieneError("`claude` is not on PATH: install Claude Code, or set judge-program to its path")
        self._program, self._sign_in = os.path.abspath(program), sign_in_of(settings)

    def ask(self, system: str, user: str, schema: dict[str, Any], folder: Path | None = None) -> Any:
        """Each call is one run, and counts against the budget. With no folder, the agent gets an empty one."""
        if self.calls >= self.settings.judge_budget:
            raise Stopped(f"the budget is spent (judge-budget is {self.settings.judge_budget})")
        self.calls += 1
        try:
            with tempfile.TemporaryDirectory(prefix="memory-hygiene-") as name:
                own = Path(name)
                (own / "empty").mkdir()
                # A prompt that began with a slash would be taken for a command.
                prompt, chosen = f"Your task:\n\n{user}", json.dumps(self._sign_in.settings | _SETTINGS)
                for file, text in {"system": system, "prompt": prompt, "settings.json": chosen}.items():
                    (own / file).write_bytes(text.encode(errors="replace"))
                status = self._run(own, (folder or own / "empty").resolve(), schema)
                return self._answer(status, _start_of(own / "output"), _start_of(own / "errors"))
        except (OSError, ValueError) as error:
            raise Stopped(f"Claude Code could not be started: {self._safe(error)}") from error

    def _run(self, own: Path, folder: Path, schema: dict[str, Any]) -> int:
        settings, session = self.settings, str(uuid.uuid4())
        command = [self._program, *_FLAGS, f"--session-id={session}", f"--json-schema={json.dumps(schema)}"]
        command += [f"--settings={own / 'settings.json'}", f"--system-prompt-file={own / 'system'}"]
        command += [f"--model={settings.judge_model}"] if settings.judge_model else []
        # Left to itself, it would retry a refused key for minutes.
        more = {"CLAUDE_CODE_MAX_RETRIES": str(settings.http_retries), "TMPDIR": str(own)}
        try:
            return _wait_for(command, self._sign_in.variables | _VARIABLES | more, own, folder, self._seconds)
        except subprocess.TimeoutExpired:
            raise NoAnswer(f"it did not finish in {self._seconds:g} s ({_TIMEOUTS} times judge-timeout)") from None
        finally:
            # Even with no transcript, a long search result is set aside here.
            project = places.claude_dir() / "projects" / claude_projects.name_for(folder)
            shutil.rmtree(project / session, ignore_errors=True)
            with suppress(OSError):
                project.rmdir()

    @property
    def _seconds(self) -> float:
        return self.settings.judge_timeout * _TIMEOUTS

    def _answer(self, status: int, output: str, errors: str) -> Any:
        if status > 0 and not output.strip():
            old = "it is too old, and must be updated: " if "unknown option" in errors else ""
            raise Stopped(f"Claude Code could not be started: {old}{self._safe(errors) or f'status {status}'}")
        if len(output) > limits.RESPONSE_BYTES:
            raise NoAnswer(f"its answer is over the limit of {limits.RESPONSE_BYTES:,} bytes")
        result = {}
        with suppress(ValueError, TypeError, RecursionError):
            result = {**json.loads(output)}
        if not result.get("is_error"):
            if status or not isinstance(result.get("structured_output"), dict):
                raise NoAnswer("its answer was not the JSON that was asked for")
            return result["structured_output"]
        said, code = self._safe(result.get("result") or _first(result.get("errors"))), result.get("api_error_status")
        if result.get("api_error") == "no_credential" or code == 401:
            raise Stopped(f"Claude Code is not signed in: run `claude auth login` ({said})")
        is_cut = result.get("api_error") == "max_output_tokens" or result.get("stop_reason") == "refusal"
        if result.get("terminal_reason") == "api_error" and code not in _BAD_REQUEST and not is_cut:
            raise Stopped(f"Claude Code could not use its model: {said}")
        raise NoAnswer(f"it ended without an answer: {said}")

    def _safe(self, said: object) -> str:
        variables = self._sign_in.variables
        keys = {value: "password" for name, value in variables.items() if name.endswith(("_KEY", "_TOKEN"))}
        return " ".join(mask(mask_known(str(said), keys)).split())[:200]


def _wait_for(command: list[str], variables: dict[str, str], own: Path, folder: Path, seconds: float) -> int:
    with (
        open(own / "prompt", "rb") as prompt,
        open(own / "output", "wb") as output,
        open(own / "errors", "wb") as errors,
        subprocess.Popen(_WARDEN, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0) as warden,
        subprocess.Popen(
            command, stdin=prompt, stdout=output, stderr=errors, cwd=folder, env=variables, process_group=warden.pid
        ) as agent,
    ):
        try:
            return agent.wait(seconds)
        finally:
            agent.terminate()  # lets it give up its locks on the user's login
            with suppress(subprocess.TimeoutExpired):
                agent.wait(min(seconds, 2))
            agent.kill()


def _start_of(file: Path) -> str:
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.read(limits.RESPONSE_BYTES + 1)


def _first(errors: object) -> object:
    return errors[0] if isinstance(errors, list) and errors else "no cause given"
