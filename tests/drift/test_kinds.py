"""What a page says of the names that it cites. Each test is one project with a page for each line, scanned once."""

from memory_hygiene.core import places
from tests.drift.before_after import changed, commit_change, repaired, rewritten, write_before
from tests.helpers import entry

ROLES = "class UserRole(Enum):\n    ADMIN = 1\n    MEMBER = 2\n"
KEPT = "def other_thing():\n    return 1\n"


def scanned(project, files, lines):
    """`files` maps a path to its text, or to its texts before and after. The index sums a page up as "about pN"."""
    write_before(project, files)
    for number, line in enumerate(lines):
        project.page(f"p{number}.md", line, age=50)
    project.commit("Start", age=50)
    commit_change(project, files)
    return project.scan()


def check(project, rule, files, drifted, quiet=()):
    """`drifted` maps a page's text to what its repair writes, or to the repaired text.

    Where a repair writes nothing new, a part of the finding's message will do.
    """
    lines = [*drifted, *quiet]
    report, errors = scanned(project, files, lines), {line: [] for line in lines}
    for each in report.findings:
        assert each.rule != "unreadable", each.message
        if each.severity == "error":
            errors[lines[int(each.path.stem[1:])]].append(each)

    after = dict(zip(lines, repaired(project, report, len(lines)), strict=True))

    def fits(finding, line):
        now, written = drifted[line], rewritten(finding)
        return finding.rule == rule and (now in (written, after[line]) or (not written and now in finding.message))

    wrong = [line for line in quiet if errors[line]]
    wrong += [line for line in drifted if [fits(each, line) for each in errors[line]] != [True]]
    assert not wrong, "\n".join(
        f"{line!r}: {after[line]!r} {[each.message for each in errors[line]]}" for line in wrong
    )
    return report


def test_values_in_each_language(project):
    files = {
        "env.py": changed("WORKER_COUNT = int(os.getenv('WORKER_COUNT', '4'))\n", "4", "8"),
        "settings.py": changed("class Settings(Base):\n    queue_depth: int = Field(default=64)\n", "64", "128"),
        "cfg.ts": changed("export const MAX_UPLOAD = 10 * 1024 * 1024\n", "10 ", "25 "),
        "api.ts": changed("export const API_BASE = '/api/v1'\n", "v1", "v2"),
        "vite.config.ts": changed("export default { server: { port: 5173 } }\n", "5173", "5200"),
        "pool.go": changed("package p\nconst (\n\tdialTimeout = 5 * time.Second\n)\n", "5", "9"),
        "lib.rs": changed("pub const TICK_RATE: Duration = Duration::from_millis(200);\n", "200", "100"),
        "Limits.java": changed("class Limits {\n  static final long LEASE_MS = 500L;\n}\n", "500", "750"),
        "Ui.kt": changed("object Ui {\n  const val GRID_COLUMNS = 3\n}\n", "3", "4"),
        "Opts.cs": changed("class Opts {\n  public int PageLimit { get; set; } = 40;\n}\n", "40", "60"),
        "job.rb": changed("class Job\n  LINK_EXPIRY = 15.minutes\nend\n", "15", "45"),
        "tax.php": changed("<?php\ndefine('TAX_RATE', 19);\n", "19", "21"),
        "K.swift": changed("enum K {\n  static let maxPhotos = 10\n}\n", "10", "20"),
        "app.yaml": changed("server:\n  read_limit: 30\nworker:\n  read_limit: 70\n", "30", "50"),
        "tsconfig.json": changed('{"compilerOptions": {"target": "ES2020"}}', "2020", "2022"),
        "ruff.toml": changed("line-length = 88\n", "88", "120"),
        "theme.css": changed(":root {\n  --brand-color: #ff6600;\n}\n", "ff6600", "0066ff"),
        ".env.example": changed("SMTP_PORT=1025\n", "1025", "2525"),
    }
    drifted = {
        "`WORKER_COUNT` (default: 4)": "8",
        "`Settings.queue_depth` defaults to 64.": "128",
        "`MAX_UPLOAD` is 10 MB.": "25 MB",
        "`API_BASE` is `/api/v1`.": "/api/v2",
        "The dev server runs on port 5173.": "5200",
        "`dialTimeout` is 5s.": "9s",
        "`TICK_RATE` is 200 ms.": "100 ms",
        "`Limits.LEASE_MS` is 500.": "750",
        "`GRID_COLUMNS` = 3": "4",
        "`PageLimit` defaults to 40.": "60",
        "`Job::LINK_EXPIRY` is 15 minutes.": "45 minutes",
        "`TAX_RATE` is 19.": "21",
        "`K.maxPhotos` is 10.": "20",
        "`server.read_limit` is 30.": "50",
        '`tsconfig.json` has `"target": "ES2020"`.': '"ES2022"',
        "Line length: 88 (`ruff.toml`)": "120",
        "`--brand-color` is `#ff6600`.": "#0066ff",
        "Brand: #FF6600": "#0066ff",
        "`SMTP_PORT` defaults to 1025.": "2525",
    }
    check(project, "value-changed", files, drifted, ["`worker.read_limit` is 70."])


def test_ways_to_give_a_value(project):
    files = {
        "net.py": changed("UPLOAD_TIMEOUT = 45\nPOLL_SECONDS = 30\n", "45", "300"),
        "tests/test_net.py": (None, "POLL_SECONDS = 1\n"),
        "same.py": ("MAX_BYTES = 2048\nBIT_MASK = 255\n", "MAX_BYTES: int = 2 * 1024\nBIT_MASK = 0xFF\n"),
        "same.go": changed("package p\nconst ReadTimeout = 60 * time.Second\n", "60 * time.Second", "time.Minute"),
        "same.rs": changed("const RING_SIZE: usize = 4096;\n", "4096", "1 << 12"),
        "same.css": changed(":root {\n  --paper-color: #ffffff;\n}\n", "ffffff", "FFF"),
    }
    drifted = {
        "Uploads time out after 45 seconds (`UPLOAD_TIMEOUT`).": "300 seconds",
        "The upload timeout is 45s (see `net.py`).": "300s",
        "- Network\n  - `UPLOAD_TIMEOUT`: 45": "300",
        "| Setting | Purpose | Default |\n|---|---|---|\n| UPLOAD_TIMEOUT | gives up | `45` |": "300",
        "```python\nUPLOAD_TIMEOUT = 45\n```": "300",
        "`POLL_SECONDS` is 7.": "30",  # never so
    }
    quiet = (
        "On 2026-03-30 we raised `UPLOAD_TIMEOUT` from 10 to 45.",
        "`UPLOAD_TIMEOUT` was 45.",
        "## Plan\n- `POLL_SECONDS` = 10",
        "If `POLL_SECONDS` is 0, polling is off.",
        "Example:\n```python\nPOLL_SECONDS = 5\n```",
        "`POLL_SECONDS` is 30.",
        "`POLL_SECONDS` is 0.5 min.",
        "`MAX_BYTES` is 2048.",
        "`MAX_BYTES` is 2 KB.",
        "`BIT_MASK` is 255.",
        "`ReadTimeout` is 60s.",
        "`RING_SIZE` is 4096.",
        "`--paper-color` is `#ffffff`.",
    )
    check(project, "value-changed", files, drifted, quiet)


def test_a_description_and_an_index_summary_are_checked(project):
    project.write(project.memory / "net.md", "---\ndescription: UPLOAD_TIMEOUT is 45\n---\n\nAsk Kim.\n")
    project.write(project.memory / "MEMORY.md", "- [Net](net.md) — UPLOAD_TIMEOUT is 45, and old_helper() waits\n")
    report = scanned(project, {"net.py": ("UPLOAD_TIMEOUT = 45\ndef old_helper(): ...\n", "UPLOAD_TIMEOUT = 9\n")}, ())
    errors = sorted((each.path.name, each.rule) for each in report.findings if each.severity == "error")
    assert errors == [("MEMORY.md", "symbol-gone"), ("MEMORY.md", "value-changed"), ("net.md", "value-changed")]


def test_signatures(project):
    refund = "  void refundCard(String id) {}\n"
    files = {
        "net.py": changed("def fetch_page(url, timeout=30): ...\n", "url, timeout=30", "client, url"),
        "mail.py": changed("def send_mail(to, subject): ...\n", "to, subject", "subject, to"),
        "jobs.py": changed("class JobQueue:\n    def __init__(self, name): ...\n", "name", "name, store"),
        "rows.py": changed("def save_row(row): ...\n", "(row)", "(row, force=False)"),
        "cart.ts": changed("export const useCart = (id: string) => 1\n", "string", "string, shop: Shop"),
        "s.go": changed("package s\nfunc (s *S) FindUser(id int) {}\n", "(id", "(ctx context.Context, id"),
        "l.rs": changed("impl Store { pub fn put_item(&self, key: &str) {} }\n", "&str", "&str, ttl: u64"),
        "B.java": changed("class B {\n  void chargeCard(String id) {}\n}\n", "id)", "id, long cents)"),
        "R.java": changed(f"class R {{\n{refund}}}\n", refund, refund + refund.replace("id)", "id, int n)")),
        "F.kt": changed("fun loadFeed(page: Int) {}\n", "Int", "Int, size: Int"),
        "S.cs": changed("class S {\n  public void SendAsync(string to) {}\n}\n", "to)", "to, Token token)"),
        "m.rb": changed("def deliver_now(user)\nend\n", "user", "user, template"),
        "p.php": changed("<?php\nfunction format_price($amount) {}\n", "$amount", "$amount, $currency"),
        "V.swift": changed("func loadImage(from url: URL) {}\n", "URL", "URL, scale: Int"),
    }
    drifted = {
        "Downloads go through `fetch_page(url, timeout=30)`.": "client, url",
        "```python\ndef fetch_page(url, timeout=30):\n    ...\n```": "client, url",
        "`send_mail(to, subject)` sends it.": "subject, to",
        "`JobQueue(name)` makes a queue.": "(name, store)",
        "| Hook | Use |\n|---|---|\n| `useCart(id)` | the cart |": "id, shop",
        "`FindUser(id)` looks one up.": "ctx, id",
        "`Store::put_item(key)` writes.": "key, ttl",
        "`chargeCard(String id)` bills.": "String id, long cents",
        "`loadFeed(page: Int)` loads.": "page: Int, size: Int",
        "`SendAsync(to)` sends.": "to, token",
        "`deliver_now(user)` sends.": "user, template",
        "`format_price($amount)` formats.": "$amount, $currency",
        "`loadImage(from:)` loads.": "from:scale:",
    }
    quiet = (
        "`save_row(row)` saves.",  # the new parameter is optional
        "`refundCard(id)` refunds.",  # an overload
        "Call `fetch_page()` for each.",
        "Call `fetch_page(...)` for each.",
        "It used to be `fetch_page(url, timeout=30)`.",
        "We will add `save_row(row, force, audit)`.",
    )
    check(project, "signature-changed", files, drifted, quiet)


def test_members(project):
    fields = "class UserCard:\n    first_name: str\n    last_name: str\n    email: str\n"
    inherited = "class Base:\n    email: str\nclass UserCard(Base):\n    first_name: str\n    last_name: str\n"
    files = {
        "roles.py": (ROLES, f"{ROLES}    VIEWER = 3\n"),
        "card.py": (fields, inherited),
        "i18n.py": changed("LOCALES = ['en', 'de', 'fr']\n", "]", ", 'es']"),
        "order.ts": changed("export type OrderStatus = 'open' | 'paid' | 'sent'\n", "\n", " | 'void'\n"),
        "item.ts": changed("interface CartItem {\n  sku: string\n  count: number\n  gift: 1\n}\n", "  gift: 1\n"),
        "props.ts": changed("interface TagProps {\n  label: string\n  size: number\n}\n", "}", "  icon?: string\n}"),
        "g.go": changed("package g\ntype Phase int\nconst (\n\tIdle Phase = iota\n\tBusy\n)\n", ")", "\tLost\n)"),
        "e.rs": changed("pub enum StoreError {\n    NotFound,\n    Io(io::Error),\n}\n", "}", "    Locked,\n}"),
        "ShipMode.java": changed("public enum ShipMode { AIR, SEA }\n", "SEA", "SEA, ROAD"),
        "T.kt": changed("data class TrackInfo(val title: S, val artist: S, val album: S)\n", ", val album: S"),
        "L.cs": changed("public enum LogKind { Trace, Info, Fatal }\n", "Fatal", "Fatal, Audit"),
        "post.rb": changed("FORMATS = %w[html text atom].freeze\n", "atom", "atom rss"),
        "Suit.php": changed("<?php\nenum CardSuit {\n  case Hearts;\n  case Spades;\n}\n", "}", "  case Clubs;\n}"),
        "T.swift": changed("enum AppTab {\n  case home, search, profile\n}\n", "profile", "profile, inbox"),
        **{f"src/jobs/{name}.py": "x = 1\n" for name in ("mail", "sync", "clean")},
        "src/jobs/bill.py": (None, "b = 1\n"),
    }
    drifted = {
        "`UserRole` enum: ADMIN, MEMBER": ", VIEWER",
        "`UserRole`:\n- `ADMIN`: everything\n- `MEMBER`: own data": "\n- `VIEWER`",
        "## `UserRole`\n| Value | Sees |\n|---|---|\n| `ADMIN` | all |\n| `MEMBER` | own |": "\n| `VIEWER` | |",
        "Supported locales: `en`, `de`, `fr`": ", `es`",
        "`OrderStatus` is `'open' | 'paid' | 'sent'`.": " | 'void'",
        "```ts\ninterface CartItem {\n  sku: string\n  count: number\n  gift: 1\n}\n```": "has no `gift`",
        "`Phase` values: `Idle?`, `Busy()`": ", `Lost`",
        "`Phase` values: `Idle`, `Busy`": ", `Lost`",
        "`StoreError` variants: `NotFound`, `Io`": ", `Locked`",
        "`ShipMode` (AIR, SEA)": ", ROAD",
        "`TrackInfo` has `title`, `artist`, `album`.": "has no `album`",
        "`LogKind` values are `Trace`, `Info` and `Fatal`.": ", `Audit`",
        "`FORMATS`: `html`, `text`, `atom`": ", `rss`",
        "`CardSuit` cases: `Hearts`, `Spades`": ", `Clubs`",
        "`AppTab` cases: `.home`, `.search`, `.profile`": ", `.inbox`",
        "`src/jobs/`: mail, sync, clean": ", bill",
    }
    quiet = (
        "`UserRole` has values such as ADMIN and MEMBER.",
        "`UserRole` includes `ADMIN` and `MEMBER`.",
        "`UserRole` was ADMIN, MEMBER at first.",
        "## Plan\n`UserRole` enum: ADMIN, MEMBER, VIEWER, GUEST",
        "`TagProps` has `label` and `size`.",
        "`UserCard` has `first_name`, `last_name` and `email`.",
    )
    check(project, "members-changed", files, drifted, quiet)


def test_counts(project):
    files = {
        **{f"src/{folder}/{name}.py": "x = 1\n" for folder in ("jobs", "views") for name in "abc"},
        **dict.fromkeys(("src/jobs/d.py", "src/jobs/e.py", "src/views/__init__.py"), (None, "y = 1\n")),
        "roles.py": (ROLES, f"{ROLES}    VIEWER = 3\n"),
        "tests/test_a.py": ("def test_a(): ...\n" * 7, "def test_a(): ...\n" * 9),
        "big.py": ("x = 1\n" * 200, "x = 1\n" * 420),
    }
    drifted = {
        "`src/jobs/` holds 3 jobs.": "5",
        "There are three jobs in `src/jobs/`.": "five",
        "```\nsrc/\n├── jobs/   # 3 jobs\n└── views/\n```": "5",
        "`UserRole` has two values.": "three",
        "`tests/test_a.py` has 7 tests.": "9",
        "`big.py` (~200 lines)": "420",
    }
    quiet = (
        "`src/views/` holds 3 views.",
        "`src/jobs/` has at least 3 jobs.",
        "`src/jobs/` had 3 jobs.",
        "`UserRole` is checked in two places.",
        "Keep `big.py` under 200 lines.",
    )
    check(project, "count-changed", files, drifted, quiet)


def test_locations(project):
    moves = {
        "ts": ("", "export function formatDate(d) {}\n"),
        "go": ("package pkg\n", "func ParseToken(s string) {}\n"),
        "rs": ("", "pub struct BlobStore { a: u8 }\n"),
        "kt": ("", "fun formatClock(a: Int) = a\n"),
        "cs": ("", "public class BillLine {}\n"),
        "rb": ("", "def slug_for(x)\nend\n"),
        "php": ("<?php\n", "function money_fmt($a) {}\n"),
        "swift": ("", "struct PhotoCell {}\n"),
    }
    method = "  void resetPassword() {}\n"
    files = {
        **{f"src/old.{ending}": (head + code, f"{head}\n") for ending, (head, code) in moves.items()},
        **{f"src/new.{ending}": (None, head + code) for ending, (head, code) in moves.items()},
        "main.py": (f"def render_page(): ...\n{KEPT}", f"from view import render_page\n{KEPT}"),
        "view.py": (None, "def render_page(): ...\n"),
        "src/index.ts": ("export function makeId() {}\n", "export { makeId } from './id'\n"),
        "src/id.ts": (None, "export function makeId() {}\n"),
        "UserService.java": changed(f"class UserService {{\n{method}}}\n", method),
        "AuthService.java": (None, f"class AuthService {{\n{method}}}\n"),
    }
    drifted = {
        "`render_page()` is defined in `main.py`.": "view.py",
        "`other_thing` is defined in `view.py`.": "main.py",
        "Use `formatDate` from `src/old.ts`.": "src/new.ts",
        "| Function | File |\n|---|---|\n| `ParseToken` | `src/old.go` |": "src/new.go",
        "- `src/old.rs`\n  - `BlobStore`: the store": " (moved to `src/new.rs`)",
        "`src/old.kt`: `formatClock`": "src/new.kt",
        "### `src/old.cs`\n- `BillLine` — a line": " (moved to `src/new.cs`)",
        "`src/old.rb#slug_for`": "src/new.rb",
        "See `money_fmt()` in `src/old.php`.": "src/new.php",
        "`PhotoCell` lives in src/old.swift.": "src/new.swift",
        "`UserService.resetPassword()` sends the mail.": "`AuthService.resetPassword`",
    }
    quiet = (
        "Import `makeId` from `src/index.ts`.",
        "`render_page()` is called in `main.py`.",
        "`render_page` moved from `main.py` to `view.py`.",
        "Move `other_thing` to `view.py`.",
    )
    check(project, "name-moved", files, drifted, quiet)


def test_quoted_code(project):
    book = 'def book(t):\n    if t.amount > 1000:\n        raise Error("Amount is too large")\n'
    files = {
        "trade.py": changed('save(t, currency="USD")\n', '"USD"', "t.currency"),
        "book.py": (book, book.replace("> 1000", ">= 5000").replace("Amount is too large", "Over the limit")),
        "log.py": ('log(t, level="high")\n', "log(\n    t,\n    level='high',\n)\n"),
        "App.tsx": changed('export const App = () => <img loading="lazy" />\n', 'loading="lazy" '),
        "db.go": changed("package q\nfunc F() {\n\tdb.SetMaxOpenConns(10)\n}\n", "10", "50"),
    }
    drifted = {
        'Bug: `trade.py` hardcodes `currency="USD"`.': "trade.py no longer has",
        "`book.py` checks `t.amount > 1000`.": "t.amount >= 5000",
        '`book.py` shows "Amount is too large".': "book.py no longer has",
        f"From `book.py`:\n```python\n{book}```": "t.amount >= 5000",
        '`App.tsx` uses `loading="lazy"`.': "App.tsx no longer has",
        "We call `db.SetMaxOpenConns(10)`.": "db.SetMaxOpenConns(50)",
    }
    quiet = (
        '`log.py` calls `log(t, level="high")`.',
        "Name handlers like this:\n\n```python\ndef handle_thing(thing_id):\n    return load_thing(thing_id)\n```",
    )
    check(project, "quote-gone", files, drifted, quiet)


def test_what_was_missing_and_is_there_now(project):
    files = {
        "app.py": (KEPT, f"{KEPT}def export_csv(rows):\n    return rows\n# TODO: import_csv\n"),
        "src/cache.ts": (None, "export class DiskCache {}\n"),
    }
    drifted = {
        "`export_csv()` is not implemented yet.": "app.py",
        "There is no `export_csv` yet.": "app.py",
        "- [ ] Add `export_csv()`": "app.py",
        "TODO: implement `DiskCache`": "src/cache.ts",
        "`src/cache.ts` does not exist yet.": "exists now",
        "Missing: `src/cache.ts`": "exists now",
    }
    quiet = (
        "`import_csv()` is not implemented yet.",
        "- [x] Add `export_csv()`",
        "- [ ] Add tests for `export_csv()`",
        "If `src/cache.ts` is missing, run the generator.",
        "`export_csv()` was missing.",
    )
    check(project, "now-done", files, drifted, quiet)


def test_paths_wherever_they_stand(project):
    files = {
        **{f"src/{name}.py": f"# {name}\n" for name in ("api/users", "api/items", "main", "core/tax")},
        "src/api/orders.py": (KEPT, None),
        "src/api/sales.py": (None, KEPT),
        "src/core/billing.py": ("b = 2\n", None),
        "e2e/cart.spec.js": ("a\n", None),
    }
    tree = "```\nsrc/\n├── api/\n│   ├── items.py\n│   ├── {}\n│   └── users.py\n└── main.py\n```"
    drifted = {
        tree.format("orders.py   # order routes"): "sales.py",
        tree.format("refunds.py"): "is not in src/api",  # never so
        "```\nsrc/\n  api/\n    orders.py\n    users.py\n  main.py\n```": "sales.py",
        "- src/\n  - api/\n    - orders.py\n    - users.py": "sales.py",
        "Routes: `src/api/{orders,users}.py`": "Routes: `src/api/{sales,users}.py`",
        "Browser tests are `e2e/*.spec.js`.": "no longer matches",
        "Billing is in `src.core.billing`.": "no longer exists",
        "```python\nfrom src.core.billing import b\n```": "no longer exists",
    }
    quiet = (
        tree.format("sales.py"),
        tree.format("refunds.py   # planned"),
        "Target layout:\n" + tree.format("refunds.py"),
        "Ignore `logs/*.log`.",
    )
    check(project, "path-gone", files, drifted, quiet)


def test_a_name_that_only_a_docstring_or_a_test_has_is_gone(project):
    files = {
        "doc.py": (f"def old_helper(): ...\ndef tidy_rows(): ...\n{KEPT}", f'"""Was old_helper."""\n{KEPT}'),
        "tests/test_doc.py": "from doc import tidy_rows\n",
    }
    drifted = {"Call old_helper first.": "only comments", "Call `tidy_rows()` first.": "only tests"}
    check(project, "symbol-gone", files, drifted, ["We removed old_helper."])


def test_sections(project):
    files = {"README.md": ("## Local setup\n## Testing\n", "## Getting started\n### 3. Testing\n")}
    drifted = {
        "See [setup](../../README.md#local-setup).": "`local-setup`",
        'See the "Local setup" section of `README.md`.': "`Local setup`",
    }
    check(project, "section-gone", files, drifted, ["See the Testing section in `README.md`."])


def source(name, *, later=False):
    limit, more, client = (300, "    VIEWER = 3\n", "client, ") if later else (45, "", "")
    roles = ROLES.replace("User", name.title())
    return f"{name.upper()}_LIMIT = {limit}\n{roles}{more}def fetch_{name}({client}url): ...\n"


def said_of(name):
    return f"`{name.upper()}_LIMIT` is 45.", f"`{name.title()}Role` enum: ADMIN, MEMBER", f"Call `fetch_{name}(url)`."


def test_source_that_cannot_be_read_proves_nothing(project):
    spoiled = {
        "generated.py": "# Code generated by tool. DO NOT EDIT.\n{}",
        "minified.py": "{}" + "x=1;" * 20_000,
        "huge.py": "{}" + "x = 1\n" * 600_000,
        "binary.py": "\0\0{}",
        "other.nim": "{}",
    }
    names = {path: path.partition(".")[0] for path in spoiled}
    files = {path: (source(name), spoiled[path].format(source(name, later=True))) for path, name in names.items()}
    lines = [line for name in names.values() for line in said_of(name)]
    report = check(project, "", files, {}, lines)
    assert {entry(report, f"p{number}.md").verdict for number in range(len(lines))} == {"UNVERIFIABLE"}


def test_source_that_does_not_parse_proves_nothing(project):
    conflict = "<" * 7 + " HEAD\n{}" + "=" * 7 + "\n{}" + ">" * 7 + " topic\n"
    files = {
        "limit.py": changed("HALF_LIMIT = 45\n", "45", "(300 +"),
        "roles.ts": changed("enum HalfRole { ADMIN, MEMBER }\n", "}", ", , VIEWER ("),
        "fetch.py": changed("def fetch_half(url): ...\n", "url): ...", "client, url"),
        "merged.py": (source("merged"), conflict.format(source("merged", later=True), source("merged"))),
    }
    check(project, "", files, {}, [*said_of("half"), "`MERGED_LIMIT` is 45.", "Call `fetch_merged(url)`."])


def test_line_ends_and_encodings_change_nothing(project):
    def windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    files = {
        "same.py": (source("same"), windows(source("same"))),
        "latin.py": (source("latin"), b"# \xe9\n" + source("latin").encode()),
        "wide.py": (source("wide"), source("wide").encode("utf-16")),
        "other.py": (windows(source("other")), windows(source("other", later=True))),
    }
    lines = [line for name in ("other", "same", "latin", "wide") for line in said_of(name)]
    errors = [each for each in scanned(project, files, lines).findings if each.severity == "error"]
    assert sorted((each.path.stem, each.rule) for each in errors) == [
        ("p0", "value-changed"),
        ("p1", "members-changed"),
        ("p2", "signature-changed"),
    ]


def test_a_secret_in_the_source_stays_masked(project):
    token, password = "ghp_" + "a1B2c3D4" * 4 + "e5F6", "Zq8vLm2Rx7Tp4Wk9"
    files = {
        "keys.py": changed('DEPLOY_TOKEN = "unset"\n', "unset", token),
        "db.py": changed('DB_PASSWORD = "changeme"\n', "changeme", password),
        "net.py": changed("def open_link(host): ...\n", "host", f'host, user, key="{token}"'),
        "call.py": changed("open_vault(region_name, max_tries=3)\n", "region_name", f'"{token}"'),
    }
    lines = (
        '`DEPLOY_TOKEN` is "unset".',
        '`DB_PASSWORD` defaults to "changeme".',
        "Call `open_link(host)`.",
        "`call.py` calls `open_vault(region_name, max_tries=3)`.",
    )
    report = scanned(project, files, lines)
    errors = {each.rule for each in report.findings if each.severity == "error"}
    assert errors >= {"value-changed", "signature-changed", "quote-gone"}
    kept = [repr(report).encode(), *(file.read_bytes() for file in places.cache_dir().rglob("*") if file.is_file())]
    assert len(kept) > 1 and not any(secret.encode() in each for secret in (token, password) for each in kept)


def test_what_only_resembles_a_claim_raises_no_alarm(project):
    files = {
        "net.py": "POLL_SECONDS = 30\nMAX_ROWS = 100\n",
        "wait.py": changed("BASE = 10\nLONG_WAIT = 20\n", "= 20", "= BASE * 2"),
        "age.py": changed("SESSION_AGE = 86400\n", "86400", "timedelta(days=1)"),
        "slow.py": changed("UPLOAD_TIMEOUT = 45\n", "45", "300"),
        "trade.py": changed('save_trade(row, currency="USD")\n', '"USD"', "own"),
        "roles.py": (ROLES, ROLES + "    VIEWER = 3\n"),
        "broken.py": changed("PAGE_SIZE = 20\n", "20\n", "50\n\n\ndef late(:\n"),
        "pay.py": "def charge_card(amount): ...\n",
        "cron.py": KEPT,
        "export.py": (
            None,
            "def export_csv(rows):\n    return rows\n\n\ndef sync_users():\n    raise NotImplementedError\n",
        ),
        **{f"src/jobs/{name}.py": KEPT for name in "abc"},
        "src/jobs/d.py": (None, KEPT),
    }
    quiet = (
        "`POLL_SECONDS = 0` disables polling.",
        "In staging, `POLL_SECONDS` is 5.",
        "Tried `MAX_ROWS = 500`; too slow.",
        "To poll faster, edit `net.py`:\n\n```python\nPOLL_SECONDS = 5\n```",
        "`LONG_WAIT` is 20.",
        "`SESSION_AGE` is 86400.",
        "`UPLOAD_TIMEOUT` used to be 45.",
        'Never write `currency="USD"` in `trade.py`.',
        'In `trade.py`, replace the call with:\n\n```python\nsave_trade(row, currency="USD")\n```',
        "`UserRole`: ADMIN, MEMBER, etc.",
        "`UserRole` values that may write: `ADMIN`, `MEMBER`",
        "`UserRole` has two consumers.",
        "`PAGE_SIZE` is 20.",
        "The schedule for `charge_card` is in `cron.py`.",
        "`sync_users()` is not implemented yet.",
        "- [ ] Add `export_csv()` to the admin menu",
        "Jobs in `src/jobs/` have 3 retries.",
    )
    check(project, "value-changed", files, {"`UPLOAD_TIMEOUT` is 45.": "300"}, quiet)
