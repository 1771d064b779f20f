from tests.judge.conftest import model  # noqa: F401


def test_the_judge_decides_the_classes_that_overlap_cannot(store, model):  # noqa: F811
    store.project.write(".workflow/run-a/learnings.md", "# Run\n\nThe queue worker handles retries safely.\n")
    store.project.write("docs/plans/cache.md", "The cache lifetime becomes one hour.\n")
    store.page("pricing", "Exports are a paid feature")
    store.page("queue", "The queue worker loses retries")
    store.page("cache", "The cache lifetime is one day")
    store.page("story", "The first launch slipped")
    store.page("narrow", "The invoice column is padded", evidence="run-a · run-b · run-c", occurrences=3)
    store.page("invented", "Keep the changelog short")
    model.says("pricing.md", "product-policy", "Exports are a paid feature")
    model.says("queue.md", "contradicted", "loses retries", ".workflow/run-a/learnings.md", "handles retries safely")
    model.says("cache.md", "contradicted", "is one day", "docs/plans/cache.md", "becomes one hour")
    model.says("story.md", "archive-only", "first launch slipped")
    model.says("narrow.md", "narrow", "invoice column")
    model.says("invented.md", "archive-only", "words that the page does not have")

    rows = store.compact(**model.flags(offline=False))
    assert {slug: row[1:3] for slug, row in rows.items()} == {
        "pricing": (("misfiled doctrine",), "rewritten"),
        "queue": (("contradicted",), "stays"),
        "cache": (("contradicted",), "stays"),
        "story": (("archive only",), "archived"),
        "narrow": (("active",), "stays"),
        "invented": (("active",), "stays"),
    }
    assert "(../PRODUCT.md)" in store.proposed("pricing").get("Fix")
    assert "to PRODUCT.md" in store.said("overlap")
    assert ".workflow/run-a/learnings.md:3" in store.said("contradiction")
    assert "family" in store.said("note")
    assert not store.said("unassessed")

    store.accept()
    store.compact(**model.flags(offline=False))
    assert not store.result.changes
