import json
import re
import shutil
import subprocess

import pytest

from memory_hygiene.pipeline.baseline import FILE
from memory_hygiene.reports import word_diff
from memory_hygiene.reports.style import Style
from tests.helpers import Project, days_ago


def test_several_projects_get_one_screen_and_are_never_interleaved(shop, cli, home):
    other = Project(shop.path.parent / "other")
    other.write("lib/old.py")
    other.write("CLAUDE.md", "Start in `lib/old.py`.\n")
    other.commit("Start", age=9)
    other.git("rm", "-q", "lib/old.py")
    other.commit("Drop old", age=1)
    other.memory = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(other.path)) / "memory"
    for number in range(9):
        other.page(f"{number}.md", f"Part{number} is in `lib/old.py`.", age=9)
    other.write(other.memory / "MEMORY.md", (other.memory / "MEMORY.md").read_text() + "\nAll is in `lib/old.py`.\n", 9)

    screen = cli("scan")
    assert screen.status == 1 and screen.out.count("\n") <= 24
    assert re.search(r"Projects\n  project +4 pages +4 errors .*\n  other +10 pages +10 errors", screen.out)
    assert "Do first\n  1. other: MEMORY.md (1 error; loaded into every conversation)" in screen.out
    assert "settle 4 proposals in project, in 3 decisions:\n  memory-hygiene review --as-of" in screen.out

    own, others = cli("scan", "--full").out.partition("== project")[2].split("== other")
    assert (own.count(" path-gone: "), "lib/old.py" in own, others.count(" path-gone: ")) == (3, False, 10)


def test_a_finding_shows_the_pages_words_beside_the_codes(shop, cli):
    shown = r"page  `MAX_RETRIES` is 3\.\n +code  src/limits.py in \w+\n +-MAX_RETRIES = 3\n +\+MAX_RETRIES = 5\n"
    assert re.search(shown, cli("scan").out)


def test_select_and_quiet_narrow_the_output_and_the_exit_status(shop, cli):
    done = cli("scan", "--select", "value-changed,secret", "--quiet")
    assert done.status == 1 and re.fullmatch(r"\.claude/memory/retries\.md:8: value-changed: .+\n", done.out)
    assert cli("scan", "-q").out.count("\n") == 4
    done = cli("scan", "--select", "secret")
    assert (done.status, done.out) == (0, "memory-hygiene: no secret finding\n")
    data = json.loads(cli("scan", "--select", "path-gone", "--format", "json").out)
    assert [each["rule"] for each in (*data["findings"], *data["proposals"])] == ["path-gone"] * 6


def test_colour_needs_a_terminal_or_the_flag_and_yields_to_no_color(shop, cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in cli("scan").out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "\x1b[31m" in cli("scan").out and "\x1b" not in cli("scan", "--color", "never").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli("scan").out and "\x1b[31m" in cli("scan", "--color", "always").out


def test_lines_wrap_between_words_and_bring_no_escapes_of_their_own():
    assert Style(width=20).line("see ", "a/very/long/path/to/a.py now", indent=2) == (
        "  see\n    a/very/long/path/to/a.py\n    now"
    )
    assert Style(color=True).line(("\x1b[2J\nx", "red")) == "\x1b[31m\\x1b[2J x\x1b[0m"


def test_a_diff_marks_the_changed_words_alone():
    diff = "--- a/a.md\n+++ b/a.md\n@@ -1,1 +1,1 @@\n-The port is 80 here.\n+The port is 8080 here.\n"
    assert word_diff.lines(diff)[1] == [(" ", "The port is "), ("-", "80"), ("+", "8080"), (" ", " here.")]


def test_an_unknown_age_says_why(project, cli):
    project.page("a.md", "Tea.", age=-3)
    assert f"its file is dated {days_ago(-3)}, after the day of this check" in cli("scan").out
    project.commit(age=1)
    project.commit(age=1)
    project.git("clone", "-q", "--depth=1", project.path.as_uri(), "../shallow")
    assert "git fetch --unshallow" in cli("scan", "../shallow").out


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("scna", "scan"),
        ("scan --ofline", "--offline"),
        ("review . --reop", "--reopen"),
        ("scan --select path-gnoe", "path-gone"),
        ("rules secrets", "secret"),
        ("scan --format jsno", "json"),
    ],
)
def test_a_slip_gets_a_suggestion(cli, typed, meant):
    done = cli(*typed.split())
    assert done.status == 2 and f"did you mean {meant}?" in done.err


def test_bash_completes_commands_options_and_rules(cli):
    asked = ("rev", "scan --write", "scan --select secret,path-g", "scan --color a", "rules orph", "completion z")
    call = 'COMP_WORDS=(x {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _memory_hygiene; echo "${{COMPREPLY[*]}}"'
    script = "\n".join([cli("completion", "bash").out, *map(call.format, asked)])
    said = subprocess.run(["bash", "--norc"], input=script, capture_output=True, text=True, check=True).stdout
    assert said.splitlines() == ["review", "--write-baseline", "secret,path-gone", "auto always", "orphan", "zsh"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_the_other_shells_get_the_same_words(cli, shell):
    script = cli("completion", shell).out
    assert all(word in script for word in ("write-baseline", "path-gone", "auto always never", "restore"))
    if shutil.which(shell):
        subprocess.run([shell, "-n"], input=script, text=True, check=True)


def test_a_baseline_fails_only_on_new_errors_in_any_clone(shop, cli, monkeypatch):
    assert "Wrote 4 errors" in cli("scan", "--write-baseline").out
    shop.commit("Adopt the checks", age=2)
    shop.git("clone", "-q", ".", "../clone")
    clone = Project.__new__(Project)
    clone.path, clone.memory = shop.path.parent / "clone", shop.path.parent / "clone/.claude/memory"
    monkeypatch.chdir(clone.path)
    clone.page("login.md", "A line above.\n\nLogin lives in `src/auth.py`.", index=False)
    done = cli("scan")
    assert done.status == 0 and done.out.count("(in the baseline)") == 4

    clone.git("rm", "-q", "src/limits.py")
    clone.page("limits.md", "Limits are set in `src/limits.py`.", age=2)
    clone.commit("Drop limits", age=1)
    done = cli("scan", "-q")
    assert done.status == 1 and "limits.md:8: path-gone" in done.out and "login.md" not in done.out


def test_a_baseline_that_is_named_must_be_there_and_sound(shop, cli):
    done = cli("scan", "--baseline", "known.json")
    assert done.status == 2 and "known.json: there is no such baseline" in done.err
    cli("scan", "--baseline", "known.json", "--write-baseline")
    assert (cli("scan", "--baseline", "known.json").status, cli("scan").status) == (0, 1)
    assert cli("scan", "--write-baseline", "--select", "secret").status == 2
    for content in ("<<<<<<< ours", "[]", '{"format": 1, "errors": [3]}', '{"format": 99}'):
        file = shop.write(FILE, content)
        for done in (cli("scan"), cli("scan", "--write-baseline")):
            assert (done.status, file.read_text()) == (2, content) and done.err.startswith(f"memory-hygiene: {file}")


def test_a_baseline_names_no_private_page_and_keeps_anothers_rows(shop, cli):
    for owner in ("dana", "lee"):
        shop.memory = shop.path.parent / owner
        shop.page(f"{owner}-notes.md", "Totals come from `src/prices.py`.", age=9)
        cli("scan", shop.memory, "--project", ".", "--write-baseline")
    assert "notes" not in (shop.path / FILE).read_text()
    assert cli("scan", "../dana", "../lee", "--project", ".").status == 0


def test_a_nested_file_goes_by_its_path_and_is_not_called_always_loaded(project, cli, monkeypatch):
    project.write("apps/api/src/db.py")
    for name in ("AGENTS.md", "apps/api/AGENTS.md"):
        project.write(name, "Queries live in `apps/api/src/db.py`.\n")
    project.commit(age=9)
    project.git("rm", "-q", "apps/api/src/db.py"), project.commit(age=2)
    monkeypatch.chdir(project.path)
    project.page("db.md", "Queries live in `apps/api/src/db.py`.", age=9)
    project.page("more.md", "See `apps/api/src/db.py` for queries.", age=9)
    out = cli("scan", ".", "--offline").out
    assert "1. AGENTS.md (1 error; loaded into every conversation)" in out and " apps/api/AGENTS.md:1" in out
    assert out.count("loaded into every conversation") == 1
