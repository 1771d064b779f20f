"""Questions and answers, through the command line in this process."""

import contextlib
import io
import json
import re

from memory_hygiene.cli import main
from tests.helpers import TODAY, entry

REFUNDS = """CENT = 1


def refund(amount):
    if amount < 0:
        amount = 0
    return amount.quantize(CENT, ROUND_HALF_EVEN)


def fee(amount):
    return amount / 50
"""
QUOTES = [{"path": "src/refunds.py", "text": "amount.quantize(CENT, ROUND_HALF_EVEN)"}]
HOLDS = {"verdict": "holds", "quotes": QUOTES}
FALSE = {"verdict": "false", "quotes": QUOTES, "reason": "not quite", "rewrite": "Refunds are rounded to cents."}


def ids_in(prompt):
    return re.findall(r"(?m)^   \? (\w+)", prompt)


def call(*arguments, as_of=TODAY, format="json"):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = main([*map(str, arguments), "--as-of", str(as_of), "--format", format])
    return status, json.loads(output.getvalue() or "{}") if format == "json" else output.getvalue()


def asked(project, *flags, **named):
    return call("questions", project.memory, *flags, **named)[1]["questions"]


def send(project, answers):
    """Returns the causes of the refusals."""
    (file := project.path.parent / "answers.json").write_text(json.dumps(answers))
    status, said = call("answer", file, project.memory)
    assert status == (2 if said["refused"] else 0)
    return [each["cause"] for each in said["refused"]]


def answer(project, said):
    """The same answer to every question."""
    questions = asked(project)
    assert questions
    return send(project, [{"id": each["id"]} | said for each in questions])


def verdict(project, name="refunds.md", **flags):
    return entry(project.scan(**flags), name).verdict
