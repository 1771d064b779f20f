"""One Great Expectations suite per gate, over pandas frames."""

import os

os.environ["GX_ANALYTICS_ENABLED"] = "false"
