"""G3: every check finished, and every stale entry has a verdict with its evidence."""

from collections.abc import Sequence

import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.expectations.row_conditions import Column

from memory_hygiene.core.model import Entry
from memory_hygiene.expectations.gate import Gate, has_rows
from memory_hygiene.pipeline.measure import Recount, rostered


def gate(entries: Sequence[Entry], tasks: Sequence[tuple[str, str]], fresh: Sequence[Recount]) -> Gate:
    """`tasks` has each verify task's name and its error, which is empty if it completed."""
    rows = [("task", name, "FAILED" if error else "COMPLETED", error) for name, error in tasks]
    rows += [(each.freshness, str(each.path), str(each.verdict), each.reason or "") for each in entries]
    listed = len(rostered(fresh, entries))
    return Gate(
        "G3 verdicts",
        pd.DataFrame(rows, columns=["kind", "subject", "result", "evidence"]),
        [
            has_rows(len(tasks) + listed, f"each of the {listed} pages on disk was concluded"),
            gxe.ExpectColumnValuesToBeInSet(
                column="result",
                value_set=["COMPLETED"],
                row_condition=Column("kind") == "task",
                description="no verify task failed",
            ),
            gxe.ExpectColumnValuesToBeInSet(
                column="result",
                value_set=["VERIFIED", "DRIFTED", "UNVERIFIABLE"],
                row_condition=Column("kind").is_in(["STALE", "AGE-UNKNOWN"]),
                description="every stale entry has a verdict",
            ),
            gxe.ExpectColumnValuesToMatchRegex(
                column="evidence",
                regex=r"\S",
                row_condition=Column("result").is_in(["VERIFIED", "DRIFTED"]),
                description="VERIFIED and DRIFTED carry evidence",
            ),
        ],
    )
