"""`secret`: a credential, payment or identity number that a page stores."""

from collections.abc import Iterator

from memory_hygiene.core.model import Finding, Repair, Results
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import excerpt
from memory_hygiene.text.secrets import REDACTED, Secret


def check(memory: Memory) -> Results:
    return Results(tuple(finding for page in memory.texts for finding in of_page(page)))


def of_page(page: Page) -> Iterator[Finding]:
    """Mentions of one secret are redacted together: a bare one left behind could no longer be recognised."""
    mentions: dict[tuple[str, str], list[Secret]] = {}
    for secret in page.secrets:
        mentions.setdefault((secret.kind, page.text[secret.start : secret.end]), []).append(secret)
    for (kind, masked), spans in mentions.items():
        lines = list(dict.fromkeys(page.line_of(span.start) for span in spans))
        again = f" (again on line {', '.join(map(str, lines[1:6]))})" if lines[1:] else ""
        step = "Tell its owner" if kind.endswith("number") else "Rotate it"
        warning = f"{step}: git history and snapshots keep what was written"
        edits = tuple(page.splice(span.start, span.end, REDACTED) for span in spans)
        yield Finding(
            "secret",
            "error",
            page.path,
            lines[0],
            masked.partition("\n")[0][:24],
            f"{'an' if kind[0] in 'aeiouAEIO' else 'a'} {kind} is stored in this page",
            excerpt(page, spans[0].start) + again,
            f"Redact it. {step}, too: git history and snapshots keep what was written.",
            repair=Repair("update", edits, f"redact the {kind}, here and in the archive. {warning}"),
        )
