"""Runs ctxlint and docs-drift on audited pages, and turns their findings into alarms."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

CTXLINT, DOCS_DRIFT = "@yawlabs/ctxlint@0.14.1", "docs-drift==0.1.1"
Command = list[str | Path]


class Alarm(NamedTuple):
    page: str  # from the repository's root
    line: int | None
    subject: str  # the path, name or value that the tool objects to
    rule: str
    message: str


def report_of(command: Command, folder: Path, home: Path) -> Any:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout.strip():
        sys.exit(f"{folder.name}: {command[0]} exited {done.returncode}: {done.stderr.strip()[-300:]}")
    return json.loads(done.stdout)


def install(program: Path, *steps: Command) -> Path:
    for step in () if program.exists() else steps:
        subprocess.run(step, check=True, stdout=sys.stderr)
    return program


def ctxlint(clone: Path, pages: list[str], tools: Path, scratch: Path) -> Iterator[Alarm]:
    program = install(
        tools / "node_modules/.bin/ctxlint",
        ["npm", "install", "--prefix", tools, "--ignore-scripts", "--no-audit", "--no-fund", CTXLINT],
    )
    config = scratch / "ctxlint.json"
    config.write_text(json.dumps({"contextFiles": pages}), encoding="utf-8")
    command: Command = [program, clone, "--config", config, "--checks", "paths,commands", "--format", "json"]
    for file in report_of(command, clone, scratch)["files"]:
        for issue in file["issues"]:
            if issue["severity"] == "error":
                # The subject is only in the message: a script or target in the last quotes, or else the first word.
                quoted = re.findall(r'"([^"]+)"', issue["message"])
                subject = quoted[-1] if quoted else issue["message"].split()[0]
                yield Alarm(file["path"], issue["line"], subject, issue["ruleId"], issue["message"])


def docs_drift(clone: Path, pages: list[str], tools: Path, scratch: Path) -> Iterator[Alarm]:
    program = install(
        tools / "venv/bin/docs-drift",
        [sys.executable, "-m", "venv", tools / "venv"],
        [tools / "venv/bin/python", "-m", "pip", "install", "--quiet", DOCS_DRIFT],
    )
    # It keeps a cache inside the repository that it scans.
    copy = shutil.copytree(clone, scratch / clone.name, symlinks=True)
    # It passes over a page that .gitignore matches, even a tracked one.
    rules = (copy / ".gitignore").read_bytes() if (copy / ".gitignore").is_file() else b""
    exceptions = "".join(f"\n!/{path}" for page in pages for path in (page, *Path(page).parents[:-1]))
    (copy / ".gitignore").unlink(missing_ok=True)  # a link could lead out of the copy
    (copy / ".gitignore").write_bytes(rules + exceptions.encode())
    # The default confidence of 0.6 hides most of its right findings on these pages.
    config = scratch / "docs-drift.toml"
    config.write_text(f"docs = {json.dumps(pages, ensure_ascii=False)}\nmin_confidence = 0.0\n", encoding="utf-8")
    report = report_of([program, "--repo", copy, "--config", config, "--format", "json", "scan"], copy, scratch)
    for page in sorted(set(pages) - {doc["path"] for doc in report["docs"]}):
        print(f"docs-drift did not read {page}", file=sys.stderr)
    threshold = report["config_used"]["min_confidence"]  # the JSON also has the findings below it
    for finding in report["findings"]:
        if finding["verdict"] not in ("ok", "unverifiable") and finding["confidence"] >= threshold:
            claim = finding["claim"]
            rule, message = f"{claim['kind']}/{finding['verdict']}", f"{claim['value']}: {finding['reasons'][0]}"
            for line in {place["line"] for place in (claim, *claim["locations"])}:
                yield Alarm(claim["doc_path"], line, claim["value"], rule, message)


PEERS = {"ctxlint": ctxlint, "docs-drift": docs_drift}
