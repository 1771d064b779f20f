"""A sibling package proves nothing about this one, for or against."""

import pytest

from tests.repo.shop import ALL, PAGES, TAX, flagged, having, proposed

# The build file and its text, the dependency as a page names it, a source file and its text.
LANGUAGES = {
    "npm": ("package.json", '{"dependencies": {"zod": "%s"}}', "zod", "src/store.ts", "export function %s() {}\n"),
    "python": ("pyproject.toml", '[project]\ndependencies = ["httpx==%s"]\n', "httpx", "src/db.py", "def %s(): ...\n"),
    "cargo": ("Cargo.toml", '[dependencies]\nserde = "%s"\n', "serde", "src/store.rs", "pub fn %s() {}\n"),
    "go": ("go.mod", "require go.uber.org/zap v%s\n", "go.uber.org/zap", "db/db.go", "package db\nfunc %s() {}\n"),
}


@pytest.mark.parametrize("place", ["package", "top"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_what_a_sibling_still_has_is_gone_all_the_same(shop, language, place):
    build_file, build, dependency, source, code = LANGUAGES[language]
    for name in ("till", "depot"):
        shop.write(f"parts/{name}/{build_file}", build % "1.2.3")
        shop.write(f"parts/{name}/{source}", code % "openLedger")
        shop.write(f"parts/{name}/Makefile", "seed:\n\tx\n")
    if place == "package":
        shop.memory = shop.path / "parts/till/.claude/memory"
    bodies = (f"Storage lives in `{source}`.", "Run `make seed` first.", "Call `openLedger()` first.")
    for name, body in zip(ALL, (*bodies, f"We use {dependency} 1.2.3."), strict=True):
        shop.page(name, "## parts/till\n\n" * (place == "top") + body, age=60)
    shop.commit(age=60)
    assert not flagged(shop.look())
    shop.git("rm", "-q", f"parts/till/{source}")
    shop.write(f"parts/till/{build_file}", build % "1.4.0")
    shop.write("parts/till/Makefile", "all:\n\tx\n")
    assert flagged(shop.look(), "warning") == ALL
    shop.commit(age=20)
    assert flagged(shop.look()) == ALL


@pytest.fixture
def twins(shop):
    shop.git("rm", "-rq", "lib", "package.json")
    shop.git("commit", "-q", "--amend", "--allow-empty", "--no-edit")
    shop.build("parts/depot/")
    shop.memory = shop.path / "parts/till/.claude/memory"
    shop.remember()
    return shop


def test_what_a_sibling_loses_is_no_loss(twins):
    twins.build("parts/till/")
    twins.commit(age=60)
    twins.rework("parts/depot/")
    twins.commit(age=20)
    report = twins.look()
    assert not report.findings and having(report, "VERIFIED") == ["path.md", "version.md"]


def test_what_only_a_sibling_ever_had_is_neither_proven_nor_repaired(twins):
    twins.write("parts/till/package.json", "{}")
    twins.page("named.md", "The depot's tax is in `parts/depot/lib/tax.py`.", age=60)
    twins.commit(age=60)
    assert not set(having(twins.look(), "VERIFIED")) & PAGES.keys()
    twins.rework("parts/depot/")
    twins.commit(age=20)
    report = twins.look()
    assert "named.md" in flagged(report) and not {"path.md", "version.md"} & {*flagged(report)}
    # No package has the script now. The sibling's commit is not given as the cause.
    assert not any(each.commit for each in report.findings if each.path.name == "script.md")
    assert "path.md" not in proposed(report)


def test_a_page_that_names_no_package_is_not_verified_by_one_of_two(twins):
    twins.build("parts/till/")
    twins.memory = twins.path / ".claude/memory"
    twins.remember()
    twins.commit(age=60)
    twins.rework("parts/till/")
    twins.commit(age=20)
    report = twins.look()
    assert not flagged(report) and not having(report, "VERIFIED")


def test_the_build_files_at_the_top_serve_every_package(shop):
    shop.write("parts/till/package.json", "{}")
    shop.write("parts/till/main.py", TAX)
    shop.memory = shop.path / "parts/till/.claude/memory"
    shop.remember()
    shop.commit(age=60)
    assert not shop.look().findings
    shop.rework()
    shop.commit(age=20)
    assert flagged(shop.look()) == ALL
