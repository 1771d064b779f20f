"""Each layout's own checks and exports. They need a `Memory`, which needs its layout, so no layout imports them."""

from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core.model import Finding, Results
from memory_hygiene.layouts import FALLBACK, LAYOUTS, claim_pages_shape, loading
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.layouts.claim_pages import ClaimPages
from memory_hygiene.layouts.cline import Cline
from memory_hygiene.layouts.four_tier import FourTier
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.sage import Sage
from memory_hygiene.layouts.serena import Serena
from memory_hygiene.pages import links


def check(memory: Memory) -> Results:
    """The layout's limits, shape and upkeep."""
    return Results.join([Results((*_overlaps(memory), *loading.find(memory))), _own_checks(memory)])


def export(memory: Memory, results: Results, trigger: str) -> dict[str, str]:
    """Files for the state folder (name -> text) that hand a run's results to a program that owns its store."""
    if not isinstance(memory.layout, Sage):
        return {}
    from memory_hygiene.layouts.sage.export import files

    return files(memory, memory.layout.contents(memory.root), results, trigger)


def _own_checks(memory: Memory) -> Results:
    # The imports inside take several milliseconds each, which other layouts' scans are spared.
    if isinstance(memory.layout, FourTier):
        from memory_hygiene.layouts.four_tier import shape, upkeep

        return Results((*shape.find(memory), *upkeep.find(memory)))
    if isinstance(memory.layout, Sage):
        from memory_hygiene.layouts.sage import checks

        return checks.run(memory, memory.layout.contents(memory.root))
    return claim_pages_shape.check(memory) if isinstance(memory.layout, ClaimPages) else Results()


def _overlaps(memory: Memory) -> Iterator[Finding]:
    """Files that two layouts claim. Each is checked once, by the first layout's rules, and the owner is told."""
    root, layout = memory.root, memory.layout
    if layout is FALLBACK or not memory.by_path:
        return
    for other in LAYOUTS.values():
        if other is not layout and not root.single_file and other.certain(root.path):
            yield _overlap(root.path, layout.name, other.name)
    if isinstance(layout, FourTier | Cline | Serena) and memory.index and any(links.find(memory.index)):
        yield _overlap(memory.index.path, layout.name, "claude-auto")
    if not layout.kept_by_hand:
        yield from (_overlap(path, layout.name, "instructions") for path in memory.by_path if is_instructions(path))


def _overlap(path: Path, ours: str, other: str) -> Finding:
    message = f"{path.name} is in two layouts at once, {ours} and {other}; it was checked as {ours}"
    fix = "Give each layout a folder of its own."
    return Finding("malformed", "warning", path, None, path.name, message, f"{path} fits both", fix)
