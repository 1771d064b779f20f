"""One Great Expectations suite per gate, over pandas frames."""

import gc
import os

os.environ["GX_ANALYTICS_ENABLED"] = "false"

# This import is most of a run's start-up. It only builds objects, so collecting during it is wasted.
_collecting = gc.isenabled()
gc.disable()
try:
    import great_expectations  # noqa: F401
finally:
    if _collecting:
        gc.enable()
