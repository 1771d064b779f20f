"""What became of each approved proposal, kept with a served run for the review page. Its message names only a few."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import FlowRun
from prefect.input import create_flow_run_input, read_flow_run_input
from pydantic import BaseModel

from memory_hygiene.changes.apply import Applied
from memory_hygiene.core.model import Proposal
from memory_hygiene.reports.causes import what
from memory_hygiene.reports.summary import Names, printable
from memory_hygiene.text.secrets import mask


class Item(BaseModel):
    id: str
    page: str = ""  # empty once the proposal is no longer pending
    what: str = ""
    refused: str = ""  # why


class Outcome(BaseModel):
    items: list[Item]
    change: str  # its id in the journal; empty if no file changed
    snapshot: str


def save(run: FlowRun, approved: Sequence[Proposal], applied: Applied, refused: Mapping[str, str], name: Names) -> None:
    if not run.deployment_id:
        return
    items = {each: Item(id=each, refused=why) for each, why in refused.items()}
    for each in approved:
        why = refused.get(each.id, "")
        items[each.id] = Item(
            id=each.id, page=printable(name(each.path)), what=what(each), refused=printable(mask(why))
        )
    change, snapshot = (applied.record.id, applied.record.snapshot) if applied.record else ("", None)
    outcome = Outcome(items=[*items.values()], change=change, snapshot=(snapshot or Path()).name)
    create_flow_run_input(_key(run), outcome.model_dump(), run.id)


def load(run: FlowRun) -> Outcome | None:
    """That of the run's last attempt."""
    saved: Any = read_flow_run_input(_key(run), run.id)
    return Outcome.model_validate(saved) if saved else None


def _key(run: FlowRun) -> str:
    return f"outcome-{run.run_count}"
