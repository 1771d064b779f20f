"""`schema-changed`: a migration dropped or renamed a table or a column. Its name lives on in the older migrations."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import withdrawn
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, uncommitted
from memory_hygiene.repo import schema
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.declared import is_own
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_RULE = "schema-changed"
_CUES = (
    "table",
    "Table",
    "column",
    "Column",
    "chema",
    "atabase",
    "SQL",
    "DB",
    "FROM",
    "tabla",
    "tabela",
    "テーブル",
    "表",
)
_TOPIC = re.compile(r"(?i)\b(?:tables?|columns?|schema|database|db|tablas?|tabelas?|tabellen?|fields?)\b|テーブル|表")
_IN_SQL = re.compile(r"(?:FROM|JOIN|INTO|UPDATE) \"?([a-z]\w+)")
_NAME = re.compile(r"[A-Za-z]\w{2,60}(?:\.[a-z]\w{1,60})?", re.A)
_PLAIN = re.compile(r"(?<![\w./`-])[a-z][a-z\d]*+(?:_[a-z\d]++)++(?![\w/(-]|\.\w)")
_CALLED = r"(?i)\b(?:tables?|columns?)\b"
_MOST_READ = 40  # files


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is "table" where the words beside the name say that it is of the database."""
    text, outline = statements.page.text, statements.outline
    is_about = any(cue in text for cue in _CUES)
    spans = [(start, start + len(code)) for start, code in statements.code if (is_about or "." in code)]
    spans = [span for span in spans if _NAME.fullmatch(text, *span)]
    topics = {block for block in outline.blocks if _TOPIC.search(text, block.start, block.end)} if is_about else set()
    for block in outline.blocks if topics else ():
        if block.kind != "code" and (block in topics or block.lead in topics or block.heading in topics):
            spans += [found.span() for found in _PLAIN.finditer(outline.plain, block.start, block.end)]
    for start, end in spans:
        name, own = text[start:end], outline.block_at(start)
        if "." in name and filenames.extension(name) in filenames.KNOWN:
            continue
        if own and statements.is_told(start) and ("." in name or topics & {own, own.lead, own.heading}):
            beside = text[max(own.start, start - 10) : start] + " " + text[end : min(own.end, end + 11)]
            header = outline.text_of(own.lead).strip("| ").partition("|")[0] if own.kind == "row" and own.lead else ""
            is_called = re.search(_CALLED, beside) or (re.search(_CALLED, header) and start - own.start < 6)
            fact = statements.fact("table", start, end, name.lower(), "table" * bool(is_called))
            yield withdrawn.shared(replace(fact, stated_at=(start, end)))
    for found in _IN_SQL.finditer(text) if is_about else ():
        yield replace(statements.fact("table", *found.span(1), found[1].lower(), "table"), stated_at=found.span(1))


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    name, dropped = facts[0].target, context.revision.offers.dropped()
    table, _, column = name.partition(".")
    gone = dropped.get(name) or (dropped.get(table) if column else None)
    if not gone and not column and ("_" in name or facts[0].stated):
        columns = [each for key, each in dropped.items() if key.endswith(f".{name}") and each.is_only]
        gone = columns[0] if len(columns) == 1 else None
    if not gone or not context.statements.possibly_current(facts):
        return None
    step = gone.step
    is_whole = bool(column and step.owner)  # `orders.total` names one thing only
    if not is_whole and not (gone.is_only and (facts[0].stated or "_" in step.name)):
        return None
    # A field, a setting or a table that the code makes for itself may have the same name.
    if _is_in_use(step.name, is_whole or bool(facts[0].stated), context):
        return None
    what = f"the column `{step.owner}.{step.name}`" if step.owner else f"the table `{step.name}`"
    observed = f"`{SUBJECT}`: a migration " + (f"renamed {what} to `{gone.to}`" if gone.to else f"dropped {what}")
    holds = withdrawn.declares(schema.MIGRATIONS, step.__eq__, context)
    versions = context.revision.history.versions(gone.path)
    commit = next((each.commit for each in versions if each.blob and holds(File(gone.path, each.blob))), None)
    if commit is None:
        return uncommitted(_RULE, observed)
    result = Result("false", observed, _RULE, context.proof("changed", commit, gone.path), commit=commit)
    if not gone.to:
        return result
    new = f"{facts[0].subject.partition('.')[0]}.{gone.to}" if is_whole else gone.to + facts[0].subject[len(table) :]
    return result._replace(repair=lambda fact: fact.stated_at and context.page.splice(*fact.stated_at, new))


def _is_in_use(name: str, is_of_database: bool, context: CheckContext) -> bool:
    files = (path for path in context.revision.code.files_with(name) if filenames.is_source(path) and is_own(path))
    others = [path for path in files if not re.search(schema.MIGRATIONS.named, path)]
    made = rf"(?i)(?:create (?:table|view)|add column)(?: if not exists)? \W?{name}\b"
    pattern = made if is_of_database else rf"\b{name}\b"
    return any(re.search(pattern, context.contents.code(context.file(path)) or "") for path in others[:_MOST_READ])
