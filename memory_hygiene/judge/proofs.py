"""Looks for an answer's evidence ourselves. Each function raises Refused, with what the reader should do instead."""

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memory_hygiene.core.errors import Refused
from memory_hygiene.facts.context import serves
from memory_hygiene.judge import sendable
from memory_hygiene.judge.evidence import MOST_PLACES, Evidence
from memory_hygiene.judge.shared import LONGEST_QUOTE
from memory_hygiene.judge.standing import Standing
from memory_hygiene.pages.quoting import clip
from memory_hygiene.repo.repository import Repository
from memory_hygiene.state.answers import Quote, Search
from memory_hygiene.text import filenames, secrets

_SHORTEST = 3  # letters; less than this is in almost any file


def quote(given: Any, standing: Standing) -> Quote:
    name, text = _texts(given, "quotes")
    repo, evidence = _project(standing)
    path = _file(name, repo, evidence)
    if len(re.findall(r"\w", text)) < _SHORTEST or len(text) > LONGEST_QUOTE:
        raise Refused(f"the quotation from {name} must have from {_SHORTEST} letters to {LONGEST_QUOTE} characters")
    known = standing.memory.known_secrets
    if not (places := evidence.places(path, text)) or secrets.mask_known(text, known) != text:
        raise Refused(
            f'{name} does not say "{clip(_shown(text, known), 80)}"; copy whole words and numbers, and none of a secret'
        )
    if isinstance(line := given.get("line"), int) and line > 0:
        places = [min(places, key=lambda place: abs(place[0] - line))]
    enclosures = dict.fromkeys(each for _, own in places for each in own)
    if len(enclosures) > MOST_PLACES:
        raise Refused(f'"{clip(text, 60)}" stands all over {name}; quote more, or give its "line"')
    around = tuple(dict.fromkeys(evidence.around(path, each) for each in enclosures))
    return Quote(path, text, places[0][0], evidence.file(path).blob, around)


def absent(given: Any, standing: Standing) -> Search:
    name, text = _texts(given, "absent")
    repo, evidence = _project(standing)
    search = Search(_inside(name, repo), text)
    known, paths = standing.memory.known_secrets, evidence.revision.paths
    if not text and search.path == repo.prefix:
        raise Refused('each of "absent" needs the "text" to search for, or the "path" that is not there')
    if _shown(f"{name} {text}", known).count(secrets.MASK) or len(text) > LONGEST_QUOTE:
        raise Refused("a search may hold no secret, and must be short")
    if text and search.path and not evidence.matches(Search(search.path)):
        raise Refused(f"there is no {name} to search in")
    if text and paths.is_file(search.path):
        _file(name, repo, evidence)
    elif text and not re.search(r"(?a)\w", text):
        raise Refused('a search with no ASCII word needs the "path" of one file')
    if found := evidence.matches(search):
        raise Refused(f'"{clip(text, 60)}" is not absent: {found[0]} has it' if text else f"{found[0]} exists")
    if not text and os.path.lexists(repo.top / search.path):
        raise Refused(f"{name} lies on disk")
    if not text and (repo.disk.is_ignored(search.path) or repo.clone.is_hidden(search.path)):
        raise Refused(f"git ignores {name} or this checkout leaves it out, so its absence shows nothing")
    return search


def exists(given: Any, standing: Standing) -> Search:
    if not isinstance(given, str):
        raise Refused('"exists" must be a list of paths')
    repo, evidence = _project(standing)
    path = _inside(given, repo)
    if not (found := evidence.matches(Search(path))):
        raise Refused(f"git ignores {given}" if os.path.lexists(repo.top / path) else f"the project has no {given}")
    return Search(path, "", len(found))


def _texts(given: Any, field: str) -> tuple[str, str]:
    path, text = (given.get(key) or "" for key in ("path", "text")) if isinstance(given, dict) else (None, None)
    if not isinstance(path, str) or not isinstance(text, str):
        raise Refused(f'each of "{field}" must be an object with "path" and "text"')
    if re.search("[\ud800-\udfff]", path + text):
        raise Refused(f'one of "{field}" is not valid Unicode')
    return path, text.strip()


def _project(standing: Standing) -> tuple[Repository, Evidence]:
    if not standing.repo or not (evidence := standing.evidence()):
        raise Refused("the page's project is not known, so no evidence can be found; pass --project")
    return standing.repo, evidence


def _inside(name: str, repo: Repository, *, may_start_at_top: bool = False) -> str:
    """From the repository's top. It is given from the project's."""
    whole, from_top = (
        posixpath.normpath(posixpath.join(base.as_posix(), name.replace("\\", "/")))
        for base in (repo.project, repo.top)
    )
    # A reader who works at the repository's top names a package's files from there.
    whole = from_top if may_start_at_top and not os.path.lexists(whole) and os.path.lexists(from_top) else whole
    path, package = repo.relative(Path(whole)), f"{repo.prefix}/".lstrip("/")
    # A package is served by the files in the folders above it and by the workflows, but not by a sibling.
    is_above = path and not os.path.isdir(whole) and "*" not in path and serves(path, package)
    is_served = path is not None and (f"{path}/".startswith((package, ".github/")) or is_above)
    if path is None or not is_served or "\0" in name or len(name) > 1000:
        raise Refused(f"{clip(name, 100)} lies outside the project")
    return path


def _file(name: str, repo: Repository, evidence: Evidence) -> str:
    path = _inside(name, repo, may_start_at_top=True)
    if repo.is_memory(path) or sendable.is_notes(path):
        raise Refused(f"{name} is memory or instructions, and one note cannot vouch for another; quote the code")
    if filenames.is_credentials(path):
        raise Refused(f"{name} is named like a file of credentials")
    if not evidence.revision.paths.is_file(path):
        raise Refused(f"git ignores {name}" if os.path.isfile(repo.top / path) else f"the project has no file {name}")
    # An untracked file may well be the reader's own notes.
    if repo.clone.is_git and not repo.clone.is_tracked(path):
        raise Refused(f"git does not track {name}")
    if not evidence.file(path).blob or evidence.revision.read(path) is None:
        raise Refused(f"{name} is a symlink, or too large to read")
    return path


def _shown(text: str, known: Mapping[str, str]) -> str:
    return secrets.mask_known(secrets.mask(text), known)
