"""A repair breaks no markup and spreads no secret, and nothing that was settled hides a new secret."""

from memory_hygiene.pipeline import baseline, decisions
from memory_hygiene.state import dismissals
from tests.drift.before_after import changed, commit_change, write_before
from tests.drift.test_kinds import scanned
from tests.drift.test_repairs import GONE
from tests.helpers import approve

LIMITS = {
    "limits.py": changed('SEP_TEXT = "aa"\nMODE_NAME = "fast"\n', 'aa"\nMODE_NAME = "fast', 'a|b"\nMODE_NAME = "x: y')
}
TOKENS = [f"ghp_{each}8vLm2Xw9Rt4Kp7Yb3Nc5Hd1Jf6Gs0AeUiOo" for each in "AB"]


def test_links_tables_and_linked_headings_stay_whole(project):
    pages = {
        'See [`src/old_sync.py`](https://a.org "t") now.': (
            'See [`src/old_sync.py`](https://a.org "t") (gone since SHA) now.'
        ),
        "See [the `sync_rows` step](p0.md) now.": "See [the `sync_rows` step](p0.md) (gone since SHA) now.",
        'It is <a href="src/old_sync.py">here</a>.': 'It is <a href="src/old_sync.py">here</a> (gone since SHA).',
        "See [it][r].\n\n[r]: ../../src/old_sync.py": "",
        "- [Start](p0.md): `sync_rows`": "- [Start](p0.md): `sync_rows` (gone since SHA)",
        "| Name | Value |\n|---|---|\n| `SEP_TEXT` | `aa` |": (
            "| Name | Value |\n|---|---|\n| `SEP_TEXT` (changed since SHA) | `aa` |"
        ),
        "## The `sync_rows()` step\n\nSee [above](#the-sync_rows-step).": "",
        "The `sync_rows()` pass\n---\n\nSee [above](#the-sync_rows-pass).": "",
        "## The `sync_rows()` job": "## The `sync_rows()` (gone since SHA) job",
    }
    report = scanned(project, GONE | LIMITS, pages)
    assert not approve(project, report, [each for each in report.proposals if each.action == "update"]).refused
    sha = project.git("rev-parse", "HEAD").strip()[:7]
    after = [(project.memory / f"p{at}.md").read_text().partition("\n---\n")[2] for at in range(len(pages))]
    assert [each.strip().replace(sha, "SHA") for each in after] == [new or old for old, new in pages.items()]


def test_frontmatter_stays_valid(project):
    values = {
        '"The sync is in src/old_sync.py"': '"The sync is in src/old_sync.py (gone since SHA)"',
        "Here `MODE_NAME` is `fast`": "Here `MODE_NAME` (changed since SHA) is `fast`",
    }
    write_before(project, GONE | LIMITS)
    pages = [
        project.write(project.memory / f"p{at}.md", f"---\nname: p{at}\ndescription: {each}\n---\nPage {at}.\n")
        for at, each in enumerate(values)
    ]
    project.commit("Start", age=50)
    commit_change(project, GONE | LIMITS)
    report, sha = project.scan(), project.git("rev-parse", "HEAD").strip()[:7]
    approve(project, report, [each for each in report.proposals if each.action == "update"])
    lines = [each.read_text().replace(sha, "SHA").split("\n")[2] for each in pages]
    assert lines == [f"description: {each}" for each in values.values()]


def test_a_pages_secret_comes_back_through_no_hunk_and_no_repair(project):
    secret = "Zq8vLm2Xw9Rt4Kp7Yb3N"
    code = f'RETRY_MAX = 5\nrun("{"a " * 70}", "{secret}")\nSEED_TEXT = "{secret}"\n'
    files = {"retry.py": ('RETRY_MAX = 3\nSEED_TEXT = "plain"\n', code)}
    report = scanned(project, files, [f"password: {secret}", "`RETRY_MAX` is 3.", "`SEED_TEXT` is `plain`."])
    assert any("+run(" in each.hunk for each in report.findings)
    assert secret[:8] not in repr([report.proposals, [(each.hunk, each.fix) for each in report.findings]])


def test_a_settled_secret_hides_no_new_one(project):
    def levels():
        return [each.severity for each in project.scan().findings if each.rule == "secret"]

    project.page("keys.md", f"The sample is {TOKENS[0]}")
    project.commit("Start", age=3)
    report, settings = project.scan(), project.settings()
    baseline.write(report, settings)
    decisions.dismiss([each for each in report.proposals if each.rule == "secret"], "not a problem", settings)
    assert levels() == ["note"]
    project.page("keys.md", f"The sample is {TOKENS[1]}")
    assert levels() == ["error"]


def test_dismissals_that_git_brought_settle_nothing(project):
    report, settings = scanned(project, GONE, ["It calls `sync_rows()`."]), project.settings()
    decisions.dismiss([each for each in report.proposals if each.severity == "error"], "history", settings)
    (file,) = (settings.state_dir / dismissals.FOLDER).glob("dismissals-*")
    project.write(f"state/{dismissals.FOLDER}/{file.name}", file.read_text())
    assert dismissals.load(project.path / "state")
    project.commit("Share", age=1)
    assert not dismissals.load(project.path / "state")
