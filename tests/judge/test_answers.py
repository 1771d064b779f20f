import pytest

from memory_hygiene.changes import stamp
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline import pending
from tests.helpers import TODAY, approve, command, entry, found, tree
from tests.judge.loop import FALSE, HOLDS, QUOTES, REFUNDS, answer, asked, call, send, verdict

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def quoting(path, text="ROUND_HALF_EVEN"):
    return {"verdict": "holds", "quotes": [{"path": path, "text": text}]}


def test_each_bad_answer_is_refused_with_its_cause_and_the_others_stand(shop):
    for name in (".env", "CLAUDE.md", "build/out.py", "../outside.py", "docs/memory/old.md"):
        shop.write(name, "ROUND_HALF_EVEN\n")
    shop.write(".gitignore", "build/\n")
    shop.write("src/keys.py", f"TOKEN = '{TOKEN}'\nRETRIES = 50\n")
    shop.write("src/old.py")
    (shop.path / "link.py").symlink_to(shop.path.parent / "outside.py")
    bad = [
        ({"verdict": "holds"}, "needs evidence"),
        ({"verdict": "true"}, "must be one of"),
        ({"verdict": "holds", "quotes": "ROUND"}, "must be a list"),
        ({"verdict": "holds", "quotes": ["ROUND"]}, "must be an object"),
        (HOLDS | {"reason": ["why"]}, "must be text"),
        (quoting("src/refunds.py", "round_to_even(amount)"), "does not say"),
        (quoting("src/refunds.py", "HALF_EVEN"), "does not say"),
        (quoting("src/refunds.py", ""), "3 letters"),
        (quoting("src/keys.py", "RETRIES = 5"), "does not say"),
        (quoting("src/keys.py", TOKEN), "none of a secret"),
        ({"verdict": "holds", "quotes": [*QUOTES, {"path": "src/refunds.py", "text": "invented"}]}, "does not say"),
        (quoting(".claude/memory/refunds.md", "Rule number"), "is memory"),
        (quoting("CLAUDE.md"), "is memory"),
        (quoting("docs/memory/old.md"), "is memory"),
        (quoting(".env"), "credentials"),
        (quoting("build/out.py"), "git ignores"),
        (quoting("notes.py"), "does not track"),
        (quoting("link.py"), "symlink"),
        (quoting(".git/config", "repositoryformatversion"), "git ignores"),
        (quoting("../outside.py"), "outside the project"),
        (quoting(str(shop.path.parent / "outside.py")), "outside the project"),
        (quoting("src/\0.py"), "outside the project"),
        ({"verdict": "false", "absent": [{"text": "quantize"}]}, "src/refunds.py has it"),
        ({"verdict": "false", "absent": [{"text": "Rule", "path": "lib"}]}, "no lib to search"),
        ({"verdict": "holds", "absent": [{"text": "xyzzy"}]}, "that the statement names"),
        ({"verdict": "holds", "exists": ["src/orders.py"]}, "that the statement names"),
        ({"verdict": "false", "exists": [".claude/memory/refunds.md"]}, "that the statement names"),
        ({"verdict": "holds", "absent": [{"text": "u"}]}, "that the statement names"),
        (HOLDS | {"absent": [{"path": f"a/{TOKEN}/rule"}]}, "no secret"),
        (HOLDS | {"absent": [{"path": "src/\ud83d.py"}]}, "not valid Unicode"),
        (FALSE | {"rewrite": "Refunds are **rounded."}, "unpaired"),
        ({"verdict": "holds", "exists": ["src/none.py"]}, "has no src/none.py"),
        ({"verdict": "false", "absent": [{"path": "build/rule.py"}]}, "git ignores"),
        (FALSE | {"rewrite": f"Use {TOKEN}."}, "keeps no secret"),
        (FALSE | {"rewrite": "Refunds live in `src/old.py`."}, "our own checks refute"),
    ]
    rules = "".join(f"- Rule number {number} applies.\n" for number in range(len(bad) + 1))
    shop.page("refunds.md", rules, age=40, index=False)
    shop.commit(age=39)
    shop.git("rm", "src/old.py")
    shop.commit(age=5)
    shop.write("notes.py", "ROUND_HALF_EVEN\n")
    *ids, good = (each["id"] for each in asked(shop))
    answers = [{"id": name} | said for name, (said, _) in zip(ids, bad, strict=True)]
    more = [{"id": good} | HOLDS, {"id": good} | FALSE, {"id": "0123456789a"} | HOLDS, "yes", {"ids": [7]}]
    causes = send(shop, answers + more)
    expected = [*(cause for _, cause in bad), "answered twice", "no such question", "an object", "an object"]
    assert [(wanted, cause) for wanted, cause in zip(expected, causes, strict=True) if wanted not in cause] == []
    assert TOKEN[6:14] not in str(causes)
    assert {each["id"] for each in asked(shop)} == set(ids) and entry(shop.scan(), "refunds.md").statements.proven == 1


@pytest.mark.parametrize(("content", "cause"), [("Sure!", "is not valid JSON"), ("7", "must be a JSON list")])
def test_a_file_that_holds_no_answers(shop, content, cause, capsys):
    assert call("answer", shop.write("../a.json", content), shop.memory)[0] == 2
    assert cause in capsys.readouterr().err


def test_answers_come_from_standard_input(shop):
    said = f'\ufeff[{{"ids": ["{asked(shop)[0]["id"]}"], "verdict": "no-claim"}}]'
    done = command("answer", "-", input=said, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "Kept 1 answer, refused 0.\n")
    assert not asked(shop) and verdict(shop) == "UNVERIFIABLE"  # it proves nothing


def test_an_answer_to_an_outdated_question_is_refused(shop):
    (question,) = asked(shop)
    said = [{"id": question["id"]} | HOLDS]
    assert not send(shop, said) and "answered already" in send(shop, said)[0]
    shop.write("src/refunds.py", REFUNDS.replace("    if amount", "    return round_up(amount)\n    if amount"))
    assert "outdated" in send(shop, said)[0] and verdict(shop) == "UNVERIFIABLE"


def test_an_answer_can_be_corrected_or_taken_back(shop):
    name = {"id": asked(shop)[0]["id"]}
    assert not send(shop, [name | HOLDS]) and not send(shop, [name | FALSE]) and verdict(shop) == "DRIFTED"
    assert not send(shop, [name | {"verdict": "unknown"}]) and verdict(shop) == "UNVERIFIABLE"
    assert not send(shop, [name | HOLDS]) and verdict(shop) == "VERIFIED"
    assert [each.rule for plan in pending.load(shop.settings()) for each in plan.proposals] == ["stamp"]


@pytest.mark.parametrize(
    ("before", "said", "line", "after"),
    [
        (
            "- Refunds are\r\n  rounded up, always.\r\n- Next.",
            {"rewrite": "Refunds are rounded to even, always."},
            9,
            "- Refunds are\r\n  rounded to even, always.\r\n- Next.",
        ),
        ("> Refunds are\n> rounded up.", {"rewrite": "Refunds are rounded down."}, 9, "> Refunds are\n> rounded down."),
        ("```\nRefunds = up\n```", {"rewrite": "Refunds = a\nb = 2"}, 9, "```\nRefunds = a\nb = 2\n```"),
        ("- Refunds go up.\n- Next.", {"remove": True}, 8, "\n\n- Next."),
        ("Refunds go up. Next.", {"remove": True, "wrong": "up"}, 8, "\n\nNext."),
        ("| A | B |\n|--|--|\n| Refunds | up |", {"rewrite": "| Refunds | even |"}, 10, "|--|\n| Refunds | even |\n"),
        ("```\nsrc\n    └── Refunds  # up\n```", {"rewrite": "└── Refunds  # even"}, 10, "\n    └── Refunds  # even\n"),
    ],
)
def test_an_objection_points_at_the_false_words_and_its_rewrite_changes_only_those(shop, before, said, line, after):
    page = shop.page("refunds.md", before, age=40, index=False)
    (question,) = (each for each in asked(shop) if "Refunds" in each["text"])
    unchanged = tree(shop.memory)
    assert not send(shop, [{"id": question["id"], "verdict": "false", "quotes": QUOTES} | said])
    report = shop.scan()
    (finding,) = found(report, "disputed", "warning")
    assert finding.line == line and 'src/refunds.py:7 says "amount.quantize' in finding.evidence
    (plan,) = pending.load(shop.settings())
    assert [each.id for each in plan.proposals] == [finding.proposal] and tree(shop.memory) == unchanged
    assert not approve(shop, report, plan.proposals).refused
    assert after in page.read_bytes().decode() and not found(shop.scan(), "disputed")


def test_a_rewritten_description_stays_valid_yaml(shop):
    page = shop.write(shop.memory / "refunds.md", "---\ndescription: Refunds are rounded up\n---\n", age=40)
    assert not answer(shop, FALSE | {"rewrite": "Refunds: half to even"})
    approve(shop, report := shop.scan(), [each for each in report.proposals if each.rule == "disputed"])
    assert page.read_text() == '---\ndescription: "Refunds: half to even"\n---\n'


def test_what_a_person_said_is_only_flagged(shop):
    shop.page("refunds.md", "Refunds are rounded up.", type="feedback", age=400, index=False)
    assert not answer(shop, FALSE)
    report = shop.scan()
    assert found(report, "disputed") and not [each for each in report.proposals if each.rule == "disputed"]


def test_one_yes_stamps_the_pages_that_a_model_helped_to_verify(shop):
    shop.page("cents.md", "Refunds come in whole cents.", age=40, index=False)
    assert not answer(shop, HOLDS)
    report = shop.scan()
    assert {(each.verdict, each.reason) for each in report.entries} == {
        ("VERIFIED", "with a model's answers to 1 statement")
    }
    with opened(report.roots, shop.settings()) as (memory,):
        assert stamp.due(memory, report.entries) == stamp.Due(shop.memory, (), {})
    (proposal,) = (each for each in report.proposals if each.rule == "stamp")
    assert proposal.diff.count(f"+  verified_at: {TODAY}") == 2
    assert not approve(shop, report, [proposal]).refused
    assert {each.freshness for each in shop.scan().entries} == {"FRESH"}


def test_a_mechanical_refutation_outranks_an_answer(shop):
    shop.page("refunds.md", "Refunds are rounded, as `src/orders.py` wants.", age=40, index=False)
    shop.commit(age=39)
    assert not answer(shop, HOLDS) and verdict(shop) == "VERIFIED"
    shop.git("mv", "src/orders.py", "src/sales.py")
    shop.commit()
    assert verdict(shop) == "DRIFTED"


def test_an_answer_settles_a_name_that_the_checks_could_not_find_but_no_link(shop):
    shop.page("refunds.md", "Refunds round as `lib/decimal.py` does.", age=40, index=False)
    shop.page("link.md", "Refunds round as https://docs.shop.test.org/round says.", age=40, index=False)
    assert not answer(shop, HOLDS)
    assert (verdict(shop), verdict(shop, "link.md")) == ("VERIFIED", "UNVERIFIABLE")


@pytest.mark.parametrize(
    ("text", "said", "cause"),
    [
        ("**Refunds go up. Always.**", {"remove": True}, "unpaired"),
        ("- Refunds go up:\n  - always", {"remove": True}, "stand under"),
        ("| Refunds are up | B |\n|--|--|\n| a | b |", {"remove": True}, "stand under"),
        ("| A | B |\n|--|--|\n| Refunds | up |", {"rewrite": "Refunds go down."}, "number of cells"),
    ],
)
def test_a_rewrite_that_would_break_the_markup_is_refused(shop, text, said, cause):
    shop.page("refunds.md", text, age=40, index=False)
    (question,) = (each for each in asked(shop) if "Refunds" in each["text"])
    assert cause in send(shop, [{"id": question["id"], "verdict": "false", "quotes": QUOTES} | said])[0]


def test_a_rewritten_line_of_the_index_keeps_its_link(shop):
    shop.write(shop.memory / "MEMORY.md", "- [Refunds](refunds.md) — they go up\n")
    (name,) = ({"id": each["id"]} for each in asked(shop) if "go up" in each["text"])
    assert "drop a link" in send(shop, [name | FALSE])[0]
    assert not send(shop, [name | FALSE | {"rewrite": "- [Refunds](refunds.md) — half to even"}])
    (proposal,) = (each for each in shop.scan().proposals if each.rule == "disputed")
    assert "+- [Refunds](refunds.md) — half to even" in proposal.diff


def test_a_package_may_quote_what_serves_it_but_not_a_sibling(project):
    files = ("app/package.json", "Makefile", ".github/workflows/ci.yml", "web/package.json")
    for name in files:
        project.write(name, '{"name": "build"}')
    project.memory = project.path / "app/.claude/memory"
    project.page("build.md", "".join(f"- Step {number} builds it.\n" for number in range(4)), age=40, index=False)
    project.commit(age=40)
    answers = [
        {"id": each["id"]} | quoting(f"../{name}", "build") for each, name in zip(asked(project), files, strict=True)
    ]
    assert send(project, answers) == ["../web/package.json lies outside the project"]
    assert send(project, [answers[-1] | quoting("web/package.json", "build")]) != []
    assert send(project, [answers[-1] | quoting("app/package.json", "build")]) == []
