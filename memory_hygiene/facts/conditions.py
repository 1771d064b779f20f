"""`expired`: the page's own falsification condition is met."""

from collections.abc import Iterator

from memory_hygiene.core.model import Archive, Fact
from memory_hygiene.facts.context import CheckContext, Result, uncommitted
from memory_hygiene.pages import fields
from memory_hygiene.statements.page import Statements


def read(statements: Statements) -> Iterator[Fact]:
    page = statements.page
    if condition := statements.condition:
        at = fields.offset_of(page, "false[_ -]if")
        yield Fact("condition", condition, at, at, page.line_of(at), target=condition)


def check(facts: list[Fact], context: CheckContext) -> Result:
    page, condition, repo = context.page, facts[0].target, context.around.repo
    met, detail = repo.disk.evaluate(condition, context.branch) if repo else (None, "the project is not known")
    if met is None:
        why = f"cannot evaluate false_if ({detail}); check it yourself: {condition[:300]}"
        context.skipped.append(f"{page.path}: {why}")
        return Result("unknown", why)
    if not met:
        return Result("holds", f"its falsification condition is not met: {detail}")
    observed, fix = "the page's own falsification condition is met", "Archive the page, or say what holds now."
    if context.record.shared and not context.branch and not context.repo.disk.evaluate(condition, "HEAD")[0]:
        return uncommitted("expired", observed)
    return Result("false", observed, "expired", detail, fix, repair=lambda _: Archive(page.path, page.digest))
