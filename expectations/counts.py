"""G5: the log's counts are integers that match the roster, the journal and the disk."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.expectations.row_conditions import Column

from memory_hygiene.expectations.gate import Gate, has_rows
from memory_hygiene.pipeline.measure import Departure
from memory_hygiene.state.runlog import COUNTS


class Counts(NamedTuple):
    log: Path | None
    to_log: Mapping[str, object]
    measured: Mapping[str, object]


def gate(logs: Sequence[Counts], departures: Sequence[Departure]) -> Gate:
    # Written with repr, so that True, "3" and None cannot pass for integers.
    rows = [
        ("count", f"{name} in {each.log or 'the new log'}", repr(each.to_log.get(name)), repr(each.measured.get(name)))
        for each in logs
        for name in COUNTS
    ]
    rows += [("page", str(each.page), each.digest, each.digest if each.archived else "missing") for each in departures]
    count = Column("kind") == "count"
    return Gate(
        "G5 counts",
        pd.DataFrame(rows, columns=["kind", "subject", "value", "measured"]),
        [
            has_rows(max(1, len(logs)) * len(COUNTS) + len(departures), "there is a log to hold the counts"),
            gxe.ExpectColumnValuesToMatchRegex(
                column="value", regex=r"^[0-9]+$", row_condition=count, description="every count is an integer"
            ),
            gxe.ExpectColumnPairValuesToBeEqual(
                column_A="value",
                column_B="measured",
                row_condition=count,
                description="every count matches the roster, the journal and the disk",
            ),
            gxe.ExpectColumnPairValuesToBeEqual(
                column_A="value",
                column_B="measured",
                row_condition=Column("kind") == "page",
                description="each page that left a root is in the archive with its hash",
            ),
        ],
    )
