"""Packages, papers, records and models."""

import html
from urllib.parse import quote

import pytest

from tests.web.results import alarms, only, reason, repaired, verdict

CHANGED, DEAD = [("status-changed", "error")], [("link-dead", "error")]
DOUBTED = [("status-changed", "warning")]
DOI = "10.1038/nature14539"


def outcome(report):
    return alarms(report) or verdict(report)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`pip install My_Lib==1.0.0`", "VERIFIED"),
        ("`my-lib==1.2.0`", CHANGED),
        ("The latest `my-lib` on PyPI is 1.1.0.", "VERIFIED"),
        ("The latest `my-lib` on PyPI is 1.0.0.", CHANGED),
        ("https://pypi.org/project/nothing/", DEAD),
        ("https://pypi.org/project/my-lib/0.1/", DEAD),
        ("`pip install in-house`", "UNVERIFIABLE"),
        ("`pip install evil`", CHANGED),
        ("`pip install retired`", DOUBTED),
    ],
)
def test_pypi(web, check, text, expected):
    web.pypi.project("my-lib", "1.0.0", "1.1.0", "1.2.0", yanked=["1.2.0"])
    web.pypi.project("evil", "1.0", status="quarantined")
    web.pypi.project("retired", "1.0", status="archived")
    assert outcome(check(text)) == expected


def test_a_new_version_is_the_repair(web, check):
    web.pypi.project("httpx", "0.27.0", "0.28.1")
    report = check("The latest version of `httpx` on PyPI is 0.27.0.")
    assert repaired(report) == "The latest version of `httpx` on PyPI is 0.28.1."
    assert "https://pypi.org/project/httpx/" in only(report).evidence


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`npm i @acme/ui@2.0.0`", "VERIFIED"),
        ("`npm i @acme/ui@1.0.0`", DOUBTED),
        ("`npm i @acme/ui@1.5.0`", CHANGED),
        ("`npm i @acme/ui@9.0.0`", "UNVERIFIABLE"),
        ("`@acme/ui` on npm: the latest is 1.0.0.", CHANGED),
        ("`npm install left-pad`", DEAD),
        ("https://www.npmjs.com/package/nothing", DEAD),
        ("https://www.npmjs.com/package/@acme/private", "UNVERIFIABLE"),
    ],
)
def test_npm(web, check, text, expected):
    web.npm.package("@acme/ui", "1.0.0", "2.0.0", deprecated=["1.0.0"], unpublished=["1.5.0"])
    web.npm.package("left-pad")
    assert outcome(check(text)) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ({}, "VERIFIED"),
        ({"updated-by": [{"type": "correction", "DOI": "10.1038/c"}]}, "VERIFIED"),
        ({"update-to": [{"type": "retraction", "DOI": "10.1038/other"}]}, "VERIFIED"),
        ({"updated-by": [{"type": "retraction", "DOI": "10.1038/r"}] * 2}, CHANGED),
        (None, "VERIFIED"),
    ],
)
def test_a_registered_doi(web, check, work, expected):
    web.doi.register(DOI)
    if work is not None:
        web.crossref.on(f"/works/{DOI}", {"message": work})
    assert outcome(check(f"See doi:{DOI}.")) == expected


def test_a_doi_of_datacite(web, check):
    web.doi.register(DOI)
    web.datacite.on(f"/dois/{DOI}", {"data": {"attributes": {"state": "findable"}}})
    assert "DataCite gives it as findable" in reason(check(DOI))


def test_only_the_resolvers_own_word_makes_a_doi_dead(web, check):
    assert outcome(check(DOI)) == DEAD
    web.doi.on(f"/api/handles/{DOI}", "<html>No such page</html>", 404)
    assert outcome(check()) == "UNVERIFIABLE"


def test_without_crossref_a_paper_is_not_confirmed(web, check):
    web.doi.register(DOI)
    web.crossref.down()
    report = check(DOI)
    assert outcome(report) == "UNVERIFIABLE"
    assert any("Crossref is down" in line for line in report.skipped)


def test_arxiv_is_asked_once_and_matched_by_id(web, check):
    web.arxiv.papers = {f"2401.{number:05}": "12 pages" for number in range(1, 16)}
    report = check("\n".join(f"- arXiv:2401.{number:05}" for number in range(16)))
    assert (alarms(report), only(report).subject, web.arxiv.count()) == (DEAD, "2401.00000", 1)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [("This paper has been withdrawn by the author", CHANGED), ("Supersedes the withdrawn 2301.00001", "VERIFIED")],
)
def test_a_withdrawn_preprint(web, check, comment, expected):
    web.arxiv.papers["2401.00001"] = comment
    assert outcome(check("https://arxiv.org/abs/2401.00001v1")) == expected


@pytest.mark.parametrize("body", ["<html><p>Sign in to the network</p></html>", "not even markup", "[]", "null"])
def test_an_answer_of_another_shape_proves_nothing(web, check, body):
    for server in (web.arxiv, web.doi, web.github, web.huggingface, web.npm, web.pypi, web.zenodo):
        server.missing = lambda _: (200, body, {})
    texts = ("arXiv:2401.00001", DOI, "a/b#1 is open", "https://hf.co/a/b", "`npm i a`", "`uv add a`", "Zenodo 12345")
    report = check("\n\n".join(texts))
    assert outcome(report) == "UNVERIFIABLE"
    assert reason(report).endswith("has an unknown shape (and 6 more)")


def test_zenodo(web, check):
    web.zenodo.on("/api/records/10001", {"metadata": {"relations": {"version": [{"is_last": False}]}}})
    web.zenodo.on("/api/records/10001/versions/latest", {"id": 10002})
    web.zenodo.on("/api/records/10003", {"tombstone": {"note": "a duplicate"}}, 410)
    assert outcome(check("https://zenodo.org/records/10001")) == "VERIFIED"
    assert repaired(check("The latest is Zenodo record 10001.")) == "The latest is Zenodo record 10002."
    report = check("https://zenodo.org/record/10003")
    assert alarms(report) == DEAD
    assert "a duplicate" in only(report).evidence


def test_hugging_face(web, check):
    hub = web.huggingface
    hub.on("/api/models/acme/bert", {"id": "acme/bert", "gated": "auto"})
    hub.redirect("/api/models/old/bert", "/api/models/acme/bert", 307)
    hub.on("/api/models/acme/bert/revision/v1", {}, 404, {"X-Error-Code": "RevisionNotFound"})
    assert outcome(check("https://huggingface.co/acme/bert")) == "VERIFIED"
    assert repaired(check("Use `old/bert` from Hugging Face.")) == "Use `acme/bert` from Hugging Face."
    assert outcome(check("https://huggingface.co/acme/bert/tree/v1")) == DEAD
    report = check("https://huggingface.co/acme/private")
    assert outcome(report) == "UNVERIFIABLE"
    assert "may be private" in reason(report)


@pytest.mark.parametrize(
    "doi",
    [
        "10.1002/(SICI)1097-4571(199806)49:8<693::AID-ASI4>3.0.CO;2-0",
        "10.1002/(SICI)1099-050X(199823/24)37:3/4<197::AID-HRM2>3.0.CO;2-#",
        "10.1175/1520-0469(1963)020<0130:DNF>2.0.CO;2",
        "10.1890/0012-9658(2002)083[1421:SDEOLB]2.0.CO;2",
        "10.1007/978-3-319-24574-4_28",
        "10.1111/j.1365-2486.2005.01001.x",
    ],
)
def test_a_doi_is_read_whole_however_it_is_written(web, check, doi):
    escaped = "".join(f"\\{each}" if each in "<>[]_" else each for each in doi)
    spellings = (doi, escaped, html.escape(doi), quote(doi), quote(doi, safe=""))
    forms = (
        "See doi:@.",
        "`@`",
        "(@)",
        "<b>@</b>",
        "@<br>",
        "@[^1]",
        "@[cite:1]",
        "See doi.org/@, then",
        "https://doi.org/@",
    )
    forms += ("[A paper](https://doi.org/@).", "<https://dx.doi.org/@>", "[@](https://doi.org/@?via=x#top)")
    report = check("\n\n".join(form.replace("@", each) for form in forms for each in spellings))
    assert {request.path for request in web.doi.requests} == {f"/api/handles/{doi.lower()}"}
    assert len({each.line for each in report.findings if each.rule == "link-dead"}) == len(forms) * len(spellings)


def test_part_of_a_doi_is_not_called_unregistered(web, check):
    parts = ("10.1002/(SICI)1097-4571(199806)49:8\n<693::AID-ASI4>3.0.CO;2-0", "10.1038/s<number>", "10.1038/{id}")
    assert alarms(check("\n\n".join(start + each for each in parts for start in ("", "https://doi.org/")))) == []
    assert web.doi.count() == 0


@pytest.mark.parametrize(("malformed", "requests"), [("2401.1234", 2), ("maths/0309136", 7)])
def test_a_malformed_arxiv_id_spoils_no_other(web, check, malformed, requests):
    web.arxiv.papers = {f"2401.{number:05}": "Withdrawn" for number in range(1, 8)}
    report = check("\n".join(f"- arXiv:{each}" for each in (malformed, *web.arxiv.papers)))
    assert (sorted(alarms(report)), web.arxiv.count()) == (DEAD + CHANGED * 7, requests)
