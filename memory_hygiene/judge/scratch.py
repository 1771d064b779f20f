"""A copy of a project that holds only what a model may be shown, for an agent to read and search."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge.sendable import is_notes
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.repo.repository import Repository
from memory_hygiene.text import secrets
from memory_hygiene.text.filenames import is_credentials

_FEW = 100  # secrets, up to which a plain search for each is quicker than splitting a file into words
# `.ignore` and `.rgignore` would hide files from the agent's search.
_CONFIGURES_AGENT = re.compile(
    r"(?i)(?:^|/)(?:\.(?:claude|codex|agents|cursor|gemini|windsurf|continue|roo|kiro|opencode|serena)(?:/|$)"
    r"|(?:\.?mcp\.json|\.claude\.json|opencode\.jsonc?|\.aider\.conf\.yml|\.(?:rg)?ignore)$)"
)


@contextmanager
def scratch_copy(repo: Repository, known: Mapping[str, str], cache: Cache) -> Iterator[Path]:
    """The project's folder as it is on disk, with secrets masked. Every line keeps its number."""
    known, start = secrets.Known(known), f"{repo.prefix}/" if repo.prefix else ""
    paths = [path for path in repo.clone.tracked() if path.startswith(start) and _may_show(repo, path)]
    cache.expect([f"{repo.top}/{path}" for path in paths])
    with ExitStack() as stack:
        try:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="memory-hygiene-"))).resolve()
            for path in paths:
                if (data := repo.clone.read(path)) is not None and b"\0" not in data:
                    file = folder / path.removeprefix(start)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(_masked(data, f"{repo.top}/{path}", known, cache))
        except OSError as error:
            raise HygieneError(f"the project could not be copied to a temporary folder: {error.strerror}") from error
        yield folder


def _may_show(repo: Repository, path: str) -> bool:
    return not (is_credentials(path) or is_notes(path) or repo.is_memory(path) or _CONFIGURES_AGENT.search(path))


def _masked(data: bytes, slot: str, known: secrets.Known, cache: Cache) -> bytes:
    text = data.decode(errors="surrogateescape")
    found = cache.memo("secret-places", slot, next(blob_ids(data, "")), lambda: secrets.find(text))
    # The known ones are sought each time: a key made from them would let a weak password be guessed from the cache.
    is_possible = len(known) > _FEW or any(value in text for value in known)
    places = secrets.with_known(text, found, known) if is_possible else found
    return secrets.mask(text, places).encode(errors="surrogateescape") if places else data
