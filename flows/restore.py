"""The way back, from Prefect's UI. Starting the run is the yes."""

from prefect import flow
from prefect.context import FlowRunContext

from memory_hygiene import settings as configuration
from memory_hygiene.errors import HygieneError
from memory_hygiene.flows.steps import Steps
from memory_hygiene.tasks.restore import restore_memory


@flow(name="memory-hygiene-restore", persist_result=False)
def restore(snapshot: str = "", pages: list[str] = [], preview: bool = False, state_dir: str = "") -> None:  # noqa: B006
    """Undoes the last change, or brings back a snapshot. What was written since is kept.

    Args:
        snapshot: A snapshot's file name. Leave empty to undo the last change.
        pages: Bring back only these pages, from that snapshot or the newest that has them.
        preview: Show what would change, and write nothing.
        state_dir: Where the snapshots are kept. Leave empty for the usual place.
    """
    context = FlowRunContext.get()
    if context and context.flow_run and context.flow_run.run_count > 1:
        raise HygieneError("a retry could undo a second change; start a new restore run instead")
    Steps()(restore_memory, configuration.load({"state_dir": state_dir or None}), snapshot, pages, preview)
