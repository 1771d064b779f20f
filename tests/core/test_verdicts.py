import pytest

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.crosspage import linkage
from memory_hygiene.facts import run as facts
from memory_hygiene.layouts.base import Layout
from memory_hygiene.pages import front
from memory_hygiene.statements import calendar_words
from memory_hygiene.web.reading import page
from tests.helpers import entry, found

TRUE, FALSE = "It starts in `src/main.py`.", "Prices are set in `src/prices.py`."
IGNORE = "<!-- memory-hygiene: ignore path-gone -->"


def verdicts(report):
    return {each.path.stem: each.verdict for each in report.entries}


def test_the_four_verdicts(code):
    code.page("true.md", TRUE, age=40)
    code.page("mixed.md", f"{TRUE} {FALSE}", age=40)
    code.page("prose.md", "Tea comes first.", age=40)
    code.page("open.md", "The move to `src/main.py` is in progress.", age=40)
    code.page("web.md", "See `src/main.py` and https://docs.python.org/3/.", age=40)
    code.page("fresh.md", "See `src/main.py`.", age=1)
    code.page("recent.md", FALSE, age=10)
    report = code.scan()
    assert verdicts(report) == {
        "true": "VERIFIED",
        "fresh": "NOT-CHECKED",
        **dict.fromkeys(("mixed", "recent"), "DRIFTED"),
        **dict.fromkeys(("prose", "open", "web"), "UNVERIFIABLE"),
    }
    assert all(each.reason for each in report.entries if each.verdict != "NOT-CHECKED")
    assert entry(code.scan(all=True), "fresh.md").verdict == "VERIFIED"


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (f"{IGNORE}\n{FALSE}\n\n{FALSE}", []),
        (f"{FALSE}\n\n<!--Memory-Hygiene: IGNORE orphan, path-gone-->", []),
        (f"Costs are in `src/prices.py`. {IGNORE}", []),
        (f"{TRUE} {IGNORE}\n\n{FALSE}", [10]),
        (f"{FALSE} <!-- memory-hygiene: ignore path -->", [8]),
    ],
)
def test_an_ignore_comment_covers_its_page_or_its_line(code, body, lines):
    code.page("a.md", body, age=40)
    assert [each.line for each in found(code.scan(), "path-gone")] == lines


@pytest.mark.parametrize("level", ["off", "note", "warning"])
def test_a_silenced_finding_neither_verifies_nor_archives(code, level):
    code.page("mixed.md", f"{TRUE} {FALSE}", age=40)
    code.page("gone.md", "Tea costs what `src/prices.py` says.", age=40)
    report = code.scan(rules={"path-gone": level})
    assert {each.severity for each in found(report, "path-gone")} == {level} - {"off"}
    assert set(verdicts(report).values()) == {"UNVERIFIABLE"}
    assert "archive" not in {each.action for each in report.proposals}


def poison(monkeypatch, owner, name):
    """Makes a real step fail, in words that must not be shown, on any page that says POISON."""
    real = getattr(owner, name)

    def step(*arguments, **options):
        memory = getattr(arguments[0], "memory", None)
        if "POISON" in repr(memory.texts if memory else (arguments, getattr(arguments[0], "page", ""))):
            raise KeyError("private words")
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, step)


@pytest.mark.parametrize(
    "step",
    [(front, "parse"), (Layout, "stamp_of"), (calendar_words, "read"), (linkage, "check"), (page, "find")],
    ids=str,
)
def test_a_page_that_breaks_a_step_is_named_and_the_rest_are_checked(code, monkeypatch, step):
    for number in range(6):
        code.page(
            f"{number}.md", f"Part {'bcdefg'[number]} starts in `src/main.py`.{' POISON' * (number in (1, 5))}", age=40
        )
    code.page("wrong.md", FALSE, age=40)
    poison(monkeypatch, *step)
    for report in (code.scan(), code.scan()):
        assert [name for name, verdict in verdicts(report).items() if verdict == "VERIFIED"] == ["0", "2", "3", "4"]
        assert verdicts(report)["wrong"] == "DRIFTED"
        assert all("KeyError at " in entry(report, name).reason for name in ("1.md", "5.md"))
        assert step[0] is page or [each.subject for each in found(report, "unreadable", "error")] == ["1.md", "5.md"]
        assert "private words" not in repr(report)


def test_a_check_that_fails_on_many_pages_verifies_none(code, monkeypatch):
    for number in range(12):
        code.page(f"{number}.md", f"Part {number} starts in `src/main.py`. POISON", age=40)
    poison(monkeypatch, calendar_words, "read")
    report = code.scan()
    assert set(verdicts(report).values()) == {"UNVERIFIABLE"}
    assert any("given up" in line for line in report.skipped)


@pytest.mark.parametrize("error", [KeyError("x"), HygieneError("git failed")])
def test_a_failure_that_is_no_pages_fault_stops_the_run(code, monkeypatch, error):
    def broken(_):
        raise error

    code.page("a.md", TRUE, age=40)
    monkeypatch.setattr(facts, "check", broken)
    with pytest.raises(type(error)):
        code.scan()


def test_a_page_that_has_ended_or_may_have_expired_is_not_verified(drifted):
    drifted.page("ended.md", "Status: retired.\n\nRounding lives in `src/prices.py`.", age=40)
    drifted.page("unclear.md", "Discounts are worked out in `src/prices.py`.", age=40, expires="03/04/2026")
    assert [each.path.name for each in drifted.scan().entries if each.verdict == "VERIFIED"] == ["money.md"]
