"""The review page changes memory only through flow runs, so that the snapshot and the gates run as ever."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse, SetStateStatus
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound

from memory_hygiene.changes import journal
from memory_hygiene.changes.restore import restore
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows import approval, outcome
from memory_hygiene.reports.summary import printable

_FLOWS = {"manual": "memory-hygiene", "apply": "memory-hygiene-apply", "restore": "memory-hygiene-restore"}


@dataclass
class Runs:
    client: SyncPrefectClient
    cwd: Path  # that of `serve`, and so of its flow runs
    linked: FlowRun | None = None  # the run whose link opened the page

    def parameters(self) -> dict[str, Any]:
        """They say which state folder the page shows."""
        return self.linked.parameters if self.linked else self._deployment("manual").parameters

    def settings(self, parameters: dict[str, Any] | None = None) -> Settings:
        given = self.parameters() if parameters is None else parameters
        return configuration.load(
            {name: given.get(name) or None for name in ("state_dir", "as_of", "project")}, self.cwd
        )

    def read(self, run: UUID) -> FlowRun:
        try:
            return self.client.read_flow_run(run)
        except ObjectNotFound as error:
            raise HygieneError(f"Prefect no longer has the run {run}") from error

    def resume(self, ids: Sequence[str], roots: Collection[Path]) -> UUID | None:
        """Hands the ids to a run that waits for answers about these roots, if there is one."""
        for run in self._waiting(roots):
            # It may just have timed out, or been answered in Prefect's form.
            if self.client.resume_flow_run(run.id, approval.run_input(ids)).status == SetStateStatus.ACCEPT:
                return run.id
        return None

    def apply(self, ids: Sequence[str]) -> UUID:
        given = {"ids": ids, "state_dir": str(self.settings().state_dir), "as_of": self.parameters().get("as_of")}
        return self._start("apply", given)

    def check(self) -> UUID:
        known = (self._deployment("manual").parameter_openapi_schema or {}).get("properties", ())
        given = {name: value for name, value in self.parameters().items() if name in known}
        return self._start("manual", given | {"if_due": False, "dry_run": False})

    def undo(self, run: FlowRun) -> UUID:
        """The restore flow undoes the last change, so this run's must still be the last."""
        settings, done = self.settings(run.parameters), outcome.load(run)
        if not done or not (record := journal.find(settings.state_dir, done.change)):
            raise Refused("this run made no change that can be undone")
        if _is_undone(record.id, settings):
            raise Refused("this change is already undone")
        roots = [*map(str, record.roots)]
        last = restore(settings, preview=True, roots=roots).undoes
        if not last or last.id != record.id:
            raise Refused("memory was changed again since; `memory-hygiene restore` undoes one change at a time")
        return self._start(
            "restore",
            {"state_dir": str(settings.state_dir), "roots": roots, "snapshot": "", "pages": [], "preview": False},
        )

    def status(self, run: FlowRun) -> dict[str, Any]:
        assert run.state
        done = outcome.load(run) if run.state.is_final() else None
        return {
            "id": run.id,
            "name": run.name,
            "busy": not (run.state.is_final() or run.state.is_paused()),
            "waiting": run.state.is_paused(),
            "failed": run.state.is_final() and not run.state.is_completed(),
            "message": printable(run.state.message or run.state.name or ""),
            "outcome": done,
            "undone": bool(done and done.change and _is_undone(done.change, self.settings(run.parameters))),
        }

    def _waiting(self, roots: Collection[Path]) -> list[FlowRun]:
        """The linked run first, then the newest."""
        query = {"state": {"type": {"any_": ["PAUSED"]}}, "deployment_id": {"is_null_": False}}
        paused = self.client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate(query), sort=FlowRunSort.START_TIME_DESC
        )
        state_dir = self.settings().state_dir

        def is_about(run: FlowRun) -> bool:
            named = [(self.cwd / Path(each).expanduser()).resolve() for each in run.parameters.get("roots") or ()]
            overlaps = any(root.is_relative_to(each) or each.is_relative_to(root) for root in roots for each in named)
            return (overlaps or not named) and self.settings(run.parameters).state_dir == state_dir

        own = [run for run in paused if run.state and run.state.state_details.run_input_keyset and is_about(run)]
        return sorted(own, key=lambda run: not self.linked or run.id != self.linked.id)

    def _start(self, name: str, parameters: dict[str, Any]) -> UUID:
        return self.client.create_flow_run_from_deployment(self._deployment(name).id, parameters=parameters).id

    def _deployment(self, name: str) -> DeploymentResponse:
        try:
            return self.client.read_deployment_by_name(f"{_FLOWS[name]}/{name}")
        except ObjectNotFound as error:
            raise HygieneError(f"there is no deployment `{name}`; `serve` creates it as it starts") from error


def _is_undone(change: str, settings: Settings) -> bool:
    later = takewhile(lambda record: record.id != change, journal.history(settings.state_dir))
    return any(record.undoes == change for record in later)
