"""Times `scan` and `run` on a store of 30 pages: python benchmarks/startup.py

`run` uses the embedded server, in a scratch home. Its first start there also creates Prefect's database.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memory_hygiene.cli import sample

PAGES = 30


def seconds(arguments, environment):
    started = time.perf_counter()
    argv = [sys.executable, "-m", "memory_hygiene", *map(str, arguments), "--offline"]
    done = subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return time.perf_counter() - started


def store(folder):
    """The demo's project, with more pages. Each run gets its own, so each has stamps to write."""
    memory = sample.build(folder)
    model = (memory / "money.md").read_text(encoding="utf-8")
    for number in range(PAGES - len(list(memory.glob("*.md"))) + 1):
        (memory / f"note-{number}.md").write_text(model.replace("money", f"note-{number}"), encoding="utf-8")
        os.utime(memory / f"note-{number}.md", (time.time() - 30 * 86400,) * 2)
    return memory


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        environment |= {f"XDG_{name}_HOME": str(home / name) for name in ("CACHE", "STATE", "CONFIG")}
        stores = (store(home / f"project-{number}") for number in range(99))
        for label, command, repeats in (
            ("scan, empty cache", "scan", 5),
            ("run, first ever", "run", 1),
            ("run, embedded server", "run", 3),
        ):
            times = [seconds([command, next(stores)], environment) for _ in range(repeats)]
            print(f"{label:22}{statistics.median(times):6.2f} s  (median of {repeats})")


if __name__ == "__main__":
    main()
