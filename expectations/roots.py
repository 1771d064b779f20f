"""G1: every root has a state, and each count equals a fresh listing."""

from collections.abc import Sequence

import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.expectations.row_conditions import Column

from memory_hygiene.core.model import Root
from memory_hygiene.expectations.gate import Gate, has_rows
from memory_hygiene.pipeline.measure import Recount


def gate(roots: Sequence[Root], fresh: Sequence[Recount]) -> Gate:
    rows = [
        (str(root.path), str(root.state), now.root.state, root.entries, now.root.entries)
        for root, now in zip(roots, fresh, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["root", "state", "state_on_disk", "entries", "entries_on_disk"])
    exists = Column("state") == "EXISTS"
    return Gate(
        "G1 roots",
        frame.astype({"entries": float, "entries_on_disk": float}),
        [
            has_rows(max(1, len(roots)), "at least one place was looked at"),
            gxe.ExpectColumnPairValuesToBeEqual(
                column_A="state", column_B="state_on_disk", description="every root has the state that the disk shows"
            ),
            gxe.ExpectColumnValuesToBeNull(
                column="entries",
                row_condition=Column("state") != "EXISTS",
                description="an absent or unreadable root has no count",
            ),
            gxe.ExpectColumnPairValuesToBeEqual(
                column_A="entries",
                column_B="entries_on_disk",
                ignore_row_if="neither",
                row_condition=exists,
                description="each count equals a fresh listing",
            ),
        ],
    )
