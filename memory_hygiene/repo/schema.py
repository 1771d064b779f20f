"""Replays a project's migrations, to find the tables and columns that they took away."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.repo.declared import Declared, Family, Files
from memory_hygiene.text import comments

ADD, DROP, RENAME = "add", "drop", "rename"
_REVISION = "revision"
# What follows undoes the migration.
_DOWN = (
    r"(?im)^\s*--\s*(?:\+goose |\+migrate |migrate:|//@)?(?:down|undo)\s*$|\bdef (?:self\.)?down(?:grade)?\b"
    r"|\b(?:function|async|void|const) down\b|\bexports\.down\b|^\s*down ?[:(]"
)
_ID = r"""(?:\\?["`\[]?\w+\\?["`\]]?\.)?\\?["`\[]?(\w+)\\?["`\]]?"""
_IF = r"(?:if (?:not )?exists )?"
_NO_COLUMN = r"(?!(?:constraint|primary|foreign|unique|index|key|check|default|not|to|identity|expression)\b)"
_SQL = rf"(?i)\b(create|drop|alter|rename) (?:(?:or replace|virtual|materialized) )?(?:table|view) {_IF}(?:only )?{_ID}"
_CALLS = {
    (ADD, 1): "create_table createTable Schema::create CreateModel CreateTable",
    (DROP, 1): "drop_table dropTable dropTableIfExists Schema::drop Schema::dropIfExists DeleteModel DropTable",
    (RENAME, 1): "rename_table renameTable Schema::rename RenameModel",
    (ADD, 2): "add_column addColumn AddField",
    (DROP, 2): "drop_column remove_column removeColumn dropColumn RemoveField",
    (RENAME, 2): "rename_column renameColumn RenameField alter_column",
    ("", 1): "Schema::table batch_alter_table change_table alterTable schema.table",
}
_ACTIONS = {name: action for action, names in _CALLS.items() for name in names.split()}
_CALL = rf"\b({'|'.join(map(re.escape, _ACTIONS))})\b(?:\(([^)]{{0,400}})| ([^\n]*))"
# A column as Laravel, Rails, Knex and Alembic give it inside a table's block.
_COLUMN = (
    r"(?:\$table->|\bt\.|\btable\.)(?!drop|rename|remove|index|unique|foreign\b)\w+[( ][:'\"](\w+)"
    r"|Column\(\s*['\"](\w+)"
)


class Dropped(NamedTuple):
    path: str  # of the migration
    step: Declared
    to: str  # its name now, if it has one
    is_only: bool  # no table or column has this name now


def _read(path: str, text: str) -> Iterator[Declared]:
    """In order. A step on a column has its table as `owner`."""
    if re.search(r"(?i)(?:\b|_)(?:down|rollback|revert|undo)(?:\b|_)|/U\d[^/]*$", path):
        return
    code = comments.removed(path, re.split(_DOWN, text, maxsplit=1)[0])
    if own := re.search(r"(?m)^revision\b.*?= ['\"](\w+)", code):
        before = re.search(r"(?m)^down_revision\b.*?= \(?['\"](\w+)", code)
        yield Declared(_REVISION, own[1], "", before[1] if before else "")
    flat = re.sub(r"[ \t]+", " ", code) if not path.endswith(".sql") else " ".join(code.split())
    steps = [*_statements(flat), *(() if path.endswith(".sql") else _calls(flat))]
    yield from (step for _, step in sorted(steps, key=lambda each: each[0]))


def _statements(code: str) -> Iterator[tuple[int, Declared]]:
    found = [*re.finditer(_SQL, code)]
    for each, end in zip(found, [*(each.start() for each in found[1:]), len(code)], strict=False):
        verb, table = each[1].lower(), each[2]
        rest = " ".join(code[each.end() : end].partition(";")[0].split())
        yield from ((each.start(), step) for step in _statement(verb, table, rest))


def _statement(verb: str, table: str, rest: str) -> Iterator[Declared]:
    if verb == "create":
        yield Declared(ADD, table)
        yield from (Declared(ADD, name, table) for name in re.findall(rf"(?i)[(,] ?{_NO_COLUMN}{_ID} ", rest))
    elif verb == "drop":
        more = re.findall(_ID, re.split(r"(?<!,) |\)", rest)[0]) if rest.startswith(",") else []
        yield from (Declared(DROP, name) for name in (table, *more))
    elif new := re.match(rf"(?i)(?:rename )?to {_ID}", rest):
        yield Declared(RENAME, table, "", new[1])
    else:
        change = rf"(?i)(?:^|, ?)(add|drop|rename) (?:column )?{_IF}{_NO_COLUMN}{_ID}(?: to {_ID})?"
        yield from (Declared(verb.lower(), name, table, to) for verb, name, to in re.findall(change, rest))


def _calls(code: str) -> Iterator[tuple[int, Declared]]:
    table = ""
    for found in re.finditer(f"{_CALL}|{_COLUMN}", code):
        if not found[1]:
            yield from [(found.start(), Declared(ADD, found[4] or found[5], table))] * bool(table)
            continue
        (verb, size), arguments = _ACTIONS[found[1]], found[2] or found[3] or ""
        if found[1] == "alter_column" and "new_column_name" not in arguments:
            continue
        names = re.findall(r"(?:['\"]|(?<![\w:]):)(\w+)", arguments)
        # Inside a table's block, the table is left out.
        if size == 2 and re.search(
            r"(?:table|batch\w*|\bt)(?:\.|->)$", code[max(0, found.start() - 20) : found.start()]
        ):
            if verb == DROP:
                yield from ((found.start(), Declared(DROP, name, table)) for name in names)
                continue
            names.insert(0, table)
        if len(names) < size + (verb == RENAME):
            continue
        table = names[0] if size == 1 else table
        if verb:
            owner, to = names[0] * (size == 2), names[size] if verb == RENAME else ""
            yield found.start(), Declared(verb, names[size - 1], owner, to)
        if (verb, size) == (ADD, 1):
            yield from ((found.start(), Declared(ADD, name, table)) for name in names[1:])


def dropped(files: Files) -> dict[str, Dropped]:
    """By "table" or "table.column", in lower case. Each folder has its own order, and what one keeps is not gone."""
    folders: dict[str, list[str]] = {}
    for path in sorted(files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)):
        folders.setdefault(re.sub(r"(?:/\d[^/]*)?/[^/]*$", "", path), []).append(path)
    live, gone = set[str](), dict[str, tuple[str, Declared, str]]()
    for paths in folders.values():
        own = set[str]()
        steps = [(path, step) for path in _ordered(paths, files) for step in files[path] if step.kind != _REVISION]
        for path, step in steps:
            key, new = (f"{step.owner}.{name}".strip(".").lower() for name in (step.name, step.to))
            if step.kind == ADD:
                own.add(key)
                continue
            columns = set() if step.owner else {each for each in own if each.startswith(f"{key}.")}
            own -= {key, *columns}
            gone[key] = path, step, new * bool(step.to)
            own |= {new, *(new + each[len(key) :] for each in columns)} if step.to else set()
        live |= own
    names = {each.rpartition(".")[2] for each in live}
    return {
        key: Dropped(path, step, step.to * (new in live), key.rpartition(".")[2] not in names)
        for key, (path, step, new) in gone.items()
        if key not in live
    }


def _ordered(paths: list[str], files: Files) -> list[str]:
    """Alembic's files are named by hashes, and each names the one before it."""
    before = {step.name: step.to for path in paths for step in files[path] if step.kind == _REVISION}

    def depth(path: str) -> int:
        name, count = next((step.name for step in files[path] if step.kind == _REVISION), ""), 0
        while name in before and count <= len(before):
            name, count = before[name], count + 1
        return count

    return sorted(paths, key=depth)


MIGRATIONS = Family(
    "migrations",
    _read,
    r"(?i)(?:^|/)(?:migrations?|migrate|alembic/versions|drizzle|changelog)/.*\.(?:sql|py|rb|php|[cm]?[jt]s|cs)$",
)
