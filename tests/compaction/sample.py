from memory_hygiene.changes import writer
from memory_hygiene.compaction import accept
from memory_hygiene.compaction.propose import propose
from memory_hygiene.compaction.source import lock_paths
from memory_hygiene.layouts.claim_pages_text import ClaimPage, index_line, render
from tests.helpers import days_ago, tree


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

    def compact(self, **flags):
        self.project.commit()
        self.result = propose(self.path, self.project.settings(**flags))
        return {row.page.removeprefix("memory/").removesuffix(".md"): row for row in self.result.rows}

    def accept(self):
        with writer.locked(self.project.settings().state_dir, lock_paths(self.path)) as held:
            return accept.swap_in(held, accept.prepare(self.path), None)

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def proposed(self, slug):
        return ClaimPage(self.read(f"memory.proposed/{slug}.md"))

    def said(self, topic):
        return "\n".join(f"{each.page}: {each.message} [{each.source}]" for each in self.result.about(topic))

    def files(self):
        return {name: data for name, data in tree(self.path).items() if ".proposed" not in name}
