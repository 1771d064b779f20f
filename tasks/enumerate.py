from memory_hygiene.core.model import Report, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.reports import markdown
from memory_hygiene.tasks.artifacts import ROWS, publish
from memory_hygiene.tasks.stage import stage


@stage("enumerate")
def enumerate_memory(paths: list[str], settings: Settings) -> tuple[Root, ...]:
    """Lists every root as EXISTS, ABSENT or UNREADABLE."""
    roots = enumerate_roots(paths, settings)
    publish("roots", "Where memory was looked for", markdown.roots(Report(settings.as_of, roots), ROWS))
    return roots
