"""`route-changed`: an HTTP route is no longer served, or only with other methods."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from memory_hygiene.core.model import Edit, Fact
from memory_hygiene.facts import withdrawn
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.repo import routes
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.declared import is_own
from memory_hygiene.repo.route_readers import ANY, METHODS, ROUTES
from memory_hygiene.repo.route_table import LIKELY, NEAR, SAME, Route, parts_of, words_of
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_RULE = "route-changed"
_VERB = "(?:GET|POST|PUT|PATCH|DELETE)"
_VERBS = rf"{_VERB}(?:[`*]{{0,3}} ?(?:[/,+&]|\\?\||and|or) ?[`*]{{0,3}}{_VERB}){{0,4}}\b"
_LOCAL = r"(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?"
_PATH = re.compile(r"/(?:[\w:.{}<>\[\]$*/-]*[\w}>\]/])", re.A)
# A slash that opens a word, or follows the local host.
_START = re.compile(r"/(?:(?<![^\s`(\"'*|]/)|(?<=:\d{4}/)|(?<=localhost/))(?=[a-z{:])")
_BEFORE = re.compile(rf"(?<![\w/])({_VERBS})[ `*|:\"']{{1,24}}(?:(?:requests? )?to [`*]*)?(?:{_LOCAL})?$")
_AFTER = re.compile(rf"[`*]* *(?:\|[ `*]*({_VERBS})[ `*]*\||(?:[-–—:] |[(\[])`?({_VERBS})(?! ?`?/))")
_DENIED = r"(?i)\b(?:40[45]|no|not|never|instead|rather|wrong|missing|upstream|external|third.party)\b|n't\b|https?://(?!localhost)"
_A_CLIENT = r"(?i)fetch|axios|href|client|request\(|redirect|push|navigat|\bapi\.|url|\bto=|log"
_WRITING = {"POST", "PUT", "PATCH"}
_MOST_READ = 60  # files


def read(statements: Statements) -> Iterator[Fact]:
    """The target is the path, and `stated` the methods, if the page gives any."""
    text, outline = statements.page.text, statements.outline
    for slash in _START.finditer(text):
        start, found = slash.start(), _PATH.match(text, slash.start(), slash.start() + 200)
        near = max(text.rfind("\n", max(0, start - 90), start) + 1, start - 90, 0)
        if not found or (text[start - 1].isalnum() and start and not re.search(f"{_LOCAL}$", text[near:start])):
            continue
        end, path = found.end(), found[0].rstrip("/")
        # The rest of a list such as `/a/{b,c}`, or of a pattern.
        if re.match(r"[,|]\w|\*(?!\*)|…|\.\.", text[end : end + 2]) or path.count("{") != path.count("}"):
            continue
        before = _BEFORE.search(text, near, start)
        verbs = before or _AFTER.match(text, end, end + 80)
        block = outline.block_at(start)
        if not block or not (statements.is_told(start) or block.kind == "code") or not words_of(parts_of(path)):
            continue
        if verbs:
            at = verbs.span(verbs.lastindex or 0)
            methods = re.findall(_VERB, text[slice(*at)])
            first = at[0] if before and not text[at[1] : start].strip() else start
            fact = statements.fact("route", first, end, path, " ".join(methods))
            fact = replace(fact, stated_at=at if len(methods) == 1 else None)
            yield withdrawn.shared(fact) if first == start else fact
        elif "." not in path and (
            block.kind != "code" or text[start - 1].isalnum() or not text[near:start].strip(" \t│├└─|+-")
        ):
            yield withdrawn.shared(statements.fact("route", start, end, path))


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    offers, path, methods = context.revision.offers, facts[0].target, facts[0].stated.split()
    now = offers.routes(path)
    sure = [route for fit, route in now if fit >= LIKELY]
    lacking = [method for method in methods if not any(route.method in (method, ANY) for route in sure)]
    if sure and not lacking:
        return Result("holds", f"`{SUBJECT}` is served by {sure[0].file}") if methods else None
    method = lacking[0] if lacking else ""
    once = [route for fit, route in offers.routes(path, True) if fit >= LIKELY and _takes(route, method)]
    # A path that the project never served may well be another service's.
    if not (once or now or methods) and (result := _unmounted(facts, context)):
        return result
    if not (once or sure) or not (offered := context.statements.possibly_current(facts)):
        return None
    unknown = Result("unknown", f"no route was found for `{SUBJECT}`") if methods else None
    if not methods and (offers.has_routes_below(path) or _is_a_path(facts[0], context)):
        return None
    others = [route for fit, route in now if fit == NEAR and _takes(route, method)]
    taken = [each for each in METHODS if any(route.method == each for route in sure)]
    observed = f"`{SUBJECT}` is no longer served"
    if taken:
        observed = f"`{SUBJECT}`: the route takes {', '.join(taken)}, and not {method}"
    result = _broken(offered[0], observed, once, others, context) if once else None
    if not result and any(fit == SAME for fit, _ in now) and not once and _is_sure(offered[0], sure, others, context):
        result = contradicted(_RULE, observed, context.place(sure[0].file))
    if not result:
        return unknown
    result = result._replace(is_gone=True)
    if not taken and (where := _still_spelled(path, once[0], context)):
        return result._replace(doubt=f"{where} still has the path, and may serve or redirect it")
    # Only one way to write can stand for another, and only if the page does not list it as well.
    new = [each for each in taken if {each, method} <= _WRITING]
    listed = {each for fact in read(context.statements) if fact.target == path for each in fact.stated.split()}
    is_plain = len(new) == 1 and new[0] not in listed
    return result._replace(repair=partial(_with_method, new[0], context)) if is_plain else result


def _unmounted(facts: list[Fact], context: CheckContext) -> Result | None:
    """A path of several parts under which a router was mounted, and under which nothing is served now."""
    offers, path = context.revision.offers, facts[0].target
    if path.count("/") < 2 or offers.has_routes_below(path) or not (once := offers.mounting(path)):
        return None

    def holds(file: File) -> bool:
        return bool(re.search(rf"""["'`]{re.escape(path)}["'`]""", context.contents.code(file) or ""))

    result = withdrawn.proof(_RULE, f"`{SUBJECT}` is no longer served", facts[0], once, holds, context)
    return result and result._replace(is_gone=True)


def _takes(route: Route, method: str) -> bool:
    return not method or route.method in (method, ANY)


def _is_a_path(fact: Fact, context: CheckContext) -> bool:
    """Then `paths` has the say: a folder, or a route's file in backticks."""
    revision, outline = context.revision, context.statements.outline
    if outline.code_around(fact.start) == (fact.start - 1, fact.end) and revision.history.paths.serving(fact.target):
        return True
    return revision.paths.has(fact.target[1:])


def _broken(fact: Fact, observed: str, once: list[Route], others: list[Route], context: CheckContext) -> Result | None:
    """`others` fit loosely. One that came later, or that is the same handler, may be the route in a new form."""
    if any(other.links[0] == route.links[0] for other in others for route in once):
        return None
    if not all(_is_older(other, fact, context) for other in others):
        return None
    results = []
    for route in once:
        for path, link in route.links:
            holds = withdrawn.declares(ROUTES, link.__eq__, context)
            if not holds(context.file(path)):
                results.append(withdrawn.proof(_RULE, observed, fact, [path], holds, context))
                break
    return withdrawn.latest(filter(None, results))


def _is_older(route: Route, fact: Fact, context: CheckContext) -> bool:
    history, base, name = context.revision.history, context.written_in(fact), route.links[0][1].name
    seen = [each.blob for each in history.versions(route.file) if base and history.has(each.commit.sha, base)]
    return bool(
        seen and withdrawn.declares(ROUTES, lambda each: each.name == name, context)(File(route.file, seen[-1]))
    )


def _still_spelled(path: str, route: Route, context: CheckContext) -> str:
    """A file that has the path in a form that we do not read as a route, and that is no plain call of it."""
    revision, word = context.revision, max(re.findall(r"\w+", words_of(parts_of(path))[-1]), key=len, default="")
    own = [each for each in (parts_of(path), parts_of(route.links[0][1].name)) if words_of(each)]
    spelled = "|".join("/".join(r"[^/\s]+" if "*" in part else re.escape(part) for part in each) for each in own)
    pattern, ending = re.compile(rf"(?im)^.*[\"'`^]\\?/(?:{spelled})/?[\"'`$].*"), filenames.extension(route.file)
    known = {each.file for _, each in revision.offers.routes(path)}
    for file in [each for each in revision.code.files_with(word) if is_own(each) and each not in known][:_MOST_READ]:
        redirects = file.endswith(routes.REDIRECTING)
        if redirects or (filenames.extension(file) == ending and routes.of_file(route.file) is None):
            lines = pattern.findall(context.contents.code(context.file(file)) or "")
            if any(redirects or not re.search(_A_CLIENT, line) for line in lines):
                return file
    return ""


def _is_sure(fact: Fact, sure: list[Route], others: list[Route], context: CheckContext) -> bool:
    """Whether the page means this very route, and nothing else can take the method."""
    statements, parts = context.statements, parts_of(fact.target)
    if re.search(_DENIED, statements.at(fact.start).text) or not withdrawn.is_legible(sure[0].file, context):
        return False
    for other in others:
        # `/users/{id}` takes `/users/me` only if its handler knows the word.
        code = context.contents.code(context.file(other.file)) or ""
        if (
            other.file != sure[0].file
            or other.parts[-1:] != ("*",)
            or re.search(f"[\"']{re.escape(parts[-1])}[\"']", code)
        ):
            return False
    # A short path such as `/search` may be any service's, unless the page's other routes are ours.
    rest = {(each.target, each.stated) for each in read(statements) if each.stated and each.target != fact.target}
    ours = sum(any(fit >= LIKELY for fit, _ in context.revision.offers.routes(path)) for path, _ in sorted(rest))
    return ours * 2 > len(rest) if rest else len(parts) > 1


def _with_method(method: str, context: CheckContext, fact: Fact) -> Edit | None:
    return context.page.splice(*fact.stated_at, method) if fact.stated_at else None
