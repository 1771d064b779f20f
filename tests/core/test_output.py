import os
import re
import subprocess
import sys

import pytest

from memory_hygiene.state import ledger as ledgers
from tests.helpers import TODAY

FRESH = "memory-hygiene: all fresh\n"
GONE = "Prices are set in `src/prices.py`."
# Public: a field may be added, never renamed or removed.
FIELDS = {
    "roots": "path state layout project entries",
    "entries": "path root type age_days age_source freshness verdict",
    "findings": "rule severity path line subject message evidence fix",
    "proposals": "id action path reason diff",
}


def test_all_fresh_is_one_line_and_notes_do_not_spoil_it(project, scan_command):
    project.page("a.md", "Tea comes first.")
    assert scan_command()[:2] == (0, FRESH)
    project.page("b.md", "Coffee follows.", index=False)
    assert scan_command()[1] != FRESH
    project.write("memory-hygiene.toml", 'rules.orphan = "note"')
    assert scan_command()[:2] == (0, FRESH)


def test_no_page_read_is_not_all_fresh(project, scan_command):
    assert scan_command()[1].startswith("Checked 0 entries")
    project.write(project.memory / "MEMORY.md", "# Memory\n")
    assert scan_command()[1].startswith("Checked 0 entries")


@pytest.mark.parametrize(("content", "age"), [("Coffee.", 15), ("Coffee.", -3), (b"\0\xff\1", 0)])
def test_stale_unknown_or_unreadable_is_not_all_fresh_even_when_silenced(project, scan_command, content, age):
    project.write(project.memory / "a.md", content, age=age)
    project.write("memory-hygiene.toml", 'max-confirms = 0\nrules = {unreadable = "off", orphan = "off"}')
    assert "a.md [project" in scan_command()[1]


def test_the_report_opens_with_the_counts_then_the_roster_then_the_proposals(code, scan_command):
    code.page("true.md", "It starts in `src/main.py`.", age=20)
    code.page("gone.md", GONE, age=45)
    status, output, _ = scan_command()
    lines = output.splitlines()
    assert (status, lines[0]) == (1, f"Checked 2 entries as of {TODAY}")
    assert lines[1] == "VERIFIED 1  UPDATED 0  DRIFTED 1  UNVERIFIABLE 0  ARCHIVE CANDIDATE 1"
    assert re.search(r"Stale\n  gone.md \[project, 45d\] DRIFTED: .+\n  true.md .+\n\nProposals\n  1\. \[", output)


def test_every_error_is_listed_while_the_rest_folds(code, scan_command):
    for number in range(15):
        code.page(f"{number}.md", f"Part{number} is set in `src/prices.py`. See [it](no{number}.md).", age=20)
    output = scan_command()[1]
    assert (output.count(" path-gone: "), output.count(" link-dangling: ")) == (15, 10)
    assert "15 errors from commit" in output
    assert "5 more DRIFTED" in output
    assert "page  Part7 is set in `src/prices.py`." in output
    assert scan_command("--verbose")[1].count(" link-dangling: ") == 15


def test_new_marks_what_the_last_run_did_not_have(code, scan_command):
    code.page("known.md", GONE, age=10)
    assert "NEW" not in scan_command()[1]
    seen = tuple(map(ledgers.finding_key, code.scan().findings))
    ledgers.save(code.settings().state_dir, ledgers.Ledger(code.memory, seen=seen))
    code.page("known.md", f"A line above.\n\n{GONE}", age=10, index=False)
    code.page("other.md", "Tea costs what `src/prices.py` says.", age=10)
    assert re.findall(r"NEW (\S+):\d+ path-gone", scan_command()[1]) == ["other.md"]


def test_json_has_the_public_fields(code, scan_command):
    file = code.page("gone.md", GONE, age=45)
    status, data, _ = scan_command("--format", "json")
    assert (status, data["schema"], data["as_of"], "run" in data) == (1, 1, str(TODAY), False)
    rows = {section: [data[section][0][name] for name in names.split()] for section, names in FIELDS.items()}
    assert rows["roots"] == [str(code.memory), "EXISTS", "claude-auto", str(code.path), 1]
    assert rows["entries"] == [str(file), str(code.memory), "project", 45, "mtime", "STALE", "DRIFTED"]
    assert rows["findings"][:5] == ["path-gone", "error", str(file), 8, "src/prices.py"]
    assert rows["proposals"][2] == str(file)


def test_exit_statuses(project, scan_command):
    project.page("a.md", "A warning: [[nothing]].", age=99)
    assert scan_command()[0] == 0
    assert scan_command("absent")[0] == 0
    status, data, errors = scan_command("--format", "json", root="absent")
    assert (status, data["roots"][0]["state"], data["roots"][0]["entries"]) == (2, "ABSENT", None)
    assert "no memory exists" in errors
    os.symlink("nowhere", "dangling")
    status, output, errors = scan_command("dangling")
    assert (status, "a.md" in output, "dangling cannot be read" in errors) == (2, True, True)
    assert scan_command("--as-of", "03/04/2026")[0] == scan_command("--project", "absent")[0] == 2


def test_a_page_cannot_move_the_terminals_cursor(project, scan_command):
    project.page("a\x1b[2J.md", "See [[x\x1b[2J\u202e]].", age=99)
    assert not re.search("[\x1b\u202e]", scan_command("--verbose")[1])


def test_scan_imports_neither_prefect_nor_great_expectations(code):
    code.page("gone.md", GONE, age=45)
    argv = [sys.executable, "-X", "importtime", "-m", "memory_hygiene", "scan", "--offline"]
    result = subprocess.run(argv, capture_output=True, text=True, check=False)
    imported = set(re.findall(r"\| +(\w+)", result.stderr))
    assert (result.returncode, "memory_hygiene" in imported) == (1, True)
    assert not imported & {"prefect", "great_expectations", "pandas", "httpx"}
