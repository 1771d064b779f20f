import pytest

from tests.helpers import TODAY, days_ago, found

LOCKFILE = "Regenerate the lockfile after bumping a dependency"
FIX = "regenerate the lockfile with the frozen installer whenever dependency versions change"
ARCHIVE = "MEMORY_ARCHIVE.proposed.md"


def skill(project, name, description, folder=".github/skills"):
    project.write(f"{folder}/{name}/SKILL.md", f"---\nname: {name}\ndescription: {description}\n---\nBody\n")


def test_active_and_stale_pages_stay_and_the_index_is_rebuilt(store):
    store.page("b-new", age=90)
    store.page("a-old", age=91)
    store.page("often", evidence="run-a · run-b", occurrences=2)
    before = store.files()
    rows = store.compact()
    assert (rows["b-new"].classes, rows["a-old"].classes) == (("active",), ("stale",))
    assert store.files() == before
    assert all(store.proposed(slug).text == store.read(f"memory/{slug}.md") for slug in rows)
    summary, _, lines = store.read("MEMORY.proposed.md").partition("-->\n")
    assert f"Source: {store.project.git('rev-parse', 'HEAD')}" in summary
    assert lines.splitlines() == [
        f"- [often](memory/often.md) — About often · occurrences 2 · {days_ago(10)}",
        f"- [a-old](memory/a-old.md) — About a-old · occurrences 1 · {days_ago(91)} · stale",
        f"- [b-new](memory/b-new.md) — About b-new · occurrences 1 · {days_ago(90)}",
    ]
    assert not (store.path / ARCHIVE).exists()


def test_a_promoted_page_stays_while_it_has_evidence(store):
    store.project.write("AGENTS.md", f"# Rules\n\n- {LOCKFILE}.\n- Be kind.\n")
    store.page("lock", LOCKFILE)
    store.page("why", fix="See AGENTS.md", root_cause="", promoted_to="deploy")
    store.page("bare", fix="See AGENTS.md", root_cause="", promoted_to="deploy", evidence="")
    rows = store.compact()
    assert [rows[slug][1:3] for slug in ("lock", "why")] == [(("promoted",), "stays")] * 2
    assert (rows["bare"].classes[0], rows["bare"].fate) == ("archive only", "archived")
    assert store.result.overlaps == {"AGENTS.md": 1}


def test_legacy_topics_become_pages(store):
    store.project.write(
        "MEMORY.md",
        "# Memory\n\nRead me first.\n\n### YYYY-MM-DD — template\n- Decision: x\n\n"
        "### Use pnpm\n- **Decision:** install with pnpm, see [this](docs/a.md)\n- **Source:** run-a, run-b\n"
        "- **Last confirmed:** 2026-06-01\n- **Owner:** ops\n\n"
        "### 2026-05-02 — Flaky DNS\nDecision: retry once\nSource: run-c\nOccurrences: 3\n",
    )
    assert {row.classes for row in store.compact().values()} == {("legacy inline",)}
    pnpm, dns = store.proposed("use-pnpm"), store.proposed("flaky-dns")
    assert pnpm.get("Fix") == "install with pnpm, see [this](../docs/a.md)"
    assert (pnpm.get("Evidence"), pnpm.occurrences, str(pnpm.confirmed)) == ("run-a; run-b", 1, "2026-06-01")
    assert "ops" in pnpm.text
    assert pnpm.text.splitlines()[-1].startswith("<!-- compact: legacy inline")
    assert (dns.occurrences, dns.evidence.total, str(dns.confirmed)) == (3, 3, "2026-05-02")
    assert "Read me first." in store.read(ARCHIVE)


def test_pages_with_the_same_claim_become_one(store):
    store.page("lock", LOCKFILE, fix="regenerate the lockfile", evidence="run-a · run-b", occurrences=2, age=50)
    sharp = "regenerate the lockfile with `uv lock`"
    store.page("relock", "After a dependency bump, regenerate the lockfile", fix=sharp, evidence="run-b, run-c", age=5)
    store.page("other", root_cause="see [the lesson](relock.md)")
    rows = store.compact()
    merged = store.proposed("lock")
    assert rows["relock"].fate == "archived"
    assert (merged.get("Evidence"), merged.occurrences) == ("run-a · run-b · run-c", 3)
    assert (merged.get("Fix"), merged.confirmed) == (sharp, days_ago(5))
    assert "(lock.md)" in store.proposed("other").text
    assert all(store.read(f"memory/{slug}.md") in store.read(ARCHIVE) for slug in ("lock", "relock"))


def test_opposite_lessons_are_not_merged_or_shrunk(store):
    same = {"applies_when": "landing branches", "root_cause": "history matters"}
    store.page("yes", "Squash feature branches before landing", fix="squash the commits of each branch", **same)
    store.page(
        "no", "Never squash feature branches before landing", fix="never squash the commits of each branch", **same
    )
    store.page("lock", LOCKFILE, fix=FIX)
    skill(store.project, "deps", f"Never {FIX}")
    assert {row.fate for row in store.compact().values()} == {"stays"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Send refunds before voiding the invoice", "Send refunds after voiding the invoice"),
        ("Page the team when queue depth > limit", "Page the team when queue depth < limit"),
        ("The billing service calls the auth gateway", "The auth gateway calls the billing service"),
        ("Enable the query cache for nightly reports", "Disable the query cache for nightly reports"),
    ],
)
def test_the_same_words_in_another_sense_are_another_claim(store, one, other):
    same = {"applies_when": "changing the backend", "root_cause": "an outage"}
    store.page("one", one, fix=one, **same)
    store.page("other", other, fix=other, **same)
    assert {row.fate for row in store.compact().values()} == {"stays"}
    skill(store.project, "backend", other)
    assert [slug for slug, row in store.compact().items() if row.fate != "stays"] == ["other"]


def test_a_lesson_under_do_not_is_not_said_by_the_design(store):
    store.project.write("DESIGN.md", f"# Design\n\n## Don't\n\n- {LOCKFILE}; {FIX}\n")
    store.page("lock", LOCKFILE, fix=FIX)
    assert store.compact()["lock"].fate == "stays"


def test_a_merged_page_says_all_that_both_did(store):
    store.page("lock", LOCKFILE, fix="run `uv lock` and commit it", root_cause="CI is frozen")
    store.page("relock", LOCKFILE, fix="tell the release manager too", root_cause="CI is frozen")
    assert store.compact()["relock"].fate == "archived"
    text = store.proposed("lock").text
    assert "Also fix: tell the release manager too\n" in text
    assert (text.count("CI is frozen"), text.count(LOCKFILE)) == (1, 1)


@pytest.mark.parametrize(
    "line",
    [
        "- [Needs a sign-off](memory/lock.md) — About lock",
        "- [lock](memory/lock.md) — About lock · occurrences 1 · 2026-06-05 (needs a sign-off)",
        "- [lock](memory/lock.md) — About lock\n  - needs a sign-off",
        "- A push needs a sign-off, see [lock](memory/lock.md)",
    ],
)
@pytest.mark.parametrize("status", ["active", "retired"])
def test_the_own_words_of_an_index_line_reach_the_archive(store, line, status):
    store.page("lock", status=status)
    store.project.write("MEMORY.md", f"{line}\n")
    store.compact()
    assert line in store.read(ARCHIVE)


def test_placeholders_are_no_values(store):
    store.page("lock", promoted_to="none", evidence="run-a · run-b · run-c", occurrences=3)
    store.page("kept", status="superseded by: none")
    rows = store.compact()
    assert (rows["lock"].classes, rows["kept"].classes) == (("skill candidate",), ("active",))


def test_malformed_pages_are_mended_without_inventing(store):
    store.raw("bare", "Fix: restart it\nEvidence: run-a, run-b\n")
    store.page("count", occurrences=5)
    store.page("ghost", evidence="run-a · no-such-run", occurrences=2)
    store.page("unclear", evidence="run-a, which broke the build, run-b", occurrences=2)
    store.page("commit", evidence=store.project.commit()[:8])
    rows = store.compact()
    assert {slug for slug, row in rows.items() if "malformed" in row.classes} == {"bare", "count", "ghost", "unclear"}
    bare = store.proposed("bare")
    assert (bare.claim, bare.occurrences, bare.confirmed, bare.field("Root cause").value) == (
        "bare",
        2,
        None,
        "not recorded",
    )
    assert store.proposed("count").occurrences == 1
    assert store.proposed("ghost").get("Evidence") == "run-a · no-such-run"
    assert "no-such-run" in store.proposed("ghost").text.splitlines()[-1]
    assert rows["unclear"].fate == "stays"
    assert "ambiguous" in store.said("finding")


@pytest.mark.parametrize("kind", ["skill duplicate", "design duplicate"])
def test_what_a_skill_or_the_design_says_shrinks_to_a_link(store, kind):
    place = "DESIGN.md" if kind == "design duplicate" else ".github/skills/deps/SKILL.md"
    store.project.write(place, f"---\nname: deps\ndescription: {LOCKFILE}; {FIX}\n---\n")
    store.page("lock", LOCKFILE, fix=FIX)
    assert store.compact()["lock"][1:3] == ((kind,), "rewritten")
    assert f"(../{place})" in store.proposed("lock").get("Fix")
    assert store.proposed("lock").get("Evidence") == "run-a"
    assert FIX in store.read(ARCHIVE)


def test_superseded_and_retired_pages_leave_with_their_links(store):
    store.page("first", status="superseded by second")
    store.page("second", status="superseded by third")
    store.page("third")
    store.page("lost", status="superseded by nowhere")
    store.page("done", status="retired")
    store.project.write("MEMORY_ARCHIVE.md", "# Old\n\nKept.")
    rows = store.compact()
    assert [slug for slug, row in rows.items() if row.fate != "archived"] == ["third"]
    archive = store.read(ARCHIVE)
    assert archive.startswith("# Old\n\nKept.\n\n")
    assert "[second](#second)" in archive
    assert "[third](memory/third.md)" in archive
    assert store.said("finding") == "memory/lost.md: its successor nowhere is missing [malformed]"
    assert store.read("MEMORY.proposed.md").count("](memory/") == 1


@pytest.mark.parametrize(
    ("check", "leaves"),
    [
        ("tests/test_a.py", True),
        ("`tests/test_a.py::test_one`", True),
        ("CI, e.g. tests/test_a.py (`npm run check`)", True),
        ("`make lint`", True),
        ("grep -q test_one tests/test_a.py", True),
        ("tests/test_a.py::test_two", False),
        ("tests/test_a.py and tests/gone.py", False),
        ("pending — add a case to tests/test_a.py", False),
        ("README.md", False),
        ("code review", False),
    ],
)
def test_a_page_retires_when_its_check_exists(store, check, leaves):
    files = {"tests/test_a.py": "def test_one(): ...", "package.json": '{"scripts": {"check": "x"}}'}
    for name, text in (files | {"Makefile": "lint:\n", "README.md": "Hello"}).items():
        store.project.write(name, text)
    store.page("rule", enforced_by=check)
    assert store.compact()["rule"].classes == (("retire",) if leaves else ("active",))


def test_history_and_pointers_leave(store):
    store.page("past", fix="none; it is over", applies_when="never")
    store.page("pointer", fix="See [the guide](../docs/guide.md).", root_cause="")
    assert {row[1:3] for row in store.compact().values()} == {(("archive only",), "archived")}


def test_a_passing_condition_is_tested_by_its_exit_check(store):
    store.project.write("shim.py")
    store.page("over", fix="use the shim. Exit check: `test ! -e old.py`", age=1)
    store.page("over-too", "The proxy is temporarily off", fix="skip it until `grep -q off shim.py` finds nothing")
    store.page("dated", "Merges are frozen until 2026-06-01")
    store.page("holds", fix="import it late.\nExit check: test ! -e shim.py", age=200)
    store.page("shell", fix="wait. Exit check: `touch ran`")
    store.page("open", "Uploads are temporarily disabled")
    store.page("lasting", fix="poll until `test -f shim.py` passes")
    rows = store.compact()
    assert {slug for slug, row in rows.items() if row.classes == ("ended state",)} == {"over", "over-too", "dated"}
    assert (rows["holds"].classes, store.proposed("holds").confirmed) == (("active",), TODAY)
    assert [rows[slug].fate for slug in ("shell", "open", "lasting")] == ["stays"] * 3
    assert "run it yourself: touch ran" in store.said("exit check")
    assert "open.md: it describes a passing condition" in store.said("exit check")
    assert not (store.path / "ran").exists()


def test_a_page_that_the_code_contradicts_is_only_reported(store):
    code = store.project.write("src/auth.py", "def login(): ...\n")
    store.page("login", fix="change the login in `src/auth.py`")
    store.project.commit(age=9)
    code.unlink()
    commit = store.project.commit("Drop the login", age=5)
    assert store.compact()["login"][1:3] == (("contradicted",), "stays")
    assert commit[:7] in store.said("contradiction")


def test_skill_candidates_prefer_an_existing_skill(store, tmp_path):
    skill(store.project, "deps", "Upgrade a dependency and its lockfile", tmp_path / "shared")
    thrice = {"evidence": "run-a · run-b · run-c", "occurrences": 3}
    store.page("lock", LOCKFILE, **thrice)
    store.page("new", **thrice)
    store.page("twice", evidence="run-a · run-b", occurrences=2)
    store.page("pending", enforced_by="pending — add a test", **thrice)
    store.page("unclassified", enforced_by="", **thrice)
    store.compact(skill_folders=[str(tmp_path / "shared")])
    assert store.result.candidates == (("memory/lock.md", 3, "deps"), ("memory/new.md", 3, ""))
    assert "SKILL-IMPACT.md" in store.read("skill-promotion-candidates.proposed.md")


def test_a_local_skill_that_hides_an_installed_one(store, home):
    store.page("any")
    for name in ("review", "deploy", "own"):
        skill(store.project, name, "Local")
    skill(store.project, "review", "Installed", home / ".copilot/installed-plugins/a/b/skills")
    skill(store.project, "deploy", "Installed", home / ".codex/skills")
    store.compact()
    assert store.result.classes["name collision"] == 2
    assert "project-review" in store.said("collision")


def test_without_a_judge_its_classes_are_not_assessed(store):
    store.page("any")
    store.compact()
    assert "misfiled doctrine" in store.said("unassessed")


def test_bad_input_gets_a_finding_and_stays(store):
    store.page("one", status="superseded by two")
    store.page("two", status="superseded by one")
    store.raw("binary", b"\x00\xff\xfe\x01")
    store.raw("fence", "# Open fence\nFix: run\n```\nnever closed\n")
    store.project.write("memory/picture.png", b"\x89PNG\x00")
    rows = store.compact()
    assert {row.fate for row in rows.values()} == {"stays"}
    assert {each.page for each in store.result.about("finding")} == {row.page for row in rows.values()}
    for file in (store.path / "memory").iterdir():
        assert (store.path / "memory.proposed" / file.name).read_bytes() == file.read_bytes()
    assert store.read("MEMORY.proposed.md").count("](memory/") == 4


def test_index_lines_that_disagree_are_reported_and_the_owners_words_kept(store):
    store.page("lock", LOCKFILE)
    store.page("unlisted")
    own = "- [lock](memory/lock.md) — bump a dependency, then the lockfile"
    store.project.write("MEMORY.md", f"{own} · occurrences 7 · 2020-01-01\n- [gone](memory/gone.md) — Lost words\n")
    store.compact()
    assert len(store.result.about("index")) == 4
    assert f"{own} · occurrences 1 · {days_ago(10)}\n" in store.read("MEMORY.proposed.md")
    assert "Lost words" in store.read(ARCHIVE)


def test_the_terms_that_remember_writes_are_honoured(store):
    terms = {
        "a": "Scope: user:a",
        "b": "Scope: user:b",
        "old": "Expires: 2026-06-01",
        "false": "False if: `test -d memory`",
    }
    for slug, line in terms.items():
        file = store.page(slug, LOCKFILE, fix=FIX)
        store.project.write(file, f"{store.read(file)}{line}\n")
    assert {each.path.stem for each in found(store.project.scan("memory"), "expired", "error")} == {"old", "false"}
    kinds = {slug: row.classes[0] for slug, row in store.compact().items()}
    assert kinds == {"a": "active", "b": "active", "old": "ended state", "false": "ended state"}


def test_a_free_form_index_keeps_its_state_and_sheds_its_log(store):
    store.project.write(
        "MEMORY.md",
        "## Desk (updated March 17, 2026)\nIt is live.\n### Goal\nFewer clicks.\n"
        "### Email template breaks\nEscape it.\n"
        "## Activity log\n### 2026-03-01 — Added the desk\nRun 0482460f did it.\n",
    )
    fates = {slug: row.fate for slug, row in store.compact().items()}
    assert fates == dict.fromkeys(("desk-updated-march-17-2026", "desk-goal", "email-template-breaks"), "rewritten") | {
        "added-the-desk": "archived"
    }
    assert str(store.proposed("desk-updated-march-17-2026").confirmed) == "2026-03-17"
