"""Asks a person about proposals, one at a time. Anything but a yes is a no."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.pages import page as pages
from memory_hygiene.pages import secret_pages
from memory_hygiene.pipeline import decisions
from memory_hygiene.reports.summary import Names, printable

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
# A long diff scrolls its heading away, so the question names the page again.
_QUESTIONS = {
    "archive": "Archive {}",
    "update": "Update {}",
    "confirm": "Confirm {}",
    "index": "Index {}",
    "merge": "Merge and archive {}",
    "investigate": "Mark {} as seen",
}
_HINTS = {
    "confirm": "Yes restarts its clock; the page is not changed.",
    "investigate": "There is nothing to apply: edit the page, or dismiss this.",
}


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def walk(proposals: Sequence[Proposal], roots: Sequence[Root], settings: Settings) -> list[str]:
    """The ids that were approved."""
    console, name = Console(stderr=True, highlight=False), Names(roots)
    queue, approved = list(proposals), list[str]()
    while queue:
        proposal = queue.pop(0)
        _show(console, proposal, f"{len(proposals) - len(queue)}/{len(proposals)}", roots)
        commit = proposal.commit if proposal.edits else None
        related = [each for each in queue if commit and each.edits and each.commit == commit]
        together = f" [a]ll {len(related) + 1} from this commit," if related else ""
        question = printable(_QUESTIONS[proposal.action].format(name(proposal.path)))
        answer = _answer(f"{question}? [y/N], or{together} [e]dit, [d]ismiss, [q]uit: ")
        if answer in ("q", "quit"):
            break
        if answer in ("y", "yes"):
            approved.append(proposal.id)
        elif answer in ("a", "all") and related:
            for each in related:
                _show(console, each, "and", roots)
            if _answer(f"Apply these {len(related) + 1}? [y/N]: ") in ("y", "yes"):
                approved += [each.id for each in (proposal, *related)]
                queue = [each for each in queue if each.id not in approved]
            else:
                queue.insert(0, proposal)
        elif answer in ("d", "dismiss"):
            decisions.dismiss([proposal], "not a problem", settings)
        elif answer in ("e", "edit"):
            try:
                proposal = _edited(proposal, next(root for root in roots if root.path == proposal.root), settings)
            except HygieneError as error:
                console.print(Text(printable(str(error)), "yellow"))
            queue.insert(0, proposal)
    return approved


def print_all(proposals: Sequence[Proposal], roots: Sequence[Root]) -> None:
    console = Console(highlight=False)
    for number, proposal in enumerate(proposals, 1):
        _show(console, proposal, f"{number}/{len(proposals)}", roots)


def _show(console: Console, proposal: Proposal, place: str, roots: Sequence[Root]) -> None:
    name = Names(roots)
    author = " (proposed by an agent)" if proposal.author == "agent" else ""
    lines = [
        (f"\n{place} [{proposal.id}] {proposal.action} {name(proposal.path)}{author}", "bold"),
        (proposal.reason, ""),
        (proposal.evidence, "dim"),
    ]
    lines += [(line, _COLOURS.get(line[:1], "")) for line in proposal.diff.split("\n")]
    if proposal.action == "confirm":
        lines += [(f"  {line}", "") for line in _body(proposal, roots).strip().split("\n")[:12]]
    lines += [(_HINTS.get(proposal.action, ""), "italic")]
    for line, style in lines:
        if line:
            console.print(Text(printable(line), style), soft_wrap=True)


def _body(proposal: Proposal, roots: Sequence[Root]) -> str:
    with Cache() as cache:
        known = secret_pages.values({path for root in roots for path in root.secret_pages}, cache)
        return pages.read(proposal.path, cache, [proposal.root], known).body


def _answer(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip().lower() if line else "q"


def _edited(proposal: Proposal, root: Root, settings: Settings) -> Proposal:
    """Opens a masked copy of the page, as the proposal would leave it. The result is a new proposal to approve."""
    text, digest = decisions.text_to_edit(proposal, root, settings)
    return decisions.edited(proposal, root, _through_editor(text, proposal.path.name), digest, settings)


def _through_editor(text: str, name: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"page{Path(name).suffix}")
        copy.write_text(text, encoding="utf-8")
        try:
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), str(copy)], stdout=2, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise Refused(f"the editor ({editor}) failed: {error}") from error
        edited = pages.read(copy)
    if edited.problem:
        raise Refused(f"the edited copy cannot be read: {edited.problem}")
    return edited.text
