"""A run's last state in Prefect, whose message says what was and was not done."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from prefect.client.schemas.objects import State
from prefect.logging import get_run_logger
from prefect.states import Completed, Failed

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Proposal, Report
from memory_hygiene.flows.terminal import Unfinished
from memory_hygiene.reports.markdown import verb
from memory_hygiene.reports.summary import Names, plural, printable
from memory_hygiene.text.secrets import mask

NAMED = 10


@dataclass(frozen=True)
class Settled:
    """What became of the proposals, each in words."""

    applied: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()  # there was nothing to apply
    refused: tuple[str, ...] = ()
    left: tuple[str, ...] = ()  # shown, but not approved


class ChangeFailed(HygieneError):
    """A change was stopped, or taken back."""

    def __init__(self, message: str, approved: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.approved = approved


def title(proposal: Proposal, name: Names) -> str:
    return printable(f"{verb(proposal)} {name(proposal.path)}")


def state(report: Report, settled: Settled | None = None, problems: Sequence[str] = ()) -> State[Report]:
    """Green only if all that was approved is applied and there are no `problems` with the roots."""
    assert report.run
    run, done = report.run, settled or Settled()
    lists = {
        "Not applied": done.refused,
        "Not checked": problems,
        "Applied": done.applied,
        "Marked as seen": done.seen,
        "Not approved": done.left,
    }
    closing = [f"Stamped {plural(len(run.stamped), 'page')}."] if run.stamped else []
    closing.append(run.message or ("" if settled else "Nothing needs approval."))

    def describe(limit: int | None) -> str:
        sentences = [listing(label, items, limit) for label, items in lists.items() if items]
        return printable(mask(" ".join(sentences + closing).strip()))

    message = describe(NAMED)
    if done.refused or problems:
        get_run_logger().error(describe(None))
        name = "Incomplete" if not done.refused else "Partly applied" if done.applied else "Not applied"
        return Failed(name=name, message=message, data=Unfinished(message, report))
    get_run_logger().info(describe(None))
    return Completed(name="Skipped" if run.state == "skipped" else "Completed", message=message, data=report)


def aborted(error: ChangeFailed) -> State[Report]:
    message = printable(mask(f"{listing('Not applied', error.approved, NAMED)} {error}"))
    get_run_logger().error(message)
    return Failed(name="Not applied", message=message, data=error)


def listing(label: str, items: Sequence[str], limit: int | None) -> str:
    """What is said several times is counted."""
    counted = [*Counter(items).items()]
    shown = [f"{text} ×{count}" if count > 1 else text for text, count in counted[:limit]]
    more = [f"and {sum(count for _, count in counted[len(shown) :])} more"] if len(shown) < len(counted) else []
    total = f" ({len(items)})" if len(items) > NAMED else ""
    return f"{label}{total}: {'; '.join([*shown, *more])}."
