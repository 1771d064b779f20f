"""A file of the errors that a team already knows, so that only new ones fail a check. It can do nothing but quiet."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from memory_hygiene.core import disk, places
from memory_hygiene.core.errors import HygieneError, Unreadable
from memory_hygiene.core.model import Finding, Report, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.pages.quoting import relative
from memory_hygiene.repo.status import is_tracked
from memory_hygiene.text.encoding import read_text

FILE = "memory-hygiene-baseline.json"
FORMAT = 1
KNOWN = " (in the baseline)"


def quieted(findings: Iterable[Finding], root: Root, settings: Settings) -> list[Finding]:
    """Each error that the baseline lists becomes a warning. Its page stays DRIFTED, and its repair is still offered."""
    own = [*findings]
    if not any(each.severity == "error" for each in own):
        return own
    left = Counter(each["id"] for each in _load(_file(root, settings)))
    for at, finding in enumerate(own):
        if _may_be_known(finding) and finding.severity == "error" and left[key := _id(finding, root)]:
            left[key] -= 1
            own[at] = replace(finding, severity="warning", message=finding.message + KNOWN)
    return own


def require(settings: Settings) -> None:
    """A baseline that was named must be there: a typo would bring every old error back, with no word why."""
    if settings.baseline and not os.path.lexists(settings.baseline):
        raise HygieneError(f"{settings.baseline}: there is no such baseline; `scan --write-baseline` writes it")


def write(report: Report, settings: Settings) -> dict[Path, int]:
    """What the file lists of other roots stays. Returns how many each file lists for these."""
    by_file: dict[Path, list[Root]] = {}
    for root in (each for each in report.roots if each.state == "EXISTS" and not each.elsewhere):
        by_file.setdefault(_file(root, settings), []).append(root)
    written = {}
    for file, roots in by_file.items():
        if os.path.islink(file):
            raise HygieneError(f"{file} is a symlink, so it is not written")
        errors = [each for each in report.findings if each.severity == "error" or each.message.endswith(KNOWN)]
        rows = [_row(each, root) for root in roots for each in errors if root.holds(each.path) and _may_be_known(each)]
        scanned = {_digest(_name(path, root)) for root in roots for path in (*root.pages, root.index) if path}
        homes = set(map(_home, roots))
        kept = [
            each
            for each in _load(file)
            if each["id"].partition("-")[0] not in scanned and each.get("root") not in homes
        ]
        if not rows and not settings.baseline and not file.exists():
            continue
        lines = ",\n".join(sorted(f"  {json.dumps(each)}" for each in (*kept, *rows)))
        disk.write(file, f'{{"format": {FORMAT}, "errors": [\n{lines}\n]}}\n', None)
        written[file] = len(rows)
    return written


def _may_be_known(finding: Finding) -> bool:
    """A row could tell an old secret from a new one only by a hash of it, which must not be committed."""
    return finding.rule != "secret"


def _file(root: Root, settings: Settings) -> Path:
    return settings.baseline or places.checkout_or_folder(root.project or settings.cwd) / FILE


def _load(file: Path) -> list[dict[str, str]]:
    if not os.path.lexists(file):
        return []
    try:
        data = json.loads(read_text(file))
        if data["format"] > FORMAT:
            raise HygieneError(f"{file} has format {data['format']}, from a newer memory-hygiene; upgrade to read it")
        return [{**each, "id": str(each["id"])} for each in data["errors"]]
    except Unreadable as error:
        raise HygieneError(f"{file}: the baseline cannot be read: {error}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise HygieneError(f"{file} is no baseline ({error}); remove it, then run `scan --write-baseline`") from error


def _row(finding: Finding, root: Root) -> dict[str, str]:
    """Of a page that git does not hold, not even the name is given away."""
    named = {"page": _name(finding.path, root)} if is_tracked(finding.path) else {}
    return named | {"rule": finding.rule, "id": _id(finding, root), "root": _home(root)}


def _home(root: Root) -> str:
    """Memory outside git is one person's, and writing its rows must not replace another's."""
    return _digest(_name(root.path, root) if places.repository_of(root.folder) else str(root.path))


def _id(finding: Finding, root: Root) -> str:
    """Without the line or the commit, which an edit above it or a rebase would change."""
    return f"{_digest(_name(finding.path, root))}-{_digest(f'{finding.rule} {finding.subject}')}"


def _name(path: Path, root: Root) -> str:
    """The same in every clone."""
    top = places.repository_of(root.folder)
    return relative(path, top or root.folder)


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:10]
