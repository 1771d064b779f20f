"""Opens a page in the owner's editor, at a line."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from memory_hygiene.core.errors import Refused
from memory_hygiene.pages import page as pages

# An editor that is not listed gets the file alone, since it might take "+8" for another file.
_AT_LINE = {
    ("+{line}", "{file}"): "vi vim nvim gvim mvim view nano pico emacs emacsclient micro kak joe mg ne gedit mcedit",
    ("--goto", "{file}:{line}"): "code code-insiders codium cursor windsurf",
    ("{file}:{line}",): "subl hx helix zed",
    ("--line", "{line}", "{file}"): "idea pycharm webstorm kate mate",
}


def open_at(file: Path, line: int | None) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        command = shlex.split(editor, posix=os.name != "nt")
        name = Path(command[0]).stem.lower()
        form = next((form for form, names in _AT_LINE.items() if line and name in names.split()), ("{file}",))
        subprocess.run([*command, *(each.format(file=file, line=line) for each in form)], stdout=2, check=True)
    except (OSError, ValueError, IndexError, subprocess.CalledProcessError) as error:
        raise Refused(f"the editor ({editor}) failed: {error}") from error


def on_a_copy(text: str, name: str, line: int | None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"page{Path(name).suffix}")
        copy.write_text(text, encoding="utf-8")
        open_at(copy, line)
        edited = pages.read(copy)
    if edited.problem:
        raise Refused(f"the edited copy cannot be read: {edited.problem}")
    return edited.text
