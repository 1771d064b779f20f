"""One web fact on one page, and the results that answer it."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from memory_hygiene.core import rules
from memory_hygiene.core.model import Fact, Finding, Outcome, Proof, Repair, Results, Splice


@dataclass(frozen=True)
class Question:
    path: Path
    digest: str
    claim: Fact
    stated_as: str = ""  # the words at the fact's `stated_at`
    dated: date | None = None  # when the page was last written or confirmed
    merged_by: tuple[str, str] | None = None  # the commit that proves a merge: its hash, then its date and subject

    @property
    def is_link(self) -> bool:
        return "://" in self.claim.subject

    def holds(self, evidence: str) -> Results:
        claim = self.claim
        if not claim.stated:
            proofs = [Proof("place", claim.start, claim.end)]
        else:
            kind: Literal["release", "status"] = "release" if claim.stated.startswith("latest") else "status"
            proofs = [Proof(kind, *span) for span in ((claim.start, claim.end), claim.stated_at) if span]
        return Results(outcomes=(Outcome(self.path, "holds", evidence, tuple(proofs)),))

    def unchecked(self, reason: str, *, listed: bool = False) -> Results:
        """With `listed`, the report also names it among what was skipped."""
        detail = f"{self.claim.subject} was not checked: {reason}"
        skipped = (f"{self.path}: {detail}",) if listed else ()
        return Results(outcomes=(Outcome(self.path, "unknown", detail),), skipped=skipped)

    def finding(
        self, rule: str, message: str, evidence: str, *, edit: Splice | None = None, doubt: str = ""
    ) -> Results:
        doubt, edit = doubt or self.claim.doubt, None if self.claim.doubt else edit
        finding = Finding(
            rule,
            rules.severity(rule, bool(doubt)),
            self.path,
            self.claim.line,
            self.claim.subject,
            f"{message} ({doubt})" if doubt else message,
            evidence,
            f'change it to "{edit.text}"' if edit else "open the link, then rewrite the line",
            self.merged_by[0] if self.merged_by else "",
            Repair("update", (edit,)) if edit else None,
        )
        return Results((finding,))

    def outdated(self, state: str, evidence: str, doubt: str = "") -> Results:
        """A pull request or issue is now in another state than the page says."""
        words = self.stated_as
        edit = self.restate(state.upper() if words.isupper() else state.title() if words[:1].isupper() else state)
        message = f"{self.claim.subject} is {state}, but the page calls it {self.claim.stated}"
        return self.finding("status-changed", message, evidence, edit=edit, doubt=doubt)

    def rewrite(self, subject: str) -> Splice | None:
        return self._splice(self.claim.start, self.claim.end, subject)

    def restate(self, stated: str) -> Splice | None:
        return self._splice(*self.claim.stated_at, stated) if self.claim.stated_at else None

    def _splice(self, start: int, end: int, text: str) -> Splice | None:
        """The text comes from the web, so it is one word that cannot close a link, a code span or a YAML string."""
        word = 0 < len(text) <= 2000 and text.isprintable() and not any(each in text for each in " `<>\"'\\|[]")
        if not word or text.count("(") != text.count(")"):
            return None
        return Splice(self.path, self.digest, start, end, text)
