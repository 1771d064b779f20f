"""What each agent loads: nested and parent files, imports, scoped rules, and the limits."""

import json

import pytest

from memory_hygiene.changes.bounds import covers
from memory_hygiene.changes.restore import restore
from memory_hygiene.layouts import transcripts
from memory_hygiene.layouts.claude_settings import folder_name, own_folder
from memory_hygiene.layouts.roots import enumerate_roots, own_places, relist
from memory_hygiene.layouts.startup import Start
from memory_hygiene.pipeline.scan import scan
from tests.helpers import approve, found

CODE = "".join(f"def f{number}():\n    return {number}\n" for number in range(9))


def write(project, files):
    for name, text in files.items():
        project.write(name, text)


def listed(project, *paths):
    roots = enumerate_roots(paths, project.settings())
    return {
        page.relative_to(project.path.parent).as_posix().removeprefix("project/")
        for root in roots
        for page in root.pages
    }


def errors(project, report):
    own = (each for each in report.findings if each.severity == "error")
    return sorted((each.path.relative_to(project.path).as_posix(), each.subject) for each in own)


def test_nested_and_parent_files_are_found_and_the_rest_is_named(project):
    own = {
        "AGENTS.md", "apps/api/AGENTS.md", "apps/api/AGENTS.override.md", "apps/api/CLAUDE.local.md",
        "a/b/c/d/GEMINI.md", "tests/e2e/CLAUDE.md", "a/b/c/.cursor/rules/x.mdc", "a/b/c/.claude/CLAUDE.md",
        ".clinerules/style.txt",
    }  # fmt: skip
    others = {
        "vendor/lib/AGENTS.md": "vendor/lib/AGENTS.md", "tests/fixtures/app/CLAUDE.md": "tests/fixtures/app/CLAUDE.md",
        "node_modules/pad/AGENTS.md": "node_modules", ".claude/skills/x/AGENTS.md": ".claude/skills/x/AGENTS.md",
    }  # fmt: skip
    write(project, dict.fromkeys((*own, *others, "../CLAUDE.md", "../AGENTS.md", "docs/agents.md"), "Be brief.\n"))
    project.write(".gitignore", "node_modules/\nCLAUDE.local.md\n")
    project.commit()
    project.git("worktree", "add", "-q", "trees/next")
    assert listed(project) == listed(project, ".") == own | {"CLAUDE.md"}
    report = project.scan(".")
    for name in (*others.values(), "trees/next", str(project.path.parent / "AGENTS.md")):
        assert any(line.startswith("Passed over") and name in line for line in report.skipped), name
    (parent,) = (root for root in report.roots if root.path == project.path.parent / "CLAUDE.md")
    assert (parent.project, parent.elsewhere) == (None, True)


def test_what_is_loaded_and_not_checked_is_named(project, home):
    left = (".kiro/steering", "web/QWEN.md", "a/b/c/.claude/agent-memory/scout", ".openclaw/workspace/SOUL.md")
    own = {"AGENTS.md", ".roo/rules-code/style.txt", ".roorules", "a/.claude/memory/page.md"}
    write(project, dict.fromkeys((*own, f"{left[0]}/a.md", left[1], f"{left[2]}/MEMORY.md"), "Be brief.\n"))
    (project.path / ".roo/rules-code/shared").symlink_to(home)
    assert listed(project, ".") == own
    workspace = project.write(home / left[3]).parent
    write(project, {workspace / "MEMORY.md": "x", workspace / "AGENTS.md": "x"})
    report = scan([], project.settings())
    assert workspace / "AGENTS.md" in {each.path for each in report.entries}
    named = " ".join(line for line in report.skipped if line.startswith("Passed over"))
    assert all(name in named for name in (*left, "rules-code/shared")) and ".claude/memory" not in named


def test_a_folder_of_packages_is_no_folder_of_notes(project):
    write(project, {"apps/api/db.py": CODE, "apps/api/main.py": "x", "apps/api/AGENTS.md": "Queries live in `db.py`."})
    write(project, {"notes/CLAUDE.md": "x", "notes/a.md": "x", "notes/sync.py": "x"})
    project.commit(age=30)
    project.git("rm", "-q", "apps/api/db.py")
    project.commit(age=10)
    for root in ("apps", "apps/api"):
        assert errors(project, project.scan(root)) == [("apps/api/AGENTS.md", "db.py")]
    assert listed(project, "notes") == {"notes/CLAUDE.md", "notes/a.md"}


def test_claude_codes_excludes_are_named_and_not_checked(project, home):
    left = ("CLAUDE.md", "old/CLAUDE.md", ".claude/rules/team/a.md")
    own = {"old/AGENTS.md", ".claude/rules/b.md", "web/CLAUDE.md", ".claude/memory/p.md"}
    write(project, dict.fromkeys(left, "Use npm, not pnpm.\n\n@/doc.md @doc.md\n") | {"doc.md": "x"})
    write(project, dict.fromkeys(own, "Use pnpm, not npm.\n"))
    mine = [str(project.path / "CLAUDE.md"), "web/CLAUDE.md", 7]  # a relative path matches nothing
    project.write(home / ".claude/settings.json", json.dumps({"claudeMdExcludes": mine}))
    project.write(".claude/settings.local.json", json.dumps({"claudeMdExcludes": ["**/{old,team}/**"]}))
    assert listed(project) == listed(project, ".") == own
    report = project.scan(".")
    (line,) = (each for each in report.skipped if "claudeMdExcludes" in each)
    assert all(name in line for name in left) and not found(report, "conflict")
    assert [root.pages for root in relist(report.roots, project.settings())] == [root.pages for root in report.roots]
    assert Start(project.path).instructions == {project.path / ".claude/rules/b.md"}
    assert listed(project, "CLAUDE.md") == {"CLAUDE.md", "doc.md"}


def test_a_project_without_git_is_searched_too(project):
    write(project, dict.fromkeys(("../plain/package.json", "../plain/a/b/AGENTS.md", "../plain/CLAUDE.md"), "{}"))
    project.write("../plain/node_modules/x/AGENTS.md")
    assert listed(project, "../plain") == {"plain/a/b/AGENTS.md", "plain/CLAUDE.md"}


def test_a_nested_file_is_read_from_its_own_folder(project):
    scripts = json.dumps({"scripts": {"seed": "node seed"}})
    write(project, {f"apps/{app}/package.json": scripts for app in ("api", "web")})
    write(project, {"lib/a/db.py": CODE, "lib/b/db.py": "x", "lib/a/io/net.py": CODE * 2, "tools/run.py": "x"})
    project.write("lib/a/AGENTS.md", "Queries live in `db.py`.\n\nCalls go through `io/net.py` and `tools/run.py`.\n")
    project.write("lib/b/AGENTS.md", "Queries live in `db.py`.\n")
    write(project, {f"apps/{app}/src/CLAUDE.md": "Run `npm run seed` first.\n" for app in ("api", "web")})
    project.commit(age=30)
    project.git("rm", "-q", "lib/a/db.py")
    project.git("mv", "lib/a/io", "lib/a/wire")
    project.write("apps/api/package.json", '{"scripts": {}}')
    project.commit(age=10)
    report = project.scan(".")
    assert errors(project, report) == [
        ("apps/api/src/CLAUDE.md", "npm run seed"), ("lib/a/AGENTS.md", "db.py"), ("lib/a/AGENTS.md", "io/net.py"),
    ]  # fmt: skip
    assert any("+Calls go through `wire/net.py`" in each.diff for each in report.proposals)


def test_imports_are_checked_as_instructions_and_never_lead_out(project):
    write(project, {f"docs/{number}.md": f"On to @{number + 1}.md\n" for number in range(1, 7)})
    write(project, {"src/db.py": CODE, "../out.md": "x", "package.json": "{}", "docs/quoted.md": "x"})
    project.write("docs/my notes.txt", "Queries live in `src/db.py`.\n")
    project.write("docs/arch.md", "Back to @../CLAUDE.md, and **@my\\ notes.txt**\n")
    project.write("CLAUDE.md", "@docs/arch.md#top [@docs/1.md](x) @../out.md @link.md @package.json `@docs/quoted.md`")
    (project.path / "link.md").symlink_to("../out.md")
    project.commit(age=400)
    project.git("mv", "src/db.py", "src/store.py")
    project.commit(age=10)
    imported = {"docs/arch.md", "docs/my notes.txt", *(f"docs/{number}.md" for number in range(1, 5))}
    assert listed(project, "CLAUDE.md") == imported | {"CLAUDE.md"}
    report = project.scan(".")
    assert errors(project, report) == [("docs/my notes.txt", "src/db.py")]
    assert {each.threshold for each in report.entries} == {None}
    assert all(any(name in line for line in report.skipped) for name in ("out.md", "package.json"))
    assert [project.scan(f"docs/{name}").roots[0].layout for name in ("arch.md", "6.md")] == ["instructions", "folder"]
    assert project.path / "docs/arch.md" not in own_places(project.settings())
    approve(project, report, report.proposals)
    assert "src/store.py" in (project.path / "docs/my notes.txt").read_text()
    restore(project.settings())
    assert "src/db.py" in (project.path / "docs/my notes.txt").read_text()


def test_a_plan_may_touch_text_files_only_among_rules(project):
    assert covers(project.path / ".clinerules", project.path / ".clinerules/style.txt")
    assert not covers(project.path, project.path / "requirements.txt")


def test_what_is_loaded_at_the_start(project):
    always = {
        "CLAUDE.md": "@docs/a.md\n", "docs/a.md": "x", "api/CLAUDE.md": "x", ".claude/rules/all.md": "x",
        ".cursor/rules/all.mdc": "---\nglobs: *.py\nalwaysApply: true\n---\nx", ".claude/memory/MEMORY.md": "x",
    }  # fmt: skip
    later = {
        "web/CLAUDE.md": "@b.md\n", "web/b.md": "x", ".claude/rules/py.md": "---\npaths: '*.py'\n---\nx",
        ".cursor/rules/asked.mdc": "---\ndescription: x\n---\nx", ".claude/agent-memory/scout/MEMORY.md": "x",
        ".claude/memory/page.md": "x",
    }  # fmt: skip
    write(project, always | later)
    start, roots = Start(project.path / "api"), enumerate_roots([], project.settings())
    assert {path for root in roots for path in start.loads(root)} == {project.path / name for name in always}


def test_a_rule_whose_glob_matches_nothing_any_more(project):
    moved = {
        ".claude/rules/list.md": 'paths:\n  - "docs/**"  # too\n  - "src/billing/**/*.ts"',
        ".claude/rules/braces.md": "paths: src/{cart,billing}/*.{ts,tsx}",
        ".cursor/rules/bare.mdc": "description:\nglobs: *.md,**/billing/*.ts\nalwaysApply: false",
        ".github/instructions/one.instructions.md": "applyTo: 'src/billing/tax.ts'",
        ".clinerules/flow.txt": 'paths: ["src/billing/**", "app/[id]/*"]',
    }
    quiet = {
        ".claude/rules/never.md": "paths: src/later/**",
        ".claude/rules/anywhere.md": "paths: cart/**",
        ".claude/rules/ignored.md": "paths: out/**",
        ".cursor/rules/always.mdc": "globs: src/billing/**\nalwaysApply: true",
    }
    gone = {".claude/rules/gone.md": "paths: jobs/*.py", ".claude/rules/partly.md": "paths: jobs/*.py, docs/*"}
    write(project, {name: f"---\n{front}\n---\nBe exact.\n" for name, front in (moved | quiet | gone).items()})
    files = ("src/billing/tax.ts", "src/cart/sum.ts", "jobs/mail.py", "docs/a.md", "out/a.js", "app/[id]/page.tsx")
    write(project, {name: f"// {name}\n" * 9 for name in files})
    project.commit(age=30)
    assert [(each.path.name, each.severity) for each in found(project.scan("."), "path-gone")] == [("never.md", "note")]
    project.git("mv", "src/billing", "src/payments")
    project.git("rm", "-qr", "jobs", "out")
    project.write(".gitignore", "out/\n")
    commit = project.commit(age=10)
    report = project.scan(".")
    alarms = {each.path.relative_to(project.path).as_posix(): each for each in found(report, "path-gone")}
    severities = dict.fromkeys(moved | gone, "error") | {".claude/rules/partly.md": "warning"}
    assert alarms.pop(".claude/rules/never.md").severity == "note"
    assert {name: each.severity for name, each in alarms.items()} == severities
    assert {each.commit for each in alarms.values()} == {commit}
    assert "never loaded" in alarms[".claude/rules/gone.md"].message
    approve(project, report, [each for each in report.proposals if each.edits])
    for name, front in (moved | gone).items():
        assert (project.path / name).read_text() == f"---\n{front.replace('billing', 'payments')}\n---\nBe exact.\n"


def test_codex_has_one_budget_for_a_chain_of_files(project, home):
    def over(*roots):
        return [each.path.parent.name for each in found(project.scan(*roots), "over-size")]

    write(project, {"AGENTS.md": "a\n" * 10_000, "web/ui/AGENTS.md": "b\n" * 7000, "api/AGENTS.md": "c\n" * 6000})
    assert over(".") == over("web/ui/AGENTS.md") == ["ui"]
    project.write(home / ".codex/config.toml", "project_doc_max_bytes = 30_000\n")
    assert over(".") == ["api", "ui"]
    project.write("web/.codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert over(".") == ["api"]
    project.write("api/AGENTS.md", "c\r\n" * 4000)  # Codex counts line ends too
    assert over(".") == ["api"]
    project.write("AGENTS.override.md")
    assert over(".") == []


@pytest.mark.parametrize("variable", ["OPENCLAW_WORKSPACE_DIR", "OPENCLAW_PROFILE"])
def test_openclaws_workspace_and_limit_are_the_users(project, home, monkeypatch, variable):
    state = home / (".openclaw-ops" if variable == "OPENCLAW_PROFILE" else ".openclaw")
    workspace = state / "workspace" if variable == "OPENCLAW_PROFILE" else home / "claw"
    monkeypatch.setenv(variable, "ops" if variable == "OPENCLAW_PROFILE" else str(workspace))
    project.write(workspace / "MEMORY.md", "a\n" * 10_001)
    assert [each.path for each in found(scan([], project.settings()), "over-size")] == [workspace / "MEMORY.md"]
    project.write(state / "openclaw.json", "// mine\n{a: 'http://b', agents: {defaults: {bootstrapMaxChars: 3e4,},}}")
    assert not found(scan([], project.settings()), "over-size")


def test_serenas_home_and_geminis_drafts(project, home, monkeypatch):
    monkeypatch.setenv("SERENA_HOME", str(home / "serena"))
    for name in ("serena/memories/a.md", ".gemini/tmp/p/memory/b.md", ".gemini/tmp/p/memory/skills/x/SKILL.md"):
        project.write(home / name, name)
    report = scan([], project.settings())
    assert sorted(each.path.name for each in report.entries) == ["a.md", "b.md"]
    assert any("draft skills" in line for line in report.skipped)


def test_each_of_codexs_blocks_is_checked_against_its_own_project(project, home):
    other = type(project)(project.path.parent / "my blog")
    for each in (project, other):
        each.write("src/db.py", CODE)
        each.commit(age=60)
    project.git("rm", "-q", "src/db.py")
    project.commit(age=10)
    block = "# Task Group: work\napplies_to: cwd={}; reuse_rule=safe\n\n- Queries live in `src/db.py`.\n\n"
    text = "".join(map(block.format, (other.path, f"`{project.path}` (main checkout)", home / "vanished")))
    store = project.write(home / ".codex/memories/MEMORY.md", text, age=30).parent
    for flags in ({}, {}, {"project": other.path}):
        report = project.scan(store, **flags)
        assert [(each.line, each.severity) for each in found(report, "path-gone")] == [(9, "error")]
        assert any("vanished no longer exists" in line for line in report.skipped)
        assert not any(each.edits for each in report.proposals)


def test_conversations_begun_in_a_subfolder_or_a_worktree_count(project):
    project.write("apps/api/a.py")
    project.commit()
    project.git("worktree", "add", "-q", "../next")
    project.write("lib/.git/HEAD")
    store, tree = own_folder(project.path), project.path.parent / "next"
    ours = [project.path / "apps/api", tree, tree / "apps", project.path / ".claude/worktrees/deleted"]
    for number, cwd in enumerate((*ours, project.path / "lib", project.path.parent / "project-admin")):
        project.write(store.parents[1] / folder_name(cwd) / f"{number}.jsonl", json.dumps({"cwd": str(cwd)}) + "\n")
    project.write(store / "page.md")
    (root,) = enumerate_roots([store], project.settings())
    assert sorted(each.conversation for each in transcripts.listing(root)) == ["0", "1", "2", "3"]


def test_a_subagents_index_is_cut_and_checked(project):
    project.write("src/db.py", CODE)
    lines = "".join(f"- Step {number} is slow.\n" for number in range(210))
    project.write(".claude/agent-memory/scout/MEMORY.md", f"- Queries live in `src/db.py`.\n{lines}")
    project.commit(age=30)
    project.git("rm", "-q", "src/db.py")
    project.commit(age=10)
    assert {"index-overflow", "path-gone"} <= {each.rule for each in project.scan(".").findings}


def test_a_banned_a_promised_or_a_former_name_need_not_exist(project):
    project.write(
        "src/a.py", "".join(f"def {name}_source():\n    pass\n" for name in ("old", "raw", "next", "past", "main"))
    )
    project.write(
        "AGENTS.md",
        "Do not use getters such as\n`old_source`, or `raw_source`.\n\nJobs go through the future `next_source`.\n\n"
        "收编原 `past_source`。\n\nJobs come from `main_source`.\n",
    )
    project.commit(age=30)
    project.write("src/a.py", CODE)
    project.commit(age=10)
    assert errors(project, project.scan("AGENTS.md")) == [("AGENTS.md", "main_source")]
