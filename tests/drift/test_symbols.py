import pytest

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


def test_a_name_left_in_a_comment_verifies_nothing(app):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.write("src/util.py", "# Took over from slugify_title.\n")
    app.commit(age=10)
    report = app.scan()
    assert [each.severity for each in found(report, "symbol-gone")] == ["warning"]
    assert entry(report, "util.md").verdict == "UNVERIFIABLE"


def test_an_uncommitted_removal_is_a_warning(app):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.write("src/util.py", "\n")
    (finding,) = found(app.scan(), "symbol-gone")
    assert (finding.severity, finding.commit) == ("warning", "") and "uncommitted" in finding.evidence
