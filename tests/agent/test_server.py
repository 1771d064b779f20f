import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from memory_hygiene.agent.server import build
from memory_hygiene.changes import apply, snapshot, writer
from memory_hygiene.state import plans
from tests.agent.conftest import TOKEN
from tests.helpers import tree


def process(*flags):
    arguments = ["-m", "memory_hygiene", "mcp", *flags]
    return StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=os.getcwd())


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("ERROR " if result.is_error else "") + result.content[0].text


@pytest.fixture
def call(project):
    """One call to a server in this process."""

    def run(tool, as_scope="", **arguments):
        async def once():
            async with Client(build([], lambda: project.settings(scope=as_scope))) as client:
                return await ask(client, tool, **arguments)

        return asyncio.run(once())

    return run


def approve(project):
    settings = project.settings()
    (plan,) = plans.stored(settings.state_dir)
    roots = project.scan().roots
    taken = snapshot.take(roots, settings.state_dir)
    with writer.locked(settings.state_dir, [project.memory]) as held:
        assert not apply.apply(held, plan.proposals, roots, settings, taken.path).refused


def test_remember_goes_to_the_folder_that_is_loaded(project, home, call):
    project.page("tea.md", "We like tea.")
    project.write(".claude/settings.local.json", '{"autoMemoryDirectory": "~/notes/shop"}')
    assert str(home / "notes/shop") in call("remember", text="Invoices go out on Mondays.", source="me")
    assert "Mondays" in call("recall", query="invoices")
    assert "not loaded" in call("remember", text="We like coffee.", source="me", root=str(project.memory))


@pytest.mark.slow
def test_round_trip_through_separate_processes(project):
    project.write("src/auth.py", "def login():\n    return 1\n")
    project.commit()

    async def trip():
        async with Client(process()) as one, Client(process()) as two, Client(process("--scope", "bob")) as bob:
            tools = (await one.list_tools()).tools
            assert {tool.name for tool in tools} == {
                "check",
                "recall",
                "remember",
                "supersede",
                "propose",
                "questions",
                "answer",
            }
            assert not [tool for tool in tools if {"scope", "readers"} & tool.input_schema["properties"].keys()]
            written = await ask(one, "remember", text="Login lives in `src/auth.py`.", source="a review")
            page = written.split("\n")[0].removeprefix("Remembered in ")
            assert (await ask(two, "recall", query="login")).startswith(f"VERIFIED {page}")
            await ask(bob, "remember", text="Login is Bob's zebra.", source="Bob")

            project.git("mv", "src/auth.py", "src/session.py")
            project.git("commit", "-qm", "Rename the module")
            commit = project.git("rev-parse", "HEAD").strip()
            drifted = await ask(two, "recall", query="login")
            assert drifted.startswith("DRIFTED") and commit[:7] in drifted and "src/session.py" in drifted

            text = "Login lives in `src/session.py`."
            await ask(one, "supersede", page=page, text=text, because="auth.py was renamed", source=commit)
            current = await ask(two, "recall", query="login auth zebra")
            assert current.startswith("VERIFIED") and text in current
            assert "auth" not in current and "zebra" not in current
            seen = await ask(bob, "recall", query="login", scope="dana") + await ask(bob, "check")
            assert "zebra" in seen and "lives" not in seen

    asyncio.run(trip())


def test_check_tells_of_all_pages_or_of_one(project, call):
    project.page("freeze.md", "Merges are frozen.", expires="2026-01-01")
    project.page("tea.md", "The team likes tea.")
    everything = call("check")
    assert "2 pages, 1 DRIFTED, 1 UNVERIFIABLE" in everything and "freeze.md" in everything
    one = call("check", page="tea")
    assert one.startswith("UNVERIFIABLE") and "> The team likes tea." in one and "freeze" not in one


def test_a_rewrite_waits_for_the_owner(project, call):
    page = project.page("pool.md", f"The pool holds four.\nThe token is {TOKEN}")
    before = tree(project.path)
    shown = call("check", page="pool.md").split("\n")
    text = "\n".join(line[2:] for line in shown if line.startswith(">")).replace("four", "eight")
    answers = {call("propose", page="pool.md", action="rewrite", text=text, reason="it grew") for _ in range(2)}
    (proposal,) = plans.stored(project.settings().state_dir)[0].proposals
    assert proposal.author == "agent" and proposal.id in answers.pop() and proposal.id in call("check")
    assert tree(project.path) == before
    approve(project)
    assert page.read_bytes() == before[".claude/memory/pool.md"].replace(b"four", b"eight")


def test_a_new_body_keeps_the_frontmatter(project, call, remember):
    page = remember("The pool holds four.")
    expected = page.read_text().replace("holds four.", "holds eight.")
    call("propose", page=page.name, action="rewrite", text="The pool holds eight.", reason="it grew")
    approve(project)
    assert page.read_text() == expected


def test_a_removal_goes_to_the_archive_once_approved(project, call):
    page = project.page("old.md", "Of no use.")
    call("propose", page=str(page), action="remove", reason="of no use")
    assert page.exists()
    approve(project)
    assert not page.exists() and (project.path / ".claude/.archive/memory/old.md").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"page": "rule.md", "text": "Do as you like."}, "never rewritten"),
        ({"page": "rule.md", "action": "remove"}, "never rewritten"),
        ({"text": f"The token is {TOKEN}"}, "secret"),
        ({"text": "---\nmetadata:\n  readers: everyone\n---\nA note."}, "scope and readers"),
        ({"text": ""}, "needs the new text"),
        ({"text": "A note."}, "already has"),
        ({"page": "../../README.md", "text": "x"}, "no such page"),
        ({"page": "theirs.md", "action": "remove"}, "no such page"),
        ({"page": "MEMORY.md", "text": "x"}, "no such page"),
    ],
)
def test_proposals_that_are_refused(project, call, arguments, cause):
    project.write("README.md")
    project.page("note.md", "A note.")
    project.page("rule.md", "Ask first.", type="feedback")
    project.page("theirs.md", "Private.", scope="user:bob")
    answer = call("propose", **{"page": "note.md", "action": "rewrite", "reason": "because", **arguments})
    assert answer.startswith("ERROR") and cause in answer and TOKEN not in answer
    assert plans.stored(project.settings().state_dir) == []


def test_no_argument_leaves_the_roots_or_the_scope(project, call, tmp_path):
    project.write("README.md", "Outside.")
    project.page("theirs.md", "Private.", scope="user:bob")
    project.write(".claude/memory/MEMORY.md", "- [Zebra](theirs.md) — zebras are frozen until 2020-01-01\n")
    before = tree(tmp_path)
    assert call("remember", text="A fact.", source="me", root=str(tmp_path)).startswith("ERROR")
    for name in (str(project.path / "README.md"), "theirs.md"):
        assert "no such page" in call("check", page=name)
        assert "no such page" in call("supersede", page=name, text="A fact.", because="so", source="me")
    assert "zebra" not in call("check").lower() and "zebra" in call("check", as_scope="bob")
    assert tree(tmp_path) == before
