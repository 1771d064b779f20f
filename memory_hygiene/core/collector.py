"""The garbage collector's settings, for processes of our own."""

import atexit
import gc


def collect_rarely() -> None:
    """Importing Prefect and scanning both build many objects and free few, so frequent collecting is wasted."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares the process a last search of all its objects
