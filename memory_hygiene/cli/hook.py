"""Claude Code's hook: tells the agent what is false in the memory that it loads, reads or writes, and what its own
edits make false. With no action it answers one event from standard input, and exits 0.

examples:
  memory-hygiene hook install                                        for all your projects
  memory-hygiene hook install --settings .claude/settings.local.json
  memory-hygiene hook uninstall
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_hygiene.agent import hook, install
from memory_hygiene.cli import options
from memory_hygiene.core import places
from memory_hygiene.core.settings import PREFIX
from memory_hygiene.reports.summary import printable


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("install", "uninstall"))
    parser.add_argument("--settings", metavar="FILE", help="the file to change (default: ~/.claude/settings.json)")
    parser.add_argument("--dry-run", action="store_true", help="show the change, and do not make it")
    options.add_scope(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    if not given.action:
        # As variables, the options also reach the process that warms the cache.
        for name in ("as_of", "project", "state_dir", "scope"):
            if value := getattr(given, name):
                is_path = name in ("project", "state_dir")
                os.environ[PREFIX + name.upper()] = os.path.abspath(value) if is_path else value
        return hook.answer()
    file = Path(given.settings).expanduser().absolute() if given.settings else places.claude_dir() / "settings.json"
    adding = given.action == "install"
    diff = install.change(file, install.installed if adding else install.uninstalled, dry_run=given.dry_run)
    if not diff:
        print(f"The hook is {'already' if adding else 'not'} in {file}; nothing was changed.")
    elif given.dry_run:
        print(f"{printable(diff)}\nNothing was changed.")
    else:
        print(f"{printable(diff)}\nThe hook was {'added to' if adding else 'taken out of'} {file}.")
    return 0
