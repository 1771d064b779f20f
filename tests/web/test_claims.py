from pathlib import Path

import pytest

from memory_hygiene.pages.page import parse
from memory_hygiene.web.reading import page as web


def claims(text):
    page = parse(Path("/memory/note.md"), text.encode())
    found = web.find(page)
    assert all(page.text[each.start : each.end] == each.subject for each in found)
    return found


def told(text):
    return [" ".join(filter(None, (each.kind, each.target, each.stated))) for each in claims(text)]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("See https://a.test/x.", "https://a.test/x"),
        ("See [it](https://a.test/x#part), then rest.", "https://a.test/x"),
        ('See [it](https://a.test/x "Title").', "https://a.test/x"),
        ("See <https://a.test/x?q=1>.", "https://a.test/x?q=1"),
        ("(See https://a.test/wiki/Go_(game))", "https://a.test/wiki/Go_(game)"),
        ("[Why the flag was removed](https://a.test/retraction)", "https://a.test/retraction"),
        ("**https://a.test/x**", "https://a.test/x"),
        ("| a | https://a.test/x|", "https://a.test/x"),
        ("Terms: `https://a.test/terms`", "https://a.test/terms"),
        ("文档见 https://a.test/文档。然后", "https://a.test/文档"),
        ("[1]: https://a.test/x\r\n", "https://a.test/x"),
        ("---\nsource: 'https://a.test/x'\n---\n", "https://a.test/x"),
        ("The API docs are at https://a.test/docs/api/users", "https://a.test/docs/api/users"),
    ],
)
def test_addresses(text, address):
    assert told(text) == [f"url {address}"]


@pytest.mark.parametrize(
    "text",
    [
        "See https://a.test/{id}/x or https://a.test/<id> or https://a.test/$ID or https://a.test/u/:id",
        "See https://a.test/... or https://*.a.test or https://a.test/APP_ID/x or http://localhost:PORT/",
        "See https://example.com/x, https://docs.example.org or https://github.com/owner/repo",
        "See https://user:" + "s3cr3tpass@a.test/x and https://a.test/x?token=abc",
        "See https://a.test/newsletter/unsubscribe?id=4",
        "```\ncurl https://a.test/things\n```",
        "Run `curl -s https://a.test/things`.",
        "Requests go to https://api.a.test/v2/users and `https://a.test/api/users`.",
        "The base URL is https://a.test/service, and its namespace `http://a.test/ns1`.",
        "<!-- https://a.test/x -->",
        "We removed https://a.test/x.",
        "The link https://a.test/x is dead.",
        "## 2026-01-05\n\nRead https://a.test/x. PR #41 is open.",
    ],
)
def test_addresses_that_claim_nothing(text):
    assert told(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PR #41 is still open.", ["pull #41 open"]),
        ("PR#41 OPEN (two commits)", ["pull #41 open"]),
        ("Issue #41 (open, Windows 11): it crashes", ["issue #41 open"]),
        ("PR #41 (fix the login) is a draft.", ["pull #41 draft"]),
        ("PR #41 is\nnot merged yet.", ["pull #41 open"]),
        ("Draft PR #41 has the fix.", ["pull #41 draft"]),
        ("The fix is in PR #41, which is still open.", ["pull #41 open"]),
        ("PR #41 is open in acme/app.", ["pull acme/app#41 open"]),
        ("- [Invert is dead](invert.md) PR #41 open", ["pull #41 open"]),
        ("~~PR #41 is open~~", []),
        ("Open PRs: #41, #42", ["pull #41 open", "pull #42 open"]),
        ("PRs #41 and #42 are still open.", ["pull #41 open", "pull #42 open"]),
        ("For #40, PR #41 open; #42 has the rest.", ["pull #41 open"]),
        ("| PR | State |\n|-|-|\n| #41 | Open |\n| #42 | open books fail |", ["issue #41 open"]),
        ("acme/app#41 open since May.", ["issue acme/app#41 open"]),
        ("See acme/app#41. I think #41 is open.", ["issue acme/app#41 open"]),
        ("[#41](https://github.com/acme/app/pull/41) is awaiting review.", ["pull acme/app#41 open"]),
        ("Draft PR [#41](https://github.com/acme/app/pull/41) has it.", ["pull acme/app#41 draft"]),
        ("MERGED #4996; open: the icon is wrong", []),
        ("MERGED #5753, device check pending", []),
        ("PR #41 open.\n\nLater: MERGED #41.", []),
        ('---\ndescription: "PR #41 open"\n---\nMERGED #41.', ["pull #41 open"]),
        ("#4521 open book from Telegram fails, as does #4600 open-with.", []),
        ("Do not hide it when the sidebar is open (#3488).", []),
        ("While PR #41 is open, wait. Keep #420 open.", []),
        ("PR #41 was open then. We opened PR #42.", []),
        ("The sprint closed with issues (#93, #94, #125) still open because of it.", []),
        ("Item #2 is still open. So is foliate#71 (open).", []),
        ("```\nPR #41 is open\n```", []),
    ],
)
def test_a_status_belongs_to_the_number_that_it_touches(text, expected):
    assert told(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Upstream PR #41 is open.",
        "`tao` PR #41 is open.",
        "#3 is still open.",
        "See docker/compose#13190. Also #3435 open since 2016.",
        "It compares rel with `http://a.test/image`.",
    ],
)
def test_a_claim_that_may_be_about_something_else_is_doubted(text):
    assert [bool(each.doubt) for each in claims(text)] == [True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[github.com/acme/app](https://github.com/acme/app)", "repository acme/app"),
        ("https://github.com/acme/app.git", "repository acme/app"),
        ("Use github.com/acme/app.js, which is maintained.", "repository acme/app.js active"),
        ("https://github.com/acme/app/releases/tag/v1.2", "release acme/app@v1.2"),
        ("https://github.com/acme/app/commit/abc1234", "commit acme/app@abc1234"),
        ("https://github.com/acme/app/blob/main/a%20b.py#L3", "file acme/app@main/a b.py"),
        ("https://github.com/orgs/acme", "url https://github.com/orgs/acme"),
        (
            "https://github.com/acme/app/blob/m/../../../../user",
            "url https://github.com/acme/app/blob/m/../../../../user",
        ),
        ("The latest release of https://github.com/acme/app is v1.2.0.", "repository acme/app latest 1.2.0"),
        ("The latest release of acme/app is v1.2.0.", "repository acme/app latest 1.2.0"),
        ("See https://pypi.org/project/foo/. The latest version is 1.0.", "pypi foo latest 1.0"),
        ("The PyPI package requests: latest is 2.31.0", "pypi requests latest 2.31.0"),
        ("We use the Hugging Face model acme/bert.", "model models/acme/bert"),
        ("The latest release is v1.2.", "repository latest 1.2"),
        ("See doi:10.1016/S0140-6736(97)11096-0.", "doi 10.1016/S0140-6736(97)11096-0"),
        ("(https://doi.org/10.1038/nature14539)", "doi 10.1038/nature14539"),
        ("See arXiv:1706.03762v5.", "arxiv 1706.03762"),
        ("https://arxiv.org/pdf/hep-th/9901001v2.pdf", "arxiv hep-th/9901001"),
        ("The latest data is Zenodo record 1234567.", "zenodo 1234567 latest"),
        ("https://pypi.org/project/httpx/0.27.0/", "pypi httpx 0.27.0"),
        ('Run `pip install -U "httpx[http2]==0.27.0"` first.', "pypi httpx 0.27.0"),
        ("We pin `httpx==0.27.0`.", "pypi httpx 0.27.0"),
        ("The latest version of `httpx` on PyPI is 0.27.", "pypi httpx latest 0.27"),
        ("The latest httpx on PyPI is 0.27.0", "pypi httpx latest 0.27.0"),
        ("`left-pad` 1.3.0 is the latest on npm.", "npm left-pad latest 1.3.0"),
        ("```sh\nnpm i -D @acme/ui@2.0.1\n```", "npm @acme/ui 2.0.1"),
        ("https://huggingface.co/datasets/acme/set", "model datasets/acme/set"),
        ("We use `acme/bert` from Hugging Face.", "model models/acme/bert"),
    ],
)
def test_named_things(text, expected):
    assert told(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Run npm install and then wait. Run `pip install -r requirements.txt` or `pip install -e .`",
        "`pip install --index-url http://mirror/simple secret-lib`",
        "It holds when `ratio==1.0`, at 10.1234/xxxx, on 10.0.0.0/8.",
        "Node's latest version is 22.1.",
        "`go get github.com/acme/app`",
        "10.1016/S0140-6736(97)11096-0 was retracted.",
    ],
)
def test_look_alikes(text):
    assert told(text) == []


def test_a_claim_has_its_line_and_the_place_of_its_status():
    (found,) = claims("# Title\n\nFirst. PR #41 is open. Last.\n")
    assert (found.line, found.stated_at) == (3, (26, 30))


@pytest.mark.parametrize("text", ["PR #41 is OPEN, NOT merged.", "PRs #41 and #42 are open.", "Open PRs: #41"])
def test_no_word_is_offered_for_repair_where_one_word_would_not_mend_it(text):
    assert {each.stated_at for each in claims(text)} == {None}


def test_words_inside_an_address_are_no_cue():
    assert told("See https://a.test/removed and https://a.test/b") == [
        "url https://a.test/removed",
        "url https://a.test/b",
    ]
