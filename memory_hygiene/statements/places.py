"""The files and folders that a page cites: in backticks, links, commands and plain prose."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from memory_hygiene.core.model import Fact
from memory_hygiene.statements import tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_LINK = re.compile(r"\]\(<?([^\s()<>:]{1,400})>?\)")
_BARE = re.compile(
    r"(?<![^\s(*\"'|])(?:\./)?[\w.][\w.-]{0,80}+(?:/[\w.\[\]-]{1,80}+){0,20}+/?(?::\d[\d-]*)?(?![\w/{-]|\*(?!\*))"
)
_A_CANDIDATE = re.compile(r"[./](?<=\w.)[\w*]\S*+")
_INTERPRETER = re.compile(r"(?:\$ )?(?:\./|(?:python3?|node|bash|sh|pytest|ruby|php|deno|bun|tsx|npx|uv|go|source) )")
_ARGUMENT = re.compile(r"(?<![^\s=])(?:\./)?[\w-][\w.-]{0,200}(?:/[\w.-]{1,200}){0,20}/?(?=\s|$|::|/\.\.\.)")
_A_COMMAND = re.compile(r"(?:\$ )?(?:[A-Z_]+=\S* )*(?:\./|[a-z][\w-]* )(?![=:(+{])")
_WRITES = re.compile(r"\b(?:mkdir|touch|rm|git|ssh|scp|curl|wget|docker|kubectl|tee|mv)\b|[>#]")
_AN_OUTPUT = re.compile(r" (?:-o|--out\S*)[ =]$")
_FILE_COMMENT = re.compile(
    r"(?://|#|--|/\*|<!--) *(?:(?:File|In|From):? )?([\w./@\[\]()-]+\.\w+)(?::[\d-]+)?(?= |$)", re.M
)


def read(statements: Statements) -> list[Fact]:
    """In page order. `stated` is the line range."""
    return statements.once(_all)


def _all(statements: Statements) -> list[Fact]:
    found = [*_in_commands(statements), *_in_fences(statements)]
    for start, code in statements.code:
        if name := tokens.path(code):
            found.append(statements.fact("path", start, start + len(code), *name))
    found += (fact for fact in _in_prose(statements) if statements.is_told(fact.start))
    return sorted(found, key=lambda fact: fact.start)


def _in_commands(statements: Statements) -> Iterator[Fact]:
    """A script that is run, and any other path that a command reads."""
    for start, line in statements.commands:
        if ("." not in line and "/" not in line) or not _A_COMMAND.match(line) or tokens.path(line):
            continue
        is_run, writes = _INTERPRETER.match(line), _WRITES.search(line)
        for argument in _ARGUMENT.finditer(line.partition(" #")[0]):
            span, name = (start + argument.start(), start + argument.end()), argument[0].removeprefix("./")
            if is_run and filenames.is_source(name):
                is_run = None
                yield statements.fact("path", *span, name)
            elif _AN_OUTPUT.search(line, 0, argument.start()):
                continue
            elif (not writes or argument.end() <= writes.start()) and tokens.path(argument[0]):
                yield statements.fact("path", *span, name, form="inner")


def _in_fences(statements: Statements) -> Iterator[Fact]:
    """The comment that says which file a fence quotes."""
    for block in (each for each in statements.outline.blocks if each.kind == "code"):
        found = _FILE_COMMENT.match(statements.page.text, block.start, block.end)
        if found and (name := tokens.path(found[1])):
            yield statements.fact("path", *found.span(1), name.target, form="fence")


def _in_prose(statements: Statements) -> Iterator[Fact]:
    """Links to files, and paths without backticks. Links between pages are checked across pages."""
    plain, linked = statements.outline.plain, set()
    for found in _LINK.finditer(plain):
        linked.add(found.start(1))
        name = tokens.path(unquote(found[1]))
        if name and ("/" in name.target or filenames.extension(name.target) not in filenames.PROSE):
            yield statements.fact("path", *found.span(1), *name)
    end = 0
    # Only the words that hold a slash or a dot are searched, which is many times quicker.
    for word in _A_CANDIDATE.finditer(plain):
        near, end = max(end, word.start() - 200), word.end()
        for found in _BARE.finditer(plain, max(near, plain.rfind(" ", near, word.start())), end):
            written = found[0].rstrip(".")
            name = None if found.start() in linked else tokens.path(written)
            # "a.ts/b.ts" is a list, and "example.com/a.html" an address.
            if name and not any("." in folder.lstrip(".") for folder in name.target.split("/")[:-1]):
                is_file = "/" in name.target and filenames.extension(name.target) in filenames.KNOWN
                span = found.start(), found.start() + len(written)
                yield statements.fact("path", *span, *name, form="" if is_file else "plain")
