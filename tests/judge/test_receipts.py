import shutil
from datetime import timedelta

import pytest

from memory_hygiene.agent import notices
from memory_hygiene.pipeline import pending
from memory_hygiene.repo import enclosing
from tests.helpers import TODAY, Project, entry, found
from tests.judge.loop import FALSE, HOLDS, REFUNDS, answer, asked, verdict

WRAPPED = "amount.quantize(\n        CENT,  # cents\n        ROUND_HALF_EVEN,\n    )"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/refunds.py", "import decimal\n" + REFUNDS.replace("/ 50", "/ 40")),
        ("src/refunds.py", REFUNDS.replace("amount.quantize(CENT, ROUND_HALF_EVEN)", WRAPPED.replace("  # cents", ""))),
        ("src/refunds.py", REFUNDS.replace("amount.quantize(CENT, ROUND_HALF_EVEN)", WRAPPED)),
        ("src/refunds.py", REFUNDS.replace("    ", "\t").replace("\n", "\r\n")),
        ("src/orders.py", "import refunds\n\n\ndef cancel(order):\n    log(order)\n    refunds.refund(1)\n"),
        ("tests/test_refunds.py", "def test_it():\n    refund(1)\n"),
        ("src/notes.py", "def later():\n    pass  # refund(1)\n"),
    ],
)
def test_a_receipt_stands_while_its_definition_and_its_callers_do(shop, path, text):
    assert not answer(shop, HOLDS)
    shop.write(path, text)
    shop.commit()
    assert verdict(shop) == "VERIFIED" and not asked(shop)


@pytest.mark.parametrize("said", [HOLDS, FALSE])
@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        ("src/refunds.py", REFUNDS.replace("= 0", "= 1"), "`refund` in src/refunds.py has changed"),
        ("src/refunds.py", REFUNDS.replace("    return amount.q", "        return amount.q"), "has changed"),
        ("src/refunds.py", REFUNDS.replace("amount / 50", "refund(amount)"), "gained a caller, fee"),
        ("src/orders.py", "def cancel(order):\n    pass\n", "lost a caller, cancel"),
        ("src/orders.py", "def tick(order):\n    refund(order.total)\n", "gained a caller, tick"),
    ],
)
def test_an_answer_lapses_with_its_definition_or_its_callers(shop, said, path, text, why):
    assert not answer(shop, said)
    shop.write(path, text)
    (question,) = asked(shop)
    assert verdict(shop) == "UNVERIFIABLE" and why in " ".join(question["why"])
    assert ("\n+" in question["diff"]) == (path == "src/refunds.py")


def test_a_receipt_lapses_after_half_a_year_or_with_its_words(shop):
    assert not answer(shop, HOLDS)
    assert verdict(shop, as_of=TODAY + timedelta(180)) == "VERIFIED"
    assert "too old" in asked(shop, as_of=TODAY + timedelta(190))[0]["why"][0]
    shop.page("refunds.md", "Refunds are\nrounded half to even.", age=40, index=False)
    assert verdict(shop) == "VERIFIED"
    for changed in ("Refunds are rounded half to odd.", "## Fees\nRefunds are rounded half to even."):
        shop.page("refunds.md", changed, age=40, index=False)
        assert verdict(shop) == "UNVERIFIABLE"


def test_a_receipt_survives_moved_files_and_a_new_clone(shop):
    assert not answer(shop, HOLDS)
    (shop.path / "src/refunds.py").rename(shop.path / "src/money.py")
    assert verdict(shop) == "VERIFIED"
    shop.git("mv", shop.memory / "refunds.md", shop.memory / "money.md")
    shop.commit(age=30)
    shop.git("clone", shop.path, other := shop.path.parent / "other")
    shutil.rmtree(shop.path / "src")
    assert entry(shop.scan(other / ".claude/memory"), "money.md").verdict == "VERIFIED"
    assert verdict(shop, "money.md") == "UNVERIFIABLE"


def test_neither_a_twin_of_the_code_nor_another_package_keeps_a_receipt(shop):
    shop.write("old/refunds.py", REFUNDS)
    twin = shop.write("old/.claude/memory/refunds.md", (shop.memory / "refunds.md").read_text(), age=40)
    shop.commit(age=39)
    assert not answer(shop, HOLDS)
    assert entry(shop.scan(twin.parent), "refunds.md").verdict == "UNVERIFIABLE"
    shop.git("rm", "src/refunds.py")
    shop.commit()
    assert verdict(shop) == "UNVERIFIABLE"


@pytest.mark.parametrize(
    ("text", "evidence", "harmless", "fatal"),
    [
        ("We never call `round_up`.", {"absent": [{"text": "round_up"}]}, "# round_up\nround_upper()", "round_up(1)"),
        ("There is no round module.", {"absent": [{"path": "src/round*"}]}, None, "x = 1"),
        (
            "The folder `drafts` is gone.",
            {"absent": [{"path": ".claude/memory/drafts"}, {"path": "*/round.py"}]},
            None,
            "x",
        ),
        ("`src` has a couple of modules.", {"exists": ["src/*.py"]}, None, "x = 1"),
    ],
)
def test_a_search_is_repeated(shop, text, evidence, harmless, fatal):
    shop.page("refunds.md", text, age=40, index=False)
    assert not answer(shop, {"verdict": "holds"} | evidence)
    if harmless:
        shop.write("src/round.py", harmless)
    assert verdict(shop) == "VERIFIED"
    shop.write("src/round.py", fatal)
    assert verdict(shop) != "VERIFIED"


@pytest.mark.parametrize(
    ("path", "text", "quote", "harmless", "fatal"),
    [
        ("Makefile", "test:\n\tpytest\n\tmypy\n\nrun:\n\tserve\n", "pytest", ("serve", "go"), ("mypy", "ruff")),
        ("a.py", "class A(B):\n    def f(s):\n        return 1\n", "class A(B)", ("1", "2"), ("def f", "def g")),
        (
            "a.ts",
            "function f() {\n  const n = 'ab';\n  return n;\n}\n",
            "const n = 'ab'",
            ("'", '"'),
            ("return n", "return 0"),
        ),
        (
            "a.ts",
            "class A {\n  @Guard(Auth)\n  list() { return rows.map(x => x); }\n}\n",
            "return rows",
            ("x =>", "(x) =>"),
            ("@Guard(Auth)", ""),
        ),
        (
            "a.rs",
            '#[serde(case = "camel")]\nstruct Row { id: u8 }\n',
            "struct Row",
            ("u8 }", "u8, }"),
            ("camel", "snake"),
        ),
        (
            "a.py",
            'def f():\n    """Doc."""\n    run(\n        """SELECT 1"""\n    )\n',
            "def f()",
            ("Doc", "More"),
            ("SELECT", "DELETE"),
        ),
        (
            "a.py",
            'def f():\n    return ",".join(a) + b\n',
            "join(a)",
            ('",".join(a) + b', "(\n        ','.join(a)\n        + b\n    )"),
            ('","', '";"'),
        ),
        ("a.py", "RETRY = 5\n", "RETRY = 5", ("5", "5  # enough"), ("5\n", "5\nRETRY = 9\n")),
        ("a.yml", "prod:\n  pool: 5\ndev:\n  pool: 1\n", "pool: 5", ("1", "2"), ("prod", "test")),
        (
            "a.js",
            "start();\napp.use(helmet());\n",
            "app.use(helmet())",
            ("start", "go"),
            ("app.use(helmet());", "/*\napp.use(helmet());\n*/"),
        ),
        ("a.json", '{"a": {"port": 80,\n"host": "x"}}', '"port": 80', ('"x"', '"y"'), ("80", "8080")),
    ],
)
def test_what_encloses_a_quotation(shop, path, text, quote, harmless, fatal):
    shop.write(path, text)
    shop.commit(age=39)
    assert not answer(shop, {"verdict": "holds", "quotes": [{"path": path, "text": quote}]})
    shop.write(path, text.replace(*harmless))
    assert verdict(shop) == "VERIFIED"
    shop.write(path, text.replace(*fatal))
    assert verdict(shop) == "UNVERIFIABLE"


def test_a_quotation_is_of_whole_words_and_numbers():
    assert [*enclosing.find("a\nLIMIT = 5;", "LIMIT=5")] == [(2, 2)]
    assert not [*enclosing.find("self.a = 1\n" * 500, "self ... " * 20 + "nope")]
    assert [*enclosing.find(r'"Hello\nWorld"', "World")]
    assert [*enclosing.find("call(a,\n b, c)", "call(a ... c)")] == [(1, 2)]
    assert not [
        each for text in ("LIMIT = 50", "LIMIT = 5.5", "MY_LIMIT = 5") for each in enclosing.find(text, "LIMIT = 5")
    ]


@pytest.mark.parametrize(("said", "expected"), [(HOLDS, "VERIFIED"), (FALSE, "DRIFTED")])
def test_memory_outside_git_needs_the_evidence_on_the_default_branch_too(shop, said, expected):
    shop.git("rm", "-r", "--cached", ".claude")
    shop.write(".gitignore", ".claude/\n")
    shop.commit(age=39)
    shop.git("checkout", "-qb", "feature")
    shop.write("src/refunds.py", REFUNDS.replace("= 0", "= 1"))
    shop.commit()
    assert not answer(shop, said) and not asked(shop)
    report = shop.scan()
    assert entry(report, "refunds.md").verdict == "UNVERIFIABLE"
    assert not [each for each in report.proposals if each.rule in ("disputed", "stamp")]
    shop.git("branch", "-f", "main")
    assert verdict(shop) == expected


def test_a_damaged_file_of_answers_is_named_and_costs_only_its_page(shop):
    shop.page("other.md", "Refunds live in `src/refunds.py`.", age=40, index=False)
    shop.commit(age=39)
    assert not answer(shop, HOLDS)
    (file,) = shop.settings().state_dir.glob("answers/*.json")
    file.write_text("{")
    report = shop.scan()
    assert f"{file} is damaged" in " ".join(report.skipped)
    assert [each.verdict for each in report.entries] == ["VERIFIED", "UNVERIFIABLE"]


def test_the_hook_warns_of_a_disputed_page(shop):
    assert not answer(shop, FALSE)
    (root,) = (report := shop.scan()).roots
    *_, told = notices.on_read(root, str(found(report, "disputed")[0].path), shop.settings(), "talk")
    assert "no longer true" in told and "not quite" in told


def test_a_quotation_in_two_definitions_of_one_name_stands(shop):
    shop.write(
        "src/a.rs",
        "struct A {\n    seed_count: u8,\n}\nimpl A {\n    fn seed_count(&self) {}\n}\nfn f() { seed_count() }\n",
    )
    shop.commit(age=39)
    assert not answer(shop, {"verdict": "holds", "quotes": [{"path": "src/a.rs", "text": "seed_count"}]})
    assert verdict(shop) == "VERIFIED"


def test_an_objection_stays_with_its_project_and_its_clones(shop):
    assert not answer(shop, FALSE | {"quotes": [], "absent": [{"text": "even"}]})
    other = Project(shop.path.parent / "other")
    other.write(other.memory / "refunds.md", (shop.memory / "refunds.md").read_text())
    other.commit("Another start", age=40)
    assert verdict(other) == "UNVERIFIABLE" and asked(other)[0]["why"] == ["no check settles it"]
    shop.git("clone", shop.path, clone := shop.path.parent / "clone")
    assert found(shop.scan(clone / ".claude/memory"), "disputed")


@pytest.mark.parametrize("said", [HOLDS, FALSE])
def test_a_pending_proposal_lapses_with_its_answer(shop, said):
    assert not answer(shop, said) and pending.load(shop.settings())
    shop.write("src/refunds.py", REFUNDS.replace("= 0", "= 1"))
    assert not pending.load(shop.settings())
