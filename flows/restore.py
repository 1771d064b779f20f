"""The way back, from Prefect's UI. It does not ask for confirmation."""

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.logging import get_run_logger
from prefect.states import Completed

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.flows.ending import NAMED, listing
from memory_hygiene.flows.steps import Steps, settings_from
from memory_hygiene.flows.telling import run_name
from memory_hygiene.reports import restoration
from memory_hygiene.reports.summary import plural, printable
from memory_hygiene.tasks.change import restore_memory


@flow(name="memory-hygiene-restore", flow_run_name=run_name("restore"), persist_result=False)
def restore(
    snapshot: str = "",
    pages: list[str] = [],  # noqa: B006
    preview: bool = False,
    state_dir: str = "",
    roots: list[str] = [],  # noqa: B006
    project: str = "",
) -> State[None]:
    """Undoes one project's last change, or brings back a snapshot. What was written since is kept.

    Args:
        snapshot: A snapshot's file name. Leave empty to undo the last change.
        pages: Bring back only these pages, from that snapshot or the newest that has them.
        preview: Show what would change, and write nothing.
        state_dir: Where the snapshots are kept. Leave empty for the usual place.
        roots: The memory to restore. Leave empty for the project's.
        project: The project whose memory is restored. Leave empty for the folder that `serve` runs in.
    """
    step = Steps()
    run = step.flow_run
    assert run.created
    if run.run_count > 1:
        raise HygieneError("a retry could undo a second change; start a new restore run instead")
    settings = settings_from(state_dir=state_dir, project=project)
    # Both runs of a double click are created before either undoes anything.
    done = step(restore_memory, settings, snapshot, pages, preview, roots, asked_at=run.created.timestamp())
    message = restoration.headline(done, "would" if preview else "did") + "."
    if written := [each.path.name for each in done.writes if any(map(each.path.is_relative_to, done.roots))]:
        message += f" {printable(listing('Pages', written, NAMED))}"
    if done.reopened:
        message += f" {plural(done.reopened, 'proposal is', 'proposals are')} pending again."
    get_run_logger().info(message)
    return Completed(name="Skipped" if done.repeated else "Completed", message=message)
