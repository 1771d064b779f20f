"""Approval in Prefect's UI.

Prefect runs a flow from the top both when it is resumed and when it is retried, and a retry would replay old answers
or take the form's defaults. So answers count only in the attempt that directly follows the press of Resume.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import FlowRun
from prefect.flow_runs import suspend_flow_run
from prefect.input import RunInput, create_flow_run_input, read_flow_run_input
from prefect.logging import get_run_logger
from prefect.logging.handlers import APILogWorker
from pydantic import ConfigDict, Field, create_model

from memory_hygiene.changes.propose import mass_archive_warnings
from memory_hygiene.core.model import Proposal, Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows.ending import title
from memory_hygiene.flows.telling import PROPOSALS
from memory_hygiene.reports import markdown
from memory_hygiene.reports.summary import Names, printable, unusable
from memory_hygiene.state import plans

_FIELD, _ALL = "approve_", "all"


class _Form(RunInput):
    """It also takes ids that it has no switch for, since the plan may be edited while the run waits."""

    model_config = ConfigDict(json_schema_extra={"patternProperties": {f"^{_FIELD}": {"type": "boolean"}}})


def run_input(ids: Iterable[str]) -> dict[str, bool]:
    """What resumes a suspended run with these proposals approved. They may be any that are pending by then."""
    return {f"{_FIELD}{each}": True for each in ids}


@dataclass(frozen=True)
class Answers:
    ticked: list[str]
    shown: dict[str, str]  # each id's title in the form, since a newer run may have replaced the plan
    problems: list[str]  # with the roots, as the run's first half found them


def answers(run: FlowRun, settings: Settings) -> Answers | None:
    """None unless this attempt is a resumption: it may be a first attempt or a retry."""
    if not run.deployment_id:
        return None
    with get_client(sync_client=True) as client:
        states = sorted(client.read_flow_run_states(run.id), key=lambda state: state.timestamp)
    before = states[:-1]  # the last is this attempt's own Running
    while before and (before[-1].is_pending() or before[-1].name in ("Late", "AwaitingConcurrencySlot")):
        before.pop()
    if len(before) < 2 or before[-1].name != "Resuming" or not (keys := before[-2].state_details.run_input_keyset):
        return None
    response: Any = read_flow_run_input(keys["response"], run.id) or {}
    form: Any = read_flow_run_input(keys["schema"], run.id)
    problems: Any = read_flow_run_input(f"{before[-2].state_details.pause_key}-problems", run.id)
    boxes = {name.removeprefix(_FIELD): box for name, box in form["properties"].items() if name != _ALL}
    ticked = [name.removeprefix(_FIELD) for name, value in response.items() if value is True and name != _ALL]
    if response.get(_ALL) is True:  # all that the form showed, less what was dismissed or edited since
        ticked += (each.id for plan in plans.stored(settings.state_dir) for each in plan.proposals if each.id in boxes)
    shown = {name: box["title"].partition(". ")[2] for name, box in boxes.items()}
    return Answers([*dict.fromkeys(ticked)], shown, problems or [])


def suspend(report: Report, artifact: str, review_page: str, settings: Settings) -> None:
    """Ends this attempt and frees its slot. The server fails the run if nobody answers in time."""
    shown, name = report.proposals[:PROPOSALS], Names(report.roots)
    boxes: dict[str, Any] = {}
    if len(shown) > 1:
        boxes[_ALL] = bool, Field(False, title=f"All {len(shown)} below", json_schema_extra={"position": 0})
    boxes |= {f"{_FIELD}{each.id}": _box(number, each, name) for number, each in enumerate(shown, 1)}
    form = create_model("Approval", __base__=_Form, **boxes)
    problems = unusable(report.roots)
    mass_archives = mass_archive_warnings(report.proposals, report.roots)
    warnings = "".join(f"\n\n**{markdown.prose(line)}**" for line in (*problems, *mass_archives))
    link = review_page and f"**[Open the review page]({review_page})** to decide beside each diff, or answer here. "
    cut = f"These are the worst {len(shown)} of {len(report.proposals)}. " if report.proposals[PROPOSALS:] else ""
    # The artifact's link is relative to the run's page, so that it stays in whichever UI is open.
    description = (
        f"{link}Read [each diff and its evidence](../../artifacts/artifact/{artifact}), then switch on what you "
        f"approve. {cut}The rest stays pending.{warnings}"
    )
    where = f"open {review_page} or" if review_page else "read the `proposals` artifact, then"
    get_run_logger().info(f"Waiting for approval: {where} choose Resume in the ⋮ menu.")
    APILogWorker.drain_all(timeout=10)  # so that whoever sees the run suspended also finds the link
    key = f"approval-{uuid4().hex}"  # Prefect walks past a pause whose key it has seen
    if problems:
        create_flow_run_input(f"{key}-problems", [*map(printable, problems)])
    suspend_flow_run(
        wait_for_input=form.with_initial_data(description=description), timeout=int(settings.approval_timeout), key=key
    )


def _box(number: int, proposal: Proposal, name: Names) -> tuple[type, Any]:
    by = "An agent proposes: " if proposal.author == "agent" else ""
    line = f"Line {proposal.line}: " if proposal.line else ""
    idle = " (Nothing to apply: switching it on only marks it as seen.)" if proposal.action == "investigate" else ""
    return bool, Field(
        False,
        title=f"{number}. {title(proposal, name)}",
        description=f"{by}{line}{markdown.prose(proposal.reason)}{idle}",
        json_schema_extra={"position": number},
    )
