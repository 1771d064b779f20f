"""The whole text of a page after its repairs. Each test is one project, with a page for each text."""

import re

from memory_hygiene.pipeline import decisions
from tests.drift.before_after import changed, repaired
from tests.drift.test_kinds import KEPT, scanned
from tests.helpers import approve

LOTS = """export function deleteLotsForSymbol(account, code) {
  const rows = store.lots.filter((lot) => lot.account === account && lot.code === code)
  return store.remove(rows)
}
"""
GONE = {
    "src/keep.py": KEPT,
    "src/old_sync.py": ("def sync_rows(rows):\n    return sorted(rows)\n", None),
}


def check(project, files, pages):
    """`pages` maps a text to what it becomes. SHA stands for the commit that changed the files."""
    report = scanned(project, files, pages)
    sha = project.git("rev-parse", "HEAD").strip()[:7]
    after = [each.replace(sha, "SHA") for each in repaired(project, report, len(pages))]
    wrong = [got for got, (old, new) in zip(after, pages.items(), strict=True) if got != (new or old)]
    assert not wrong, "\n".join(map(repr, wrong))


def test_a_name_is_followed_only_to_its_one_successor(project):
    twin = "def {}(rows):\n    total = sum(row.price * row.count for row in rows)\n    return round(total, 2)\n"
    files = {
        "lots.ts": changed(LOTS, "ForSymbol", "ForTicker"),
        "sums.py": (twin.format("cart_total"), twin.format("first_sum") + twin.format("other_sum")),
        "pick.ts": (
            "export const withOneCloud = (\n  all,\n) => all.map((each) => each.kind === 'a')\nuse(withOneCloud)\n",
            "export const withAnyCloud = (\n  on, kind,\n) => {\n  log(on)\n  throw Error()\n}\nuse(withAnyCloud)\n",
        ),
        ".env.example": changed("# Mail\nMAIL_SERVER_HOST=localhost\n", "SERVER", "RELAY"),
        "mail.py": changed("host = os.environ['MAIL_SERVER_HOST']\n", "SERVER", "RELAY"),
    }
    pages = {
        "Lots go through `deleteLotsForSymbol()`.": "Lots go through `deleteLotsForTicker()`.",
        "Mail needs `MAIL_SERVER_HOST` to be set.": "Mail needs `MAIL_RELAY_HOST` to be set.",
        "Prices add up in `cart_total()`.": "Prices add up in `cart_total()` (gone since SHA).",
        "Sync is chosen by `withOneCloud`.": "Sync is chosen by `withOneCloud` (gone since SHA).",
    }
    check(project, files, pages)


def test_what_has_no_successor_is_struck_only_where_nothing_else_is_lost(project):
    pages = {
        "- `src/keep.py`: helpers\n- `src/old_sync.py`: the sync": "- `src/keep.py`: helpers",
        "| File | Job |\n|---|---|\n| `src/old_sync.py` | sync |\n| `src/keep.py` | rest |": (
            "| File | Job |\n|---|---|\n| `src/keep.py` | rest |"
        ),
        "Helpers: `sync_rows`, `other_thing`": "Helpers: `other_thing`",
        "```\nsrc/\n├── old_sync.py  # sync\n└── keep.py\n```": "```\nsrc/\n└── keep.py\n```",
        "Order matters, so `sync_rows()` sorts first.": "Order matters, so `sync_rows()` (gone since SHA) sorts first.",
        "We set `sync_rows = [a, b]` first.": "We set `sync_rows = [a, b]` (gone since SHA) first.",
        "It needs `sync_rows + other_thing`.": "It needs `sync_rows + other_thing` (changed since SHA).",
        "It runs after sync_rows::finish is done.": "It runs after sync_rows::finish (gone since SHA) is done.",
        "Rows are in `src/old_sync.py`.\r\nKeep them sorted.": (
            "Rows are in `src/old_sync.py` (gone since SHA).\nKeep them sorted."
        ),
    }
    check(project, GONE, pages)


def test_a_marked_statement_can_be_struck_instead_and_the_archive_keeps_it(project):
    report = scanned(project, GONE, ["Keep rows sorted in `src/keep.py`. The sync calls `sync_rows()` for that."])
    (proposal,) = (each for each in report.proposals if each.action == "update")
    other = decisions.the_other_way(proposal, report.roots[0], project.settings())
    assert (proposal.way, other.way) == ("mark", "strike") and not approve(project, report, [other]).refused
    assert (project.memory / "p0.md").read_text().endswith("\nKeep rows sorted in `src/keep.py`.\n")
    kept = [each for each in project.path.rglob("*.md") if "The sync calls" in each.read_text()]
    assert [bool(re.search("archive", str(each))) for each in kept] == [True]


def test_files_are_followed_into_folders_and_through_a_rewrite(project):
    files = {
        **{f"src/game/{name}.ts": (f"export const {name} = 1\n", None) for name in ("grid", "cells", "x/cells.test")},
        **{f"pkg/game/{name}.ts": (None, f"export const {name} = 1\n") for name in ("grid", "cells", "x/cells.test")},
        "write/EditContract.kt": ("interface EditContract\n", None),
        "edit/EditContract.kt": (None, "sealed class Intent {\n  object Save\n  object Undo\n}\n"),
        "sql/002_users.sql": ("create table users (id int);\n", None),
        "archive/sql-v1/002_users.sql": (None, "create table users (id int);\n"),
        "bin/setup.mjs": ("run()\n", None),
        "bin/setup.sh": (None, "exec make\n"),
        "a/utils.py": ("x = 1\n", None),
        "b/utils.py": (None, "def other(): ...\n"),
        "core/registry.rs": ("pub fn all() {}\n", None),
        "core/registry/mod.rs": (None, "mod data;\nmod tests;\n"),
    }
    pages = {
        "Streaming is `src/game/{grid,cells}.ts`.": "Streaming is `pkg/game/{grid,cells}.ts`.",
        "Specs are `src/game/**/*.test.ts`.": "Specs are `pkg/game/**/*.test.ts`.",
        "The state is in `write/EditContract.kt`.": "The state is in `edit/EditContract.kt`.",
        "Changes go in `sql/002_*.sql`.": "Changes go in `sql/002_*.sql` (gone since SHA).",
        "The wizard is `bin/setup.mjs`.": "The wizard is `bin/setup.sh`.",
        "Small things are in `a/utils.py`.": "Small things are in `a/utils.py` (gone since SHA).",
        "Kinds are listed in `core/registry.rs`.": "Kinds are listed in `core/registry/`.",
    }
    check(project, files, pages)


def test_no_repair_puts_words_into_the_writers_mouth(project):
    files = {
        "limits.py": changed("PAGE_ROWS = 20\nFORWARD_ON = False\n", "20\nFORWARD_ON = False", "50\nFORWARD_ON = True"),
        "tokens.css": changed(":root {\n  --primary: #16a34a;\n}\n", "16a34a", "5a7f62"),
        "wait.py": changed("def is_late(now): ...\n", "now", "now, limit"),
        **{f"skills/{name}/a.py": "x = 1\n" for name in ("mail", "sync", "clean")},
        "skills/bill/a.py": (None, "b = 1\n"),
    }
    pages = {
        "`PAGE_ROWS` is 20.": "`PAGE_ROWS` is 50.",
        "- #16a34a (primary) / #ffffff = 3.30:1": (
            "- #16a34a (changed since SHA, now #5a7f62) (primary) / #ffffff = 3.30:1"
        ),
        "When `FORWARD_ON` is False, the hub refuses.": "",
        "It fires on `a.is_late(now) && b.ready`.": (
            "It fires on `a.is_late(now) && b.ready` (changed since SHA, now `is_late(now, limit)`)."
        ),
        "Three skills in `skills/`:\n- `mail/`\n- `sync/`\n- `clean/`": (
            "Four skills in `skills/`:\n- `mail/`\n- `sync/`\n- `clean/`\n- `bill/`"
        ),
    }
    check(project, files, pages)


def test_a_persons_words_stay_but_the_finding_says_what_is_true_now(project):
    project.write("lots.ts", LOTS)
    project.page("rule.md", "Always call `deleteLotsForSymbol()` first.", type="feedback", age=50)
    project.commit("Start", age=50)
    project.write("lots.ts", LOTS.replace("ForSymbol", "ForTicker"))
    project.commit("Rename", age=20)
    (proposal,) = (each for each in project.scan().proposals if each.severity == "error")
    assert (proposal.action, proposal.edits) == ("investigate", ())
    assert "deleteLotsForTicker" in proposal.reason and "+export function deleteLotsForTicker" in proposal.hunk


def test_a_data_file_that_left_git_as_its_ignore_list_grew_is_not_called_gone(project):
    files = {".team/state.json": ("{}\n", None), "lock.py": ("x = 1\n", None), ".gitignore": ("a\n", "a\n.work/\n")}
    pages = {"The phase is in `state.json`.": "", "It locks in `lock.py`.": "It locks in `lock.py` (gone since SHA)."}
    check(project, files, pages)
