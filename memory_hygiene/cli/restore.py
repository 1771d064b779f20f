"""Undoes this project's last change, or brings back a snapshot. What was written since is kept.

examples:
  memory-hygiene restore --preview          show what undoing the last change would do
  memory-hygiene restore                    undo it; run again to undo the one before
  memory-hygiene restore --list
  memory-hygiene restore --page deploy.md   one page, from the newest snapshot that has it
  memory-hygiene restore memory_snapshot_20260301-091500.tgz
  memory-hygiene restore --prune 5          delete all but the newest five snapshots
"""

import time
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from memory_hygiene.changes import journal, restore, snapshot, writer
from memory_hygiene.cli import options, output
from memory_hygiene.core import disk
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import restoration
from memory_hygiene.reports.summary import plural


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("snapshot", nargs="?", default="", metavar="SNAPSHOT", help="a snapshot's name or path")
    add("--page", action="append", default=[], metavar="PAGE", help="bring back only this page (repeatable)")
    add("--root", action="append", default=[], help="this memory, in place of this project's (repeatable)")
    add("--preview", "--dry-run", action="store_true", help="show what would change, and write nothing")
    add("--list", action="store_true", help="list the snapshots, newest first")
    add("--prune", type=int, metavar="KEEP", help="delete all but the newest KEEP snapshots, with their journal")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    asked_at = time.time()
    settings = configuration.load(vars(given))
    if given.list:
        return _list(settings)
    if given.prune is not None:
        return _prune(settings, given.prune, given.preview)
    done = restore.restore(
        settings,
        given.snapshot,
        given.page,
        preview=given.preview,
        roots=given.root,
        asked_at=asked_at,
        announce=lambda planned: output.say(restoration.headline(planned, "will")),
    )
    output.result(
        settings, restoration.as_text(done, preview=given.preview), restoration.as_data(done, preview=given.preview)
    )
    return 2 if done.kept else 0


def _list(settings: Settings) -> int:
    changes = {each.snapshot: each for each in journal.history(settings.state_dir)}
    lines, rows = [], []
    for file in snapshot.listed(settings.state_dir):
        change, size = changes.get(file), file.stat().st_size
        roots = change.roots if change else ()
        line = f"{file.name}  {size:>10,} bytes"
        if change:
            line += f"  before the {change.kind} of {plural(len(change.steps), 'file')} in {', '.join(map(str, roots))}"
        lines.append(line)
        rows.append({"path": file, "bytes": size, "before": change and change.kind, "roots": roots})
    lines.append(f"{plural(len(rows), 'snapshot')} in {settings.state_dir}\n")
    output.result(settings, "\n".join(lines), {"snapshots": rows})
    return 0


def _prune(settings: Settings, keep: int, preview: bool) -> int:
    with nullcontext() if preview else writer.locked(settings.state_dir):
        files = restore.prunable(settings.state_dir, keep)
        for file in [] if preview else files:
            with disk.naming(file, "deleted"):
                file.unlink(missing_ok=True)
    lines = "".join(f"{'Would delete' if preview else 'Deleted'} {file}\n" for file in files)
    output.result(settings, lines or "Nothing to prune.\n", {"pruned": files, "preview": preview})
    return 0
