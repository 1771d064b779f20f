from memory_hygiene.stores.claim_pages_text import ClaimPage, index_line, render
from tests.helpers import days_ago


class Claims:
    """A repository with claim pages, and the finished runs that they cite."""

    def __init__(self, project):
        self.project, self.path = project, project.path
        for run in ("run-a", "run-b", "run-c"):
            project.write(f".workflow/{run}/review.md", "Status: done\n")

    def page(self, slug, claim=None, age=10, **given):
        fields = {
            "Applies when": f"touching {slug}",
            "Root cause": f"{slug} drifts",
            "Fix": f"mind {slug}",
            "Evidence": "run-a",
            "Occurrences": "1",
            "Last confirmed": str(days_ago(age)),
            "Status": "active",
            "Enforced by": "judgement",
        } | {label.replace("_", " ").capitalize(): str(value) for label, value in given.items()}
        return self.raw(slug, render(claim or f"About {slug}", fields))

    def raw(self, slug, content):
        page = ClaimPage(content if isinstance(content, str) else "")
        with (self.path / "MEMORY.md").open("a", encoding="utf-8") as index:
            index.write(index_line(f"{slug}.md", page.claim or slug, page.occurrences, page.confirmed) + "\n")
        return self.project.write(f"memory/{slug}.md", content)
