"""Writes a page that can later be retired: with its source, its scope, and a test that would show it false.

It does not ask for confirmation; `memory-hygiene restore` undoes it.

examples:
  memory-hygiene remember 'Login lives in `src/auth.py`.' --root .claude/memory --source 'code review of #12'
  memory-hygiene remember 'Merges are frozen.' --source 'release plan' --class decision --expires 2027-03-01
  memory-hygiene remember 'Login lives in `src/auth/login.py`.' --source 4f2a91c \\
      --supersedes login-lives-in-src-auth-py.md --because 'the module was split'
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import fields

from memory_hygiene.agent.destination import destination
from memory_hygiene.agent.note import CLASSES, TRIGGERS, Note
from memory_hygiene.agent.remember import remember
from memory_hygiene.agent.view import View, existing, locate, roots_for
from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.cache import Cache
from memory_hygiene.layouts.base import TYPES
from memory_hygiene.layouts.scope import READERS


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", help="the claim; - reads it from standard input")
    add("--root", help="the memory folder (default: the one that this project's agent loads)")
    add("--source", required=True, help="where it comes from: a file, commit, URL or run, or who said it")
    add("--class", dest="kind", choices=CLASSES, help="default: fact; state goes to working.md, or is refused")
    add("--trigger", choices=TRIGGERS, help="why it is written now (default: asked)")
    add("--type", choices=TYPES, help="sets how soon it is stale (default: project)")
    options.add_scope(parser)
    add("--readers", choices=READERS, help="widen to this user anywhere, anyone in the project, or everyone")
    add("--expires", metavar="DATE", help="the last day on which it holds")
    add("--false-if", metavar="TEST", help="a file test, grep or git query that succeeds once it is false")
    add("--supersedes", metavar="PAGE", help="the page that this one replaces; it is kept")
    add("--because", metavar="WHY", help="why that page no longer holds")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    if given.text == "-":
        given.text = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    note = Note(**{each.name: value for each in fields(Note) if (value := getattr(given, each.name)) is not None})
    roots = roots_for([given.root] if given.root else [], settings)
    if note.supersedes and not given.root:  # to name a page is to name its root
        with Cache() as cache:
            root = locate([View.of(each, settings, cache) for each in existing(roots)], note.supersedes)[0].whole.root
    else:
        root = destination(roots, settings, named=bool(given.root))
    receipt = remember(root, note, settings)
    output.result(settings, f"{receipt}\n", vars(receipt))
    return 0
