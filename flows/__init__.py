"""Prefect flows: order, gates and approval."""

import os

from memory_hygiene.core.collector import collect_rarely

# A runner or a worker starts a process for each run, which spends most of its time on imports.
if "PREFECT__FLOW_RUN_ID" in os.environ:
    collect_rarely()
