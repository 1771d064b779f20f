"""Hugging Face: models, data sets and spaces."""

from memory_hygiene.core import limits
from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker, renamed
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered


class HuggingFace(Checker):
    services = ("huggingface",)

    async def check(self, question: Question) -> Results:
        place, _, revision = question.claim.target.partition(" ")
        name = place.partition("/")[2]
        path = f"/api/{place}/revision/{revision}" if revision else f"/api/{place}"
        answer = await self.api.get(path, lambda body: str(body["id"]), limit=limits.LISTING_BYTES)
        if answer.reply:
            code, message = (answer.reply.headers.get(f"x-error-{part}", "") for part in ("code", "message"))
            if answer.status == 404 and code == "RevisionNotFound":
                return await self.dead(question, "is gone", f"{answer.url} answered 404, {code}")
            if answer.status == 403 and "disabled" in f"{message} {answer.error.get('error')}".lower():
                return question.finding("status-changed", f"{name} was disabled", f"{answer.url} answered 403")
            if answer.status in (401, 404):
                raise Unanswered(f"Hugging Face answers {answer.status} for it, so it may be private or deleted")
        moved = renamed(question, name, answer.require(), answer.url)
        return Results.join([moved, question.holds(f"{answer.url} answered 200")])
