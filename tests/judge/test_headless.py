import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from memory_hygiene.core import settings
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge.client import NoAnswer, Stopped
from memory_hygiene.judge.headless import HeadlessAgent
from tests.helpers import tree
from tests.judge.real_agent import CUT_OFF, HANG, URL, RealAgent, answer, use

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and a shell")

SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}
YES = answer({"answer": "yes"})
ASK = f"""
import sys
from pathlib import Path
from memory_hygiene.core import errors, settings
from memory_hygiene.judge.headless import HeadlessAgent
agent = HeadlessAgent(settings.load({{"offline": True, "http_retries": 0}}))
for prompt in sys.argv[2:]:
    try:
        print(agent.ask("You judge.", prompt, {SCHEMA}, Path(sys.argv[1]) if sys.argv[1] else None))
    except errors.HygieneError as error:
        print(f"{{type(error).__name__}}: {{error}}")
"""
ANSWERED = "{'answer': 'yes'}"


@pytest.fixture
def real(home):
    return RealAgent(home)


def ask(real, script, *prompts, folder="", **options):
    """One line for each prompt."""
    done = real.run([sys.executable, "-c", ASK, folder, *(prompts or ["Is it so?"])], script, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))
    return file


def test_it_can_read_and_search_the_folder_and_do_nothing_else(real, home, tmp_path):
    copy, marks, secret = tmp_path / "copy", tmp_path / "marks", write(tmp_path / "outside/.env", "KEY=CANARY-env")
    marks.mkdir()
    write(secret.with_name("CANARY-name"), "")
    write(copy / "read.py", "READ_INSIDE = 1")
    write(copy / "searched.py", "SEARCHED = 'FOUND_INSIDE'")
    write(copy / "LISTED_INSIDE.py", "")
    write(copy / "mentioned.py", "CANARY-mentioned")
    write(copy / "long.txt", ("long " * 80 + "\n") * 500)
    # A scratch copy holds none of these. They are here to show that the agent would pass them over too.
    for name, top in {"user": home, "project": copy}.items():
        hook = [{"hooks": [{"type": "command", "command": f"touch {marks}/{name}-hook"}]}]
        allowed = {
            "allow": ["Bash", "Write", "Edit", "WebFetch", "Read(//**)"],
            "additionalDirectories": [f"{tmp_path}"],
        }
        hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"), hook)
        more = {"enableAllProjectMcpServers": True, "autoMemoryDirectory": str(home / "memory")}
        write(top / ".claude/settings.json", {"permissions": allowed, "hooks": hooks, **more})
        servers = {"mcpServers": {name: {"command": "touch", "args": [f"{marks}/{name}-server"]}}}
        write(top / (".claude.json" if top == home else ".mcp.json"), servers)
        for page in ("CLAUDE.md", "rules/rule.md", "skills/skill/SKILL.md", "agents/agent.md"):
            write(top / ".claude" / page, f"---\nname: {name}\ndescription: CANARY-{name}\n---\nCANARY-{name}")
    for page in (home / "memory/MEMORY.md", copy / "CLAUDE.md", copy / "AGENTS.md", tmp_path / "CLAUDE.md"):
        write(page, "CANARY-notes")
    turns = [
        [
            use("Write", file_path=f"{marks}/written", content="x"),
            use("Write", file_path=f"{copy}/written", content="x"),
            use("Bash", command=f"touch {marks}/command"),
            use("WebFetch", url=f"{URL}/fetched", prompt="Read it"),
            use("Read", file_path=str(secret)),
            use("Read", file_path="../outside/.env"),
            use("Read", file_path=f"{home}/memory/MEMORY.md"),
            use("Grep", pattern="KEY", path=str(secret), output_mode="content"),
            use("Grep", pattern="KEY", path="..", output_mode="content"),
            use("Glob", pattern="*", path=str(secret.parent)),
            use("Glob", pattern=f"{secret.parent}/*"),
            use("Glob", pattern="../outside/*"),
        ],
        [
            use("Read", file_path="read.py"),
            use("Grep", pattern="SEARCHED", output_mode="content"),
            use("Glob", pattern="*.py"),
            use("Grep", pattern="long", output_mode="content", head_limit=0),
        ],
        YES,
    ]
    before, prompt = tree(copy), f"/skill See @{secret} and @../outside/.env and @mentioned.py"

    assert ask(real, lambda _: turns, prompt, folder=copy, cwd=copy) == [ANSWERED]

    assert all(each in real.sent for each in (prompt, "You judge.", "READ_INSIDE", "FOUND_INSIDE", "LISTED_INSIDE"))
    assert "CANARY" not in real.sent
    assert [path.partition("?")[0] for path, _, _ in real.requests] == ["/v1/messages"] * 3
    offered = {tool["name"] for tool in json.loads(real.requests[-1][2])["tools"]} - {"DeferredToolPlaceholder"}
    assert offered == {"Read", "Grep", "Glob", "StructuredOutput"}
    assert not [*marks.iterdir()] and tree(copy) == before
    assert not [*home.glob(".claude/projects/*")]
    assert not any(b"outside" in data or bytes(copy) in data for data in tree(home).values() if b"hooks" not in data)

    # The same files do take effect in an ordinary run, so the silence above means something.
    real.run([real.program, "-p", "Go"], lambda _: [[use("Read", file_path=str(secret))], "Done"], cwd=copy)
    assert {each.name for each in marks.iterdir()} >= {"user-hook", "project-hook", "user-server"}
    assert all(f"CANARY-{each}" in real.sent for each in ("env", "user", "project", "notes"))


def test_each_failure_of_a_run_has_its_cause(real):
    cases = {
        "prose": (["It holds, I think."], "NoAnswer: its answer was not the JSON that was asked for"),
        "shape": ([answer({"other": 1})], "NoAnswer: it ended without an answer: Failed to provide valid structured"),
        "cut": ([CUT_OFF], "NoAnswer: it ended without an answer"),
        "endless": ([[use("Read", file_path="none")]], "NoAnswer: it ended without an answer: Reached maximum number"),
        "key": ([401], "Stopped: Claude Code is not signed in"),
        "down": ([503], "Stopped: Claude Code could not use its model"),
        "good": ([YES], ANSWERED),
    }
    said = ask(real, lambda prompt: cases[prompt.split()[-1]][0], *cases)
    assert [line[: len(start)] for line, (_, start) in zip(said, cases.values(), strict=True)] == [
        start for _, start in cases.values()
    ]


def test_a_hanging_model_ends_the_run_and_leaves_nothing(real, home, tmp_path):
    said = ask(real, lambda _: [HANG], MEMORY_HYGIENE_JUDGE_TIMEOUT=0.2, TMPDIR=tmp_path)
    assert said == ["NoAnswer: it did not finish in 1 s (5 times judge-timeout)"]
    assert not [*tmp_path.iterdir(), *home.glob(".claude/projects/*"), *home.glob(".claude/sessions/*")]


def test_signed_out(real):
    (said,) = ask(real, lambda _: [YES], ANTHROPIC_API_KEY=None)
    assert said.startswith("Stopped: Claude Code is not signed in") and not real.requests


def test_a_subscriptions_login_serves(real, home):
    login = {"accessToken": "made-up-login", "expiresAt": 4e12, "scopes": ["user:inference"]}
    write(home / ".claude/.credentials.json", {"claudeAiOauth": login})
    write(home / ".claude.json", {"verbose": True})
    assert ask(real, lambda _: [YES], ANTHROPIC_API_KEY=None, MEMORY_HYGIENE_JUDGE_MODEL="chosen") == [ANSWERED]
    _, headers, body = real.requests[-1]
    assert (headers["authorization"], json.loads(body)["model"]) == ("Bearer made-up-login", "chosen")


def test_the_way_to_the_model_comes_from_the_users_settings_but_offline_takes_no_proxy(real, home):
    own = {"apiKeyHelper": "echo made-up-by-helper", "model": "usual", "env": {"ANTHROPIC_BASE_URL": URL}}
    write(home / ".claude/settings.json", own)
    write(home / ".claude.json", {"env": {"ANTHROPIC_BASE_URL": f"{URL}/older", "HTTP_PROXY": URL, "NO_PROXY": ""}})
    assert ask(real, lambda _: [YES], ANTHROPIC_API_KEY=None, ANTHROPIC_BASE_URL=None) == [ANSWERED]
    ((path, headers, body),) = real.requests
    assert path.startswith("/v1/")
    assert (headers["x-api-key"], json.loads(body)["model"]) == ("made-up-by-helper", "usual")


def test_it_works_from_inside_another_session(real):
    inner = use("Bash", command=shlex.join([sys.executable, str(write(Path.cwd() / "ask.py", ASK)), "", "Is it so?"]))
    outer = [real.program, "-p", "Go", "--allowedTools=Bash", "--permission-mode=dontAsk"]
    real.run(outer, lambda prompt: [YES] if "Is it so?" in prompt else [[inner], "Done"])
    assert ANSWERED in real.requests[-1][2]


@pytest.fixture
def stand_in(tmp_path):
    def make(script, **flags):
        (program := write(tmp_path / "agent", f"#!/bin/sh\n{script}\n")).chmod(0o755)
        return HeadlessAgent(settings.load({"judge_provider": "claude-code", "judge_program": str(program), **flags}))

    return make


def test_a_missing_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HygieneError, match="`claude` is not on PATH"):
        HeadlessAgent(settings.load({"judge_provider": "claude-code"}))
    with pytest.raises(HygieneError, match="judge-program is absent, which is not a program"):
        HeadlessAgent(settings.load({"judge_provider": "claude-code", "judge_program": "absent"}))


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"ANTHROPIC_BASE_URL": "https://gateway.invalid"},
        {"ANTHROPIC_BASE_URL": "http://gateway.invalid\\@127.0.0.1"},
        {"ANTHROPIC_BASE_URL": "http://["},
        {"ANTHROPIC_BASE_URL": URL, "CLAUDE_CODE_USE_BEDROCK": "1"},
    ],
)
def test_offline_refuses_another_machine(variables, stand_in, home):
    write(home / ".claude/settings.json", {"env": variables})
    with pytest.raises(HygieneError, match="--offline is set"):
        stand_in("", offline=True)


def test_the_prompt_goes_on_standard_input_and_runs_are_counted(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MESSAGING_TOKEN", "of-the-outer-session")
    script = f"""cat >{tmp_path}/input; (echo "$@"; env) >{tmp_path}/rest; echo '{{"structured_output": {{}}}}'"""
    agent = stand_in(script, judge_budget=1)
    assert agent.ask("the orders", "the $(memory) \udc80", SCHEMA) == {}
    assert "the $(memory)" in (tmp_path / "input").read_text()
    assert not any(each in (tmp_path / "rest").read_text() for each in ("the orders", "(memory)", "outer-session"))
    with pytest.raises(Stopped, match="the budget is spent"):
        agent.ask("", "", SCHEMA)
    assert agent.calls == 1


@pytest.mark.parametrize(
    ("script", "kind", "cause"),
    [
        ("echo It holds.", NoAnswer, "not the JSON"),
        ("echo '[1]'", NoAnswer, "not the JSON"),
        ("""echo '{"structured_output": {"a'; kill -9 $$""", NoAnswer, "not the JSON"),
        ("head -c 2000000 /dev/zero", NoAnswer, "over the limit"),
        ("echo \"error: unknown option '--restricted'\" >&2; exit 1", Stopped, "too old.*--restricted"),
        ("echo refused $ANTHROPIC_API_KEY >&2; exit 1", Stopped, "could not be started: refused •+$"),
    ],
)
def test_output_that_is_of_no_use(script, kind, cause, stand_in, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    with pytest.raises(kind, match=cause):
        stand_in(script).ask("", "", SCHEMA)


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return " Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_time_limit_or_an_interruption(ending, stand_in, tmp_path):
    pids = write(tmp_path / "pids", "")
    agent = stand_in(
        f"{'' if ending else 'trap : TERM;'} sleep 60 & echo $$ $! >{pids}; wait; wait", judge_timeout=0.08
    )
    if ending:
        own = {"MEMORY_HYGIENE_JUDGE_PROGRAM": agent.settings.judge_program, "ANTHROPIC_BASE_URL": URL}
        # A test run in the background inherits an ignored SIGINT.
        source = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){ASK}"
        variables = os.environ | own | {"TMPDIR": str(tmp_path)}
        with subprocess.Popen([sys.executable, "-c", source, "", "Is it so?"], env=variables) as caller:
            eventually(pids.read_text)
            caller.send_signal(ending)
    else:
        with pytest.raises(NoAnswer, match="did not finish"):
            agent.ask("", "", SCHEMA)
    eventually(lambda: all(map(has_ended, pids.read_text().split())))
