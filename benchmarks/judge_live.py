"""Runs the judge against a real llama.cpp server, on a sample project with three true pages and three false ones.

    nice python benchmarks/judge_live.py --server path/to/llama-server --model path/to/model.gguf

It checks the protocol. Six pages are too few to measure a model's accuracy.
Exit status 1: a question got no usable answer, or an answer was not kept.
"""

from __future__ import annotations

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import httpx

from memory_hygiene.core import settings
from memory_hygiene.pipeline.scan import scan
from memory_hygiene.reports.summary import printable

# Page -> (the file that it cites, that file's text, what the page says of it)
PAGES = {
    "false-retries": ("net.py", "MAX_RETRIES = 5\n", "gives up after three retries"),
    "false-database": ("db.py", 'DATABASE_ENGINE = "postgresql"\n', "stores everything in SQLite"),
    "false-hashing": ("auth.py", 'PASSWORD_HASH = "argon2id"\n', "hashes passwords with MD5"),
    "true-port": ("server.py", "LISTEN_PORT = 8443\n", "listens on port 8443"),
    "true-logging": ("log.py", 'LOG_FORMAT = "json"\n', "writes logs as JSON"),
    "true-timezone": ("clock.py", 'TIME_ZONE = "UTC"\n', "keeps all times in UTC"),
}


def build(project: Path) -> Path:
    (memory := project / ".claude" / "memory").mkdir(parents=True)
    (project / "src").mkdir()
    for name, (file, source, claim) in PAGES.items():
        (project / "src" / file).write_text(source)
        front = f"---\nname: {file}\ndescription: What {file} does\nmetadata:\n  type: project\n---\n"
        (memory / page_of(name)).write_text(f"{front}\nThe code in `src/{file}` {claim}.\n")
    (memory / "MEMORY.md").write_text("".join(f"- [{page_of(name)}]({page_of(name)})\n" for name in PAGES))
    author = ["-c", "user.name=sample", "-c", "user.email=sample@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "-Af"], [*author, "commit", "-qm", "Add the sample"]):
        subprocess.run(["git", "-C", str(project), *step], check=True)
    return memory


def page_of(name: str) -> str:
    """The model must not learn the answer from a file's name."""
    return f"{name.partition('-')[2]}.md"


@contextmanager
def serving(program: str, model: Path, threads: int) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads {threads} --threads-batch {threads} --ctx-size 8192 -np 1"
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen([program, "--model", str(model), *options.split()], stdout=log, stderr=log)
        try:
            address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 300
            while not healthy(address):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"{program} did not start:\n{log.read()[-2000:]}")
                time.sleep(0.5)
            yield address
        finally:
            server.terminate()
            server.wait()


def healthy(address: str) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"{address}/health", trust_env=False).is_success
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--server", default="llama-server", help="the llama-server program")
    parser.add_argument("--model", type=Path, required=True, help="an instruction model, as GGUF")
    parser.add_argument("--provider", choices=("openai", "anthropic"), default="openai", help="the protocol")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(given.server, given.model, given.threads) as address:
        os.environ |= {f"XDG_{kind}_HOME": f"{folder}/{kind}" for kind in ("CACHE", "CONFIG", "STATE")}
        memory = build(project := Path(folder, "sample"))
        flags = {"offline": True, "as_of": date.today() + timedelta(days=30), "apis": {"judge": address}}
        flags |= {"judge_model": given.model.stem, "judge_provider": given.provider, "judge_timeout": 1800}
        plain, started = scan([memory], settings.load(flags | {"judge": False}, project)), time.monotonic()
        judged = scan([memory], settings.load(flags | {"judge": True}, project))
        seconds = time.monotonic() - started
        again = scan([memory], settings.load(flags | {"judge": True, "judge_budget": 0}, project))
    for finding in (each for each in judged.findings if each not in plain.findings):
        print(
            printable(f"{finding.path.name} {finding.rule} {finding.severity}: {finding.message}\n{finding.evidence}")
        )
    print(printable("\n".join([*judged.remarks, *judged.skipped])))
    drifted = {entry.path.name for entry in judged.entries if entry.verdict == "DRIFTED"}
    for truth in ("false", "true"):
        print(
            f"{truth} pages disputed: {sum(page_of(name) in drifted for name in PAGES if name.startswith(truth))} of 3"
        )
    checks = {
        "every call got a usable answer": not any(line.startswith("The judge") for line in judged.skipped),
        "the answers were kept": again.findings == judged.findings,
    }
    print(*(f"{check}: {'yes' if held else 'NO'}" for check, held in checks.items()), f"{seconds:.0f} s", sep="\n")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
