"""Runs a suite over a frame, and says which expectation failed on which rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd
from great_expectations.core import ExpectationSuite
from great_expectations.data_context import get_context
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import ExpectTableRowCountToBeBetween
from great_expectations.expectations.expectation import Expectation

from memory_hygiene.core.errors import HygieneError

_ROWS_NAMED = 5


class GateFailed(HygieneError):
    pass


@dataclass(frozen=True)
class Checked:
    says: str
    kind: str  # Great Expectations' name for it
    passed: bool
    offenders: tuple[str, ...]


@dataclass(frozen=True)
class Gate:
    name: str
    frame: pd.DataFrame
    expectations: Sequence[Expectation]

    def validate(self) -> list[Checked]:
        suite = ExpectationSuite(self.name, list(self.expectations))
        outcome = _batches().get_batch({"dataframe": self.frame}).validate(suite, result_format="SUMMARY")
        results = {each.expectation_config.description: each for each in outcome.results}
        # An expectation that raised comes back without its description, and counts as failed.
        return [self._checked(each, results.get(each.description)) for each in self.expectations]

    def _checked(self, expectation: Expectation, outcome: Any) -> Checked:
        result: Any = outcome.result if outcome is not None else {"observed_value": "an error"}
        numbers = (result.get("partial_unexpected_index_list") or [])[:_ROWS_NAMED]
        rows = [", ".join(f"{name}={value}" for name, value in self.frame.loc[at].items()) for at in numbers]
        if (more := (result.get("unexpected_count") or 0) - len(rows)) > 0:
            rows.append(f"and {more} more rows")
        passed = outcome is not None and bool(outcome.success)
        offenders = () if passed else tuple(rows or [f"found {result.get('observed_value')}"])
        return Checked(str(expectation.description), expectation.expectation_type, passed, offenders)


def has_rows(count: int, says: str) -> Expectation:
    """Every suite needs this, because the other expectations pass on an empty frame."""
    return ExpectTableRowCountToBeBetween(min_value=count, max_value=count, description=says)


def enforce(name: str, results: Sequence[Checked]) -> None:
    if failed := [each for each in results if not each.passed]:
        details = (
            f"\n  expected that {each.says} ({each.kind})" + "".join(f"\n    {row}" for row in each.offenders)
            for each in failed
        )
        raise GateFailed(f"{name} failed:{''.join(details)}")


@cache
def _batches() -> Any:
    quiet = ProgressBarsConfig(globally=False)
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(), progress_bars=quiet, analytics_enabled=False
    )
    source = get_context(project_config=config, mode="ephemeral").data_sources.add_pandas("gates")
    return source.add_dataframe_asset("frame").add_batch_definition_whole_dataframe("whole")
