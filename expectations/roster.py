"""G2: one row per entry, with a freshness that agrees with its age."""

from collections.abc import Sequence
from math import inf

import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.expectations.row_conditions import Column

from memory_hygiene.core.model import Entry
from memory_hygiene.expectations.gate import Gate, has_rows
from memory_hygiene.pipeline.measure import Recount, rostered


def gate(entries: Sequence[Entry], fresh: Sequence[Recount]) -> Gate:
    listed = set(rostered(fresh, entries))
    rows = [
        (
            str(each.path),
            each.path in listed,
            str(each.freshness),
            each.age_days,
            inf if each.threshold is None else each.threshold,
        )
        for each in entries
    ]
    frame = pd.DataFrame(rows, columns=["page", "on_disk", "freshness", "age_days", "threshold"])
    freshness = Column("freshness")
    return Gate(
        "G2 roster",
        frame.astype({"age_days": float, "threshold": float}),
        [
            has_rows(len(listed), f"there is a row for each of the {len(listed)} pages on disk"),
            gxe.ExpectColumnValuesToBeUnique(column="page", description="no page has two rows"),
            gxe.ExpectColumnValuesToBeInSet(
                column="on_disk", value_set=[True], description="each row is a listed page"
            ),
            gxe.ExpectColumnValuesToBeInSet(
                column="freshness", value_set=["FRESH", "STALE", "AGE-UNKNOWN"], description="each row has a freshness"
            ),
            gxe.ExpectColumnValuesToNotBeNull(
                column="age_days",
                row_condition=freshness != "AGE-UNKNOWN",
                description="no unknown age is FRESH or STALE",
            ),
            gxe.ExpectColumnValuesToBeNull(
                column="age_days", row_condition=freshness == "AGE-UNKNOWN", description="no known age is AGE-UNKNOWN"
            ),
            gxe.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A="age_days",
                column_B="threshold",
                row_condition=freshness == "STALE",
                description="a STALE page is older than its threshold",
            ),
            gxe.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A="threshold",
                column_B="age_days",
                or_equal=True,
                row_condition=freshness == "FRESH",
                description="a FRESH page is within its threshold",
            ),
        ],
    )
