"""The loop through a real MCP client."""

import asyncio
import json

import pytest
from mcp import Client

from memory_hygiene.agent.server import build
from tests.agent.test_server import ask, process
from tests.helpers import TODAY, tree
from tests.judge.loop import FALSE, HOLDS, QUOTES, REFUNDS, ids_in


@pytest.mark.slow
def test_question_answer_receipt_and_the_question_again(shop):
    before = tree(shop.memory)

    async def loop():
        async with Client(process("--as-of", str(TODAY))) as client:
            (name,) = ids_in(await ask(client, "questions"))
            invented = [QUOTES[0] | {"text": "round_to_even(amount)"}]
            in_memory = [{"path": ".claude/memory/refunds.md", "text": "half to even"}]
            for quotes in ([], invented, in_memory):
                assert "ERROR" in await ask(client, "answer", answers=[HOLDS | {"id": name, "quotes": quotes}])
            assert (await ask(client, "check", page="refunds")).startswith("UNVERIFIABLE")

            assert "1 stamp proposal" in await ask(client, "answer", answers=[HOLDS | {"id": name}])
            shop.write("src/refunds.py", "import decimal\n" + REFUNDS)
            assert "with a model's answers" in await ask(client, "recall", query="refunds")
            assert (await ask(client, "questions")).startswith("0 questions")

            shop.write("src/refunds.py", REFUNDS.replace("= 0", "= 1"))
            (again,) = json.loads(await ask(client, "questions", page="refunds", format="json"))["questions"]
            assert "+        amount = 1" in again["diff"]
            await ask(client, "answer", answers=[FALSE | {"id": again["id"]}])
            told = await ask(client, "check", page="refunds")
            assert told.startswith("DRIFTED") and "disputed" in told and "waiting for the owner" in told

    asyncio.run(loop())
    assert tree(shop.memory) == before


def test_another_scopes_statements_are_neither_asked_nor_answered(shop):
    shop.page("zebra.md", "Bob feeds the zebra daily.", age=40, scope="user:bob")

    async def as_scope(scope, tool, **arguments):
        async with Client(build([], lambda: shop.settings(scope=scope))) as client:
            return await ask(client, tool, **arguments)

    bobs = ids_in(asyncio.run(as_scope("bob", "questions", page="zebra")))
    assert bobs and "zebra" not in asyncio.run(as_scope("", "questions"))
    assert "no such question" in asyncio.run(as_scope("", "answer", answers=[{"ids": bobs, "verdict": "no-claim"}]))
