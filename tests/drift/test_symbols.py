import pytest

from memory_hygiene.repo import history
from tests.helpers import entry, found

DEFINITIONS = [
    ("a.py", "async def fetch_user(id):", "fetch_user()"),
    ("a.py", "MAX_RETRIES: int = 3", "MAX_RETRIES"),
    ("a.py", 'key = os.environ["API_HOST"]', "API_HOST"),
    ("a.py", 'parser.add_argument("-n", "--dry-run")', "--dry-run"),
    ("a.ts", "export const useCart = () => {", "useCart(id)"),
    ("a.ts", "  private async loadAll(id: string): Promise<void> {", "Store.loadAll"),
    ("a.tsx", "const [isOpen, setOpen] = useState()", "setOpen"),
    ("a.go", "func (s *Server) HandleLogin(w Writer) {", "HandleLogin"),
    ("a.rs", "pub(crate) struct RetryPolicy {", "net::RetryPolicy"),
    ("A.java", "    public List<User> findActive(int limit) {", "findActive()"),
    ("a.kt", "data class CartItem(val id: Int)", "CartItem"),
    ("a.rs", "    pub keep_audio: bool,", "keep_audio"),
    ("a.ts", "  private async runLeaf(", "runLeaf()"),
    ("a.ts", "const key = Deno.env.get('MAIL_KEY')", "MAIL_KEY"),
    ("a.ts", "    pendingTier: v.optional(v.string()),", "pendingTier"),
    ("a.ts", '    case "store_memory":', "store_memory"),
    ("a.tsx", "<p className={styles.netCostRow}>", "netCostRow"),
    ("a.h", "struct GAME_API FReviewResult", "FReviewResult"),
    ("a.sql", "CREATE TABLE IF NOT EXISTS import_jobs (", "import_jobs"),
    ("schema.prisma", "  lastJoinAt   DateTime?", "lastJoinAt"),
    ("tests/seed.ts", "function seedUsers() {", "seedUsers()"),
    ("a.sh", "run_checks() {  # all of them", "run_checks"),
]


def test_removed_definitions_in_many_languages(project):
    for number, (name, line, _) in enumerate(DEFINITIONS):
        project.write(f"src/{number}/{name}", f"{line}\n")
    project.page("api.md", "\n".join(f"- Use `{subject}`." for *_, subject in DEFINITIONS), age=30)
    project.commit(age=30)
    for number, (name, *_) in enumerate(DEFINITIONS):
        project.write(f"src/{number}/{name}", "\n")
    sha = project.commit("Clear out", age=10)
    findings = found(project.scan(), "symbol-gone", "error")
    assert [each.subject for each in findings] == [subject for *_, subject in DEFINITIONS]
    assert all(each.commit == sha and "Clear out" in each.evidence for each in findings)


def test_a_name_that_was_only_used_is_not_ours(app):
    app.write("src/net.py", "from requests import HTTPAdapter\n\nmount_all(HTTPAdapter())\n")
    app.page("net.md", "Use `HTTPAdapter` and `mount_all()`.", age=30)
    app.commit(age=30)
    app.write("src/net.py", "\n")
    app.commit(age=10)
    assert not found(app.scan(), "symbol-gone")


@pytest.mark.parametrize(
    ("where", "gone"),
    [("src/new.py", False), ("README.md", True), (".claude/memory/data.json", True), ("report.json", True)],
)
def test_only_code_keeps_a_name_alive_even_uncommitted(app, where, gone):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.write("src/util.py", "\n")
    app.commit(age=10)
    app.write(where, "def slugify_title(): ...\n")
    assert bool(found(app.scan(), "symbol-gone", "error")) == gone


@pytest.mark.parametrize(
    ("name", "line", "subject"),
    [
        ("cam.test.ts", "const getUserMedia = vi.fn()", "getUserMedia"),
        ("model.py", "    rope_interval=4,", "rope_interval"),
        ("main.dart", "  const ProviderScope(", "ProviderScope"),
    ],
)
def test_a_mock_or_an_argument_defines_nothing(app, name, line, subject):
    app.write(f"src/{name}", f"{line}\n")
    app.page("net.md", f"Use `{subject}`.", age=30)
    app.commit(age=30)
    app.write(f"src/{name}", "\n")
    app.commit(age=10)
    assert not found(app.scan(), "symbol-gone")


@pytest.mark.parametrize(
    ("name", "file", "gone"),
    [
        ("Cart", "Cart.vue", True),
        ("cart_panel", "cart_panel.py", True),
        ("cartPanel", "cartPanel.js", True),
        ("cartPanel", "cartPanel/index.ts", True),
        ("cartPanel", "cartPanel/icon.png", False),
        ("cartPanel", "vendor/cartPanel/index.ts", False),
        ("Cart", "Cart/index.ts", False),
        ("shop.cart_panel", "shop/cart_panel.py", True),
        ("node_exporter", "node_exporter.sh", False),
        ("structuredClone()", "polyfills/structuredClone.js", False),
        ("Object.groupBy", "groupBy.js", False),
        ("__mocks__", "__mocks__/fs.js", False),
    ],
)
def test_a_component_or_module_is_named_by_its_file_or_folder(app, name, file, gone):
    app.write(f"src/{file}", "\n")
    app.page("cart.md", f"The cart is drawn by `{name}`.", age=30)
    app.commit(age=30)
    assert not found(app.scan(), "symbol-gone")
    app.git("rm", "-q", f"src/{file}")
    sha = app.commit(age=10)
    assert [each.commit for each in found(app.scan(), "symbol-gone", "error")] == [sha] * gone


@pytest.mark.parametrize(
    ("name", "old", "new", "text"),
    [
        ("UserCard", "src/UserCard.tsx", "src/user-card.tsx", ""),
        ("my_core", "my_core/lib.rs", "core/Cargo.toml", '[package]\nname = "my-core"\n'),
        ("acme_utils", "acme_utils/retry.py", "requirements.txt", "acme-utils==1.0\n"),
    ],
)
def test_a_module_is_not_gone_while_it_lives_on_with_hyphens(app, name, old, new, text):
    app.write(old, "\n")
    app.page("use.md", f"The work is done by `{name}`.", age=30)
    app.commit(age=30)
    app.git("rm", "-q", old)
    app.write(new, text)
    app.commit(age=20)
    assert not found(app.scan(), "symbol-gone")
    app.git("rm", "-q", new)
    app.commit(age=10)
    assert found(app.scan(), "symbol-gone", "error")


def test_a_package_that_head_still_has_raises_no_error(app):
    app.write("src/data_sync/new.py", "\n")
    app.write("src/data_sync/old.py", "\n")
    app.page("sync.md", "The `data_sync` package copies the records.", age=30)
    app.commit(age=30)
    app.git("rm", "-q", "src/data_sync/old.py")
    app.commit(age=20)
    app.git("rm", "-q", "src/data_sync/new.py")
    assert not found(app.scan(), "symbol-gone", "error")
    sha = app.commit(age=10)
    assert [each.commit for each in found(app.scan(), "symbol-gone", "error")] == [sha]


def test_a_renamed_page_is_searched_as_far_back_as_the_memory_goes(app, monkeypatch):
    monkeypatch.setattr(history, "ALWAYS", 1)
    app.page("old.md", "Call `slugify_title()` first.", index=False)
    app.commit(age=55)
    app.write("src/util.py", "\n")
    app.commit(age=50)
    app.git("mv", app.memory / "old.md", app.memory / "new.md")
    app.commit(age=5)
    assert found(app.scan(), "symbol-gone", "error")


def test_a_name_left_in_a_comment_is_gone(app):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.write("src/util.py", "# Took over from slugify_title.\n")
    app.commit(age=10)
    report = app.scan()
    (finding,) = found(report, "symbol-gone", "error")
    assert "only comments still name it" in finding.message and entry(report, "util.md").verdict == "DRIFTED"


def test_an_uncommitted_removal_is_a_warning(app):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.write("src/util.py", "\n")
    (finding,) = found(app.scan(), "symbol-gone")
    assert (finding.severity, finding.commit) == ("warning", "") and "uncommitted" in finding.evidence


@pytest.mark.parametrize("padding", ["\0", "#" * 5_000_000], ids=["binary", "large"])
def test_a_file_that_cannot_be_searched_has_lost_nothing(app, padding):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.write("src/util.py", f"{padding}\ndef slugify_title(text): ...\n")
    app.commit(age=10)
    assert not found(app.scan(), "symbol-gone")


def test_an_uncommitted_removal_is_told_in_the_spelling_that_is_current(app):
    app.page("util.md", "Formerly `slugify_title(text)`. Call `slugify_title()` first.", age=30)
    app.write("src/util.py", "\n")
    [finding] = found(app.scan(), "symbol-gone", "warning")
    assert finding.message == "`slugify_title()` is gone from the work tree"


def test_the_proof_is_the_source_and_not_a_test_that_lost_its_stand_in_later(app):
    app.write("src/cart.ts", "export function addItem() {}\n")
    app.write("src/cart.test.ts", "function addItem() {}\nit('adds', run)\n")
    app.page("cart.md", "Call `addItem()` for each line.", age=30)
    app.commit(age=30)
    app.write("src/cart.ts", "export function putItem() {}\n")
    removal = app.commit("Rename", age=20)
    app.write("src/cart.test.ts", "it('adds', run)\n")
    app.commit("Tidy the test", age=10)
    assert [each.commit for each in found(app.scan(), "symbol-gone", "error")] == [removal]
