import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.compaction.sample import Claims
from tests.helpers import Project, tree

SLUGS = ["a", "b", "c", "d", "e"]
CLAIMS = [
    "Pin the base image digest",
    "Retry flaky DNS lookups once",
    "Uploads are temporarily off",
    "清理构建缓存",
    "",
]
FIXES = [
    "pin the base image digest in every container file",
    "retry with `dig +tries=2`, see [b](b.md) and [[c]]",
    "wait. Exit check: `test -f AGENTS.md`",
    "wait. Exit check: `test -f later`",
    "See AGENTS.md",
    "run\n```\nStatus: retired\n```",
    "open\n```",
    "",
]
PAGE = st.fixed_dictionaries(
    {
        "claim": st.sampled_from(CLAIMS),
        "fix": st.sampled_from(FIXES),
        "entries": st.lists(
            st.sampled_from(["run-a", "run-b", "{}-x", "{}-y (late, twice)", "told by {}, once"]), max_size=3
        ),
        "separator": st.sampled_from([" · ", ", ", "\n- "]),
        "footer": st.lists(
            st.sampled_from(
                ["Occurrences: 1", "Occurrences: 3", "Last confirmed: 2026-06-01", "Last confirmed: 1/2/26"]
            ),
            unique_by=lambda field: field[0],
        ),
        "status": st.sampled_from(["", "active", "active", "retired", "odd", "superseded by a", "superseded by b"]),
        "form": st.sampled_from(["page", "page", "crlf", "topic", "binary"]),
        "tail": st.text("ab #·-`<!>\n:(", max_size=8),
    }
)


def written(store, slug, page):
    """Returns what must survive: the page's own mark, and its evidence."""
    entries = [entry.format(f"own-{slug}") for entry in page["entries"]]
    footer = " · ".join([*page["footer"], f"Status: {page['status']}"])
    text = f"Applies when: mark-{slug}\nFix: {page['fix']}\nEvidence: {page['separator'].join(entries)}\n{footer}\n"
    if page["form"] == "topic":
        with (store.path / "MEMORY.md").open("a", encoding="utf-8") as index:
            index.write(f"\n### {page['claim']}\n{text}\n")
    else:
        data = f"# {page['claim']}\n{text}{page['tail']}".encode()
        forms = {"page": data, "crlf": data.replace(b"\n", b"\r\n"), "binary": b"\0" + data}
        store.raw(slug, forms[page["form"]])
    return [f"mark-{slug}", *entries]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # shrinking takes minutes with a repository for each try
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(pages=st.lists(PAGE, min_size=1, max_size=len(SLUGS)))
@pytest.mark.slow
def test_nothing_is_lost_and_an_accepted_result_is_final(tmp_path_factory, pages):
    store = Claims(Project(tmp_path_factory.mktemp("store").resolve()))
    store.project.write("AGENTS.md", "- Retry flaky DNS lookups once.\n")
    store.project.write("DESIGN.md", "Pin the base image digest in every container file.\n")
    wanted = [text for slug, page in zip(SLUGS, pages, strict=False) for text in written(store, slug, page)]

    store.compact()
    files = tree(store.path)
    kept = b"\n".join(data for name, data in files.items() if name.startswith(("memory.proposed/", "MEMORY_ARCHIVE.p")))
    assert [text for text in wanted if text.encode() not in kept] == []

    store.accept()
    accepted = store.files()
    store.compact()
    assert not store.result.changes, [row for row in store.result.rows if row.fate != "stays"]
    assert not store.accept().commit
    assert store.files() == accepted
