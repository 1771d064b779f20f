"""Turns the answers that stand into readings, `disputed` findings and conflicts."""

from collections.abc import Iterator
from functools import partial

from memory_hygiene.core.disk import version_of
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Finding, Outcome, Reading, Repair, Results
from memory_hygiene.judge import keys, rewrites
from memory_hygiene.judge.keys import Keyed
from memory_hygiene.judge.standing import Found, Standing
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip
from memory_hygiene.state import answers
from memory_hygiene.state.answers import SHARED_FILE, Answer, Search

_FIX = "Read the evidence, then accept the rewrite or dismiss the proposal."


def of(memory: Memory) -> Results:
    standing, settings, parts = Standing(memory), memory.settings, []
    team = version_of(memory.root.project / SHARED_FILE) if memory.root.project else ""
    for page in memory.texts:
        if not (own := version_of(answers.file_of(settings.state_dir, standing.topic(page)))) and not team:
            continue
        repo = standing.repo.fingerprint if standing.repo else ""
        inputs = f"{page.fingerprint} {own} {team} {settings.as_of} {standing.is_foreign} {repo}"
        try:
            results, clashes = memory.cache.memo("answers", str(page.path), inputs, partial(_read, page, standing))
        except HygieneError as error:
            # An objection may be among what cannot be read.
            parts.append(Results(outcomes=(Outcome(page.path, "unknown", str(error)),), skipped=(str(error),)))
            continue
        parts += [results, Results(tuple(each for clash in clashes for each in _conflict(page, clash, standing)))]
    return Results.join(parts)


def _read(page: Page, standing: Standing) -> tuple[Results, list[Answer]]:
    """Also the objections to two statements together, which turn on another page too."""
    keyed, findings, readings = keys.of(page, standing.topic(page)), [], []
    current = {key: each for key, each in standing.of(page).items() if not each.lapse}
    for key, found in current.items():
        verdict = found.answer.verdict
        if key not in keyed or (verdict == "false" and not found.is_own):
            continue
        if verdict == "false":
            findings.append(_disputed(page, keyed[key], found, standing))
        if found.is_own and not found.branch and verdict in ("holds", "no-claim"):
            readings.append(Reading("holds" if verdict == "holds" else "no-claim", *keyed[key][1:]))
        else:
            readings.append(Reading("open", *keyed[key][1:]))
    outcomes = (Outcome(page.path, "holds", "", readings=tuple(readings)),) if readings else ()
    clashes = [each.answer for each in current.values() if each.is_own and each.answer.verdict == "false"]
    results = Results(tuple(findings), outcomes, tuple(filter(None, [standing.shared.problem])))
    return results, [each for each in clashes if each.other]


def _disputed(page: Page, keyed: Keyed, found: Found, standing: Standing) -> Finding:
    answer = found.answer
    start, end = rewrites.false_words(page, keyed, answer)
    edit = rewrites.splice(page, keyed, answer)
    repair = Repair("update", (edit,)) if edit else Repair("investigate")
    unmerged = f" (here, but the code differs on {found.branch.split('/', 2)[-1]})" if found.branch else ""
    return Finding(
        "disputed",
        "warning",
        page.path,
        page.line_of(start),
        clip(page.text[start:end], 80),
        f"a model finds this false{unmerged}{answer.reason and ': ' + answer.reason}",
        "\n".join(evidence_lines(answer, standing)),
        _FIX,
        repair=None if found.branch else repair,
        offsets=(start,),
        pending=bool(found.branch),
    )


def evidence_lines(answer: Answer, standing: Standing) -> Iterator[str]:
    evidence, prefix = standing.evidence(), f"{standing.repo.prefix}/" if standing.repo else ""
    for quote in answer.quotes if evidence else ():
        assert evidence
        path, line = evidence.home(quote) or quote.path, quote.line
        if evidence.file(path).blob != quote.blob:
            line = min((at for at, _ in evidence.places(path, quote.text)), key=lambda at: abs(at - line), default=line)
        yield f'{path.removeprefix(prefix)}:{line} says "{clip(quote.text, 200)}"'
    yield from (_searched(each, each.path.removeprefix(prefix)) for each in answer.searches)


def _searched(search: Search, path: str) -> str:
    if search.text:
        return f'no code{path and " in " + path} has "{search.text}"'
    if "*" in path:
        return f"{path} matches {search.found} files"
    return f"{path} exists" if search.found else f"there is no {path}"


def _conflict(page: Page, answer: Answer, standing: Standing) -> Iterator[Finding]:
    """Nothing says which of the two is wrong, so there is no repair."""
    memory, path = standing.memory, answer.other_page
    if path is None or (memory.root.holds(path) and path not in (*memory.root.pages, memory.root.index)):
        return  # gone, or in another scope
    other = memory.by_path.get(path) or pages.read(path, memory.cache, known=memory.known_secrets)
    own = keys.of(page, standing.topic(page)).get(answer.own)
    topic, _, key = answer.other.partition(" ")
    if own and (theirs := keys.of(other, topic).get(key)):
        (start, end), (first, last) = keys.trimmed(page, own), keys.trimmed(other, theirs)
        yield Finding(
            "conflict",
            "warning",
            page.path,
            page.line_of(start),
            clip(page.text[start:end], 80),
            f"a model finds that this contradicts {path.name}{answer.reason and ': ' + answer.reason}",
            f'{path}:{other.line_of(first)} says "{clip(other.text[first:last], 200)}"',
            "Ask which of the two still holds.",
            offsets=(start,),
        )
