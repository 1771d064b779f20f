"""Every rule, explained once. `memory-hygiene rules` and docs/rules.md both come from this table."""

from __future__ import annotations

from typing import Literal, NamedTuple

from memory_hygiene.core.model import Severity


class Rule(NamedTuple):
    name: str
    severity: Severity
    # What a finding does to its page's verdict: refute it, keep it from VERIFIED, or nothing.
    effect: Literal["refutes", "doubts", "none"]
    fires: str
    example: str
    remedy: str


_TABLE = (
    Rule(
        "path-gone", "error", "refutes",
        "A path offered as current was in the repository and is not now. A path that the page tells as past, or that "
        "was never there, is not reported. If the history cannot show the removal, it is a warning at most.",
        "\"Login lives in `src/auth.py`\", after a commit moved the file to `src/auth/login.py`.",
        "An update to the new path, when the move can be followed to a file that exists.",
    ),
    Rule(
        "symbol-gone", "error", "refutes",
        "A function, type, module, constant, flag or variable offered as current was in the code and is gone.",
        "\"Call `fetchUser()` first\", after a commit removed `fetchUser`.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "section-gone", "error", "refutes",
        "The page points to a heading that another document had and has no longer.",
        "\"See the Testing section of CLAUDE.md\", after that section moved to a file of its own.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "name-moved", "error", "refutes",
        "A name is still in the code, but not in the file or class that the page gives for it.",
        "\"`render_page()` is defined in `main.py`\", after it moved to `view.py`.",
        "An update to the file that defines it, where there is only one.",
    ),
    Rule(
        "value-changed", "error", "refutes",
        "A constant, default, port, setting or style token has another value than the page says.",
        "\"`UPLOAD_TIMEOUT` defaults to 45\", while the code has 300.",
        "An update to the value, in the page's unit.",
    ),
    Rule(
        "signature-changed", "error", "refutes",
        "A function no longer takes the parameters that the page gives it.",
        "`fetch_page(url, timeout=30)`, after it became `fetch_page(client, url)`.",
        "Rewrite the call; the finding gives today's parameters.",
    ),
    Rule(
        "members-changed", "error", "refutes",
        "A listed field or member is not one, or a list that is offered as whole lacks one.",
        "\"`UserRole` enum: ADMIN, MEMBER\", after VIEWER was added.",
        "Rewrite the list; the finding gives the difference.",
    ),
    Rule(
        "count-changed", "error", "refutes",
        "A number of files, members, tests or lines was right, and is not now.",
        "\"`src/jobs/` holds 3 jobs\", when it holds 5.",
        "An update to the number.",
    ),
    Rule(
        "quote-gone", "error", "refutes",
        "Quoted code was in the source, and is not now. Another layout, or an added argument, is no change.",
        "\"`trade.py` hardcodes `currency=\"USD\"`\", after that was fixed.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "now-done", "error", "refutes",
        "\"Not yet\", \"missing\" or an open box stands for something that the project has gained since.",
        "\"`export_csv()` is not implemented yet\", after a commit added it.",
        "Read the commit, then rewrite the line or tick the box.",
    ),
    Rule(
        "script-gone", "error", "refutes",
        "`npm run X`, `make X`, `just X` or a similar command names a target, package or service that was removed, "
        "or a script that the build files never had.",
        "\"Release with `make deploy`\", after the `deploy` target left the Makefile.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "command-gone", "error", "refutes",
        "A command runs one of the project's own programs, and the program, subcommand or flag was removed.",
        "\"Upload with `shop sync --all`\", after a commit removed the `sync` subcommand.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "route-changed", "error", "refutes",
        "An HTTP route offered as current was served and is not now, or its path is served with other methods only.",
        "\"Change an order with `PUT /orders/{id}`\", while the handler takes PATCH.",
        "An update to the method, where one other plainly took its place.",
    ),
    Rule(
        "schema-changed", "error", "refutes",
        "A table or column offered as current was dropped or renamed by a migration.",
        "\"Totals are in `orders.amount`\", after a migration renamed the column to `total`.",
        "An update to the new name, after a rename.",
    ),
    Rule(
        "version-changed", "error", "refutes",
        "The page states the version of a dependency, a toolchain, an image or the project, and the manifests differ.",
        "\"We use React 18.2.0\", while package.json has 19.1.0.",
        "An update to the manifest's version.",
    ),
    Rule(
        "dependency-gone", "error", "refutes",
        "The page offers as in use a library that was dropped from the manifests, and that no code uses.",
        "\"We use zustand for client state\", after zustand left package.json.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "extra-gone", "error", "refutes",
        "A command asks for a Python extra or dependency group, or a Cargo feature, that the manifest does not have.",
        "\"Run `uv sync --extra dev`\", after `dev` became a dependency group.",
        "Read the commit, then rewrite the line.",
    ),
    Rule(
        "package-manager-changed", "error", "refutes",
        "The page names a package manager or runs its commands, and the project uses another.",
        "\"Set up with `yarn install`\", after pnpm-lock.yaml replaced yarn.lock.",
        "An update to the other manager's command, where there is a sure one.",
    ),
    Rule(
        "link-dead", "error", "refutes",
        "A URL, DOI or record is gone. A timeout, a bot wall or a login page is never taken as gone.",
        "\"The runbook is at https://example.com/runbook\", which answers 404.",
        "An update to an archived copy, where there is one.",
    ),
    Rule(
        "status-changed", "error", "refutes",
        "\"Open\", \"draft\" or \"latest is N\" is contradicted by a merged pull request, a closed issue, an archived "
        "repository, a newer release, a withdrawn or retracted paper, or a yanked version.",
        "\"PR #41 is still open\", after it was merged.",
        "An update to the real state, where one word or number says it.",
    ),
    Rule(
        "expired", "error", "refutes",
        "`metadata.expires`, a top-level `expires` or an \"until DATE\" has passed, or a recorded falsification "
        "condition is met.",
        "`expires: 2026-03-01` on a page about a merge freeze, read in April.",
        "The page is offered for the archive when it has expired as a whole.",
    ),
    Rule(
        "secret", "error", "doubts",
        "A credential, payment or identity number is stored. It is masked in every output.",
        "A page that says \"the deploy token is\" and then gives it.",
        "An update that redacts it, in the archive too. Rotate the secret as well: git history and snapshots keep it.",
    ),
    Rule(
        "merge-conflict", "error", "doubts",
        "A page holds the markers of a merge conflict. A code block that is introduced as an example of one is "
        "left alone.",
        "`<<<<<<< HEAD` in CLAUDE.md, with two release days after it.",
        "Keep the side that is right, and remove the markers.",
    ),
    Rule(
        "index-dead-link", "error", "none",
        "An index line names no page.",
        "`- [Auth](auth.md)` in MEMORY.md, with no auth.md beside it.",
        "The line is dropped, and kept in the archive.",
    ),
    Rule(
        "unreadable", "error", "doubts",
        "A page or folder cannot be read or decoded, or is past a stated limit.",
        "A binary file named notes.md, or a symlink to a file that is gone.",
        "Repair or move the file. The other pages are still checked.",
    ),
    Rule(
        "anchor-changed", "note", "doubts",
        "Says why a statement on a stale page is open: a definition that it names changed after the page's date. "
        "Where it cites only a file or a line range, that changed.",
        "\"The retry loop is `src/net.py:40-55`\", after a commit rewrote those lines.",
        "Reread the page against the commit, then confirm or rewrite it.",
    ),
    Rule(
        "ref-gone", "warning", "doubts",
        "A branch or tag offered as current is gone. An unknown commit is only a note, since squash merges lose them.",
        "\"Work continues on branch `feat/sync`\", after the branch was merged and deleted.",
        "Say where the work went.",
    ),
    Rule(
        "link-moved", "warning", "none",
        "A link is permanently redirected, or its repository, package or model was renamed.",
        "A link to github.com/old-name/tool, which now answers as new-name/tool.",
        "An update to the new address.",
    ),
    Rule(
        "content-changed", "warning", "doubts",
        "The main text behind a link differs materially from the last check.",
        "A linked pricing page that was rewritten since last month's run.",
        "Reread the link, then confirm or rewrite the page.",
    ),
    Rule(
        "relative-date", "warning", "doubts",
        "\"Today\", \"this week\" or \"for now\" was written too long ago, or a planned date passed unresolved.",
        "\"The migration ships this week\", written two months ago.",
        "Write the date, or what came of the plan.",
    ),
    Rule(
        "frontmatter-broken", "warning", "none",
        "The frontmatter needed lenient reading, its fields are blank, or a date in it is unclear.",
        "`description: Fix: retry twice`, which is not valid YAML without quotes.",
        "An update that quotes the value.",
    ),
    Rule(
        "index-overflow", "warning", "none",
        "The agent will not load the whole index. The finding names the first line that is cut.",
        "A MEMORY.md of 240 lines, of which Claude Code loads 200.",
        "A shorter index from which every page can still be reached.",
    ),
    Rule(
        "orphan", "warning", "none",
        "No chain of links from the index reaches the page.",
        "deploy.md exists, and neither MEMORY.md nor any page that it leads to links to it.",
        "A new index line.",
    ),
    Rule(
        "link-dangling", "warning", "none",
        "A link between pages resolves to none. A `[[link]]` to a page that is not written yet is only a note.",
        "`[[release-steps]]`, with no page of that name.",
        "An update, where one page is clearly meant.",
    ),
    Rule(
        "link-superseded", "warning", "none",
        "A live page leans on one that is superseded or retired. A link that is told as history is not reported.",
        "\"To send mail, follow [[queue-old]]\", whose frontmatter has `superseded_by: queue-new`.",
        "An update that points the link at the last of the successors.",
    ),
    Rule(
        "duplicate", "warning", "none",
        "Two pages teach the same thing, or one file has a bullet twice in a section.",
        "use-pnpm.md and package-manager.md both say to use pnpm, and why.",
        "A merge: one page goes to the archive and links follow. Of a bullet, the later copies are dropped.",
    ),
    Rule(
        "conflict", "warning", "doubts",
        "Two pages or instruction files disagree on a checkable fact. The repository settles it where it can; the "
        "newer page never does.",
        "One page says that `legacy/db.py` was deleted, another says to edit it.",
        "Rewrite the page that is wrong.",
    ),
    Rule(
        "rule-contradicted", "warning", "doubts",
        "Tracks or transcripts of the last 30 days contradict a feedback page two or more times.",
        "\"Never use `npm install`\", while the user asked for it twice last week.",
        "Flag only: what a person said is never rewritten.",
    ),
    Rule(
        "disputed", "warning", "refutes",
        "A model finds a statement false, and its evidence is really in the project. It lapses with that code.",
        "\"Retries three times\", where the cited file says `RETRIES = 5`.",
        "Read the evidence, then accept the rewrite or dismiss the proposal.",
    ),
    Rule(
        "project-gone", "warning", "none",
        "A store's project has moved or vanished.",
        "Memory for a checkout that was renamed, which the agent no longer loads.",
        "Move the memory to the project's new store, or pass --project.",
    ),
    Rule(
        "scope-leak", "warning", "doubts",
        "A page is about another project, or two projects share one store.",
        "`my-app` and `my.app` have the same slug, and so read each other's notes.",
        "Move the page to the store of the project that it is about.",
    ),
    Rule(
        "over-size", "warning", "none",
        "A file or store is over its layout's own limit.",
        "A four-tier working.md of 9 KB, where the limit is 5 KB.",
        "Updates that trim finished items into the archive.",
    ),
    Rule(
        "upkeep-due", "warning", "none",
        "A layout's weekly or monthly upkeep has something to trim, fold or promote.",
        "An events.log with lines over 30 days old.",
        "Updates; whatever they trim goes to the archive.",
    ),
    Rule(
        "malformed", "warning", "none",
        "A page, record or event line does not have its layout's shape.",
        "An events.log line without a time, or two pages that supersede each other.",
        "Correct it by hand. Malformed text is never trimmed.",
    ),
    Rule(
        "unread", "warning", "none",
        "Read data shows that the agent has not opened the page in the recent conversations. No data means unknown.",
        "A page that none of the last 20 conversations read.",
        "Over the `max-pages` cap, the least recently read pages are offered for the archive.",
    ),
)  # fmt: skip

RULES = {rule.name: rule for rule in _TABLE}


def severity(rule: str, in_doubt: bool) -> Severity:
    """An error is proven. Any doubt makes it a warning."""
    return "warning" if in_doubt and RULES[rule].severity == "error" else RULES[rule].severity
