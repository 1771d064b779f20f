"""The addresses on a page: which are links, which service knows best about each, and what to ask it."""

import re
from dataclasses import replace
from urllib.parse import SplitResult, unquote, urlsplit

from memory_hygiene.core.model import Fact
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.web.reading import dois, fact_at

_RESOLVER = r"(?:dx\.|www\.)?doi\.org/"
_ANY = r"(?:\[[0-9a-f:.]+\])?[^\s\x00-\x1f\x7f\"`<>\[\]|\\“”‘’—\u3000-\u303f（），；：！？]*"
URL = re.compile(rf"(?i)\bhttps?://(?:{_RESOLVER}(?P<doi>{dois.WRITTEN})|{_ANY})")
REPOSITORY = r"[A-Za-z0-9][A-Za-z0-9-]{0,38}/(?!\.+(?![\w.-]))[A-Za-z0-9_.-]{1,100}"
ARXIV = r"[0-9]{2}(?:0[1-9]|1[0-2])\.[0-9]{4,5}|[a-z-]{2,12}(?:\.[A-Z]{2})?/[0-9]{2}(?:0[1-9]|1[0-2])[0-9]{3}"
PYPI = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,98}[A-Za-z0-9])?"
NPM = r"(?:@[a-z0-9][a-z0-9._-]{0,60}/)?[a-z0-9](?:[a-z0-9._-]{0,98}[a-z0-9])?"
MODEL = r"[A-Za-z0-9][\w.-]{0,95}/[A-Za-z0-9][\w.-]{0,95}"
_VERSION = r"[0-9][\w.+!-]{0,60}"

_GITHUB_ITSELF = (
    "about|advisories|apps|codespaces|collections|contact|enterprises?|explore|features|login|marketplace"
    "|notifications|organizations|orgs|resources|security|settings|site|solutions|sponsors|topics|trending"
    "|user-attachments|users"
)
_HUB_ITSELF = "api|blog|chat|collections|datasets|docs|learn|models|organizations|papers|posts|settings|spaces|tasks"
_GITHUB = rf"github\.com/(?!(?:{_GITHUB_ITSELF})/)({REPOSITORY}?)"
_HUB = r"(?:huggingface|hf)\.co"
# Each pattern matches host and path in full. Its groups fill the target.
_KNOWN = (
    ("pull", rf"{_GITHUB}/pull/([0-9]{{1,9}})(?:/.*)?", "{}#{}"),
    ("issue", rf"{_GITHUB}/issues/([0-9]{{1,9}})", "{}#{}"),
    ("release", rf"{_GITHUB}/releases/tag/(.+)", "{}@{}"),
    ("commit", rf"{_GITHUB}/commit/([0-9a-f]{{7,40}})", "{}@{}"),
    ("file", rf"{_GITHUB}/(?:blob|tree|raw)/(?:refs/(?:heads|tags)/)?([^/]+/.+)", "{}@{}"),
    ("file", rf"raw\.githubusercontent\.com/({REPOSITORY})/(?:refs/(?:heads|tags)/)?([^/]+/.+)", "{}@{}"),
    ("repository", rf"{_GITHUB}(?:\.git|/issues|/pulls|/releases|/releases/latest|/tags)?", "{}"),
    ("arxiv", rf"(?:export\.)?arxiv\.org/(?:abs|pdf|html)/({ARXIV})(?:v[0-9]+)?(?:\.pdf)?", "{}"),
    ("zenodo", r"zenodo\.org/records?/([0-9]{1,12})", "{}"),
    ("pypi", rf"pypi\.org/project/({PYPI})(?:/({_VERSION}))?", "{} {}"),
    ("npm", rf"npmjs\.(?:com|org)/package/({NPM})(?:/v/({_VERSION}))?", "{} {}"),
    ("model", rf"{_HUB}/((?:datasets|spaces)/{MODEL})(?:/tree/([\w.-]+))?", "{} {}"),
    ("model", rf"{_HUB}/(?!(?:{_HUB_ITSELF})/)({MODEL})(?:/tree/([\w.-]+))?", "models/{} {}"),
)
_TEMPLATE = re.compile(
    r"[{}$*•…]|\.\.\.|/:[a-z]|%[sd](?![0-9a-fA-F])|\.[xX](?:\.|$|[:/])|(?i:xxx|\byour[-_]?(?:[a-z]+[-_.])|/your[-_])"
    r"|[/=](?:[A-Z]+_)*(?:ID|NAME|OWNER|REPO|USER|TOKEN|KEY|PORT|HOST|URL|PATH|SLUG|SHA|TAG|N)(?![\w.-])"
    r"|github\.com/(?:owner|org|user|username|you|foo)/"
)
_RESERVED = re.compile(r"(?:^|\.)(?:example(?:\.(?:com|org|net|edu))?|invalid)$|\.localhost$")
# Opening one of these could spend a one-time key, or do something.
_ACTS = re.compile(
    r"(?i)[?&](?:\w*token|\w*key|\w*secret|sig|[\w-]*signature|code|otp|password|auth)="
    r"|/(?:log_?out|sign_?out|unsubscribe|delete|webhooks?|hooks|trigger|deploy-?hook)(?:[/?]|$)|://hooks?\."
)
_FOR_PROGRAMS = re.compile(
    r"(?i)^(?:[\w-]+\.)?(?:api|graph|oauth2?|schemas?|xmlns)[.-]|^[\w.-]*googleapis\.com/|^(?:www\.)?w3\.org/\d{4}/"
    r"|^[^/]*(?:/api(?:/v\d[\w.]*(?:/.*)?)?|/v\d(?:beta\d?)?)/?$|/(?:graphql|mcp|rpc)/?$|callback(?:\.html)?/?$|/ns/"
)
_IS_API = re.compile(
    r"(?i)\b(?:endpoints?|base[ _-]?(?:url|address)|namespaces?|xmlns|origins?|prefix|scopes?|redirect ur[il]s?"
    r"|webhooks?|proxy|(?-i:POST|PUT|PATCH|DELETE))\b"
)
_POINTS = re.compile(r"(?i)(?:[:：(|]|(?:^|\n) *[-*]?|[→—]|\b(?:at|see|is|are|in|on|from|open|visit|read))[* ]*`$")


def read(reader: Reader, url: re.Match[str]) -> Fact | None:
    """None where a match of `URL` is not meant to be opened."""
    text, start = reader.page.text, url.start()
    opener = text[start - 1 : start]
    address = trimmed(url[0].partition(opener)[0] if opener == "'" else url[0])
    address = address.rstrip("_") if opener == "_" else address
    end = start + len(address)
    if url["doi"]:
        # A SICI code may end in "#", which is then no fragment.
        doi = dois.plain(re.split(r"\?|(?<!;\d-)#", text[url.start("doi") : end])[0]).rstrip("\\")
        doi = doi if doi.count("/") == 1 else doi.removesuffix("/")
        is_template = _TEMPLATE.search(doi.removesuffix(".x"))  # many of Wiley's end so
        is_meant = dois.is_whole(doi, text[end : end + 10]) and not is_template and not _ACTS.search(address)
        return fact_at(reader.page, "doi", (start, end), doi) if is_meant else None
    unfinished = re.match(r"<(?!/|br\b)|\[[\w-]+\](?!\()|\.\.\.|\*(?!\*)[./`]", text[end : end + 40])
    if unfinished or re.match(rf"(?i)https?://{_RESOLVER}10\.", address) or not (known := _classify(address)):
        return None
    kind, target = known
    fact = fact_at(reader.page, kind, (start, end), target)
    if kind != "url":
        return fact
    outline = reader.outline
    in_code = outline.in_code(start)
    sample = not outline.is_prose(start) or (in_code and opener + text[end : end + 1] != "``")
    if sample or _is_for_programs(address, in_code=in_code):
        return None
    first, last = outline.sentence_at(start)
    wording = f"{outline.plain[max(first, start - 40) : start]} {outline.plain[end : min(last, end + 15)]}"
    if opener != "(" and _IS_API.search(wording) and (in_code or not re.search(r"(?i)doc|guide|see", wording)):
        return None
    if opener == "`" and not _POINTS.search(text[max(0, start - 30) : start]):
        return replace(fact, doubt="it stands in code, and may be a name rather than a link")
    return fact


def trimmed(token: str) -> str:
    """Without the punctuation and the unopened bracket that the sentence around it owns."""
    depth = 0
    for found in re.finditer(r"[()]", token):
        depth += 1 if found[0] == "(" else -1
        if depth < 0:
            token = token[: found.start()]
            break
    return token.rstrip(".,;:!?*~('")


def _classify(address: str) -> tuple[str, str] | None:
    """The fact's kind and target. None for a template, an example, or an address that is unsafe to open."""
    url = _split(address)
    if url is None or _TEMPLATE.search(address) or _RESERVED.search(url.hostname or "") or _ACTS.search(address):
        return None
    place = url.netloc.lower().removeprefix("www.") + unquote(url.path).rstrip("/")
    if not {".", ".."} & set(place.split("/")):
        for kind, pattern, target in _KNOWN:
            if found := re.fullmatch(pattern, place, re.A):
                return kind, target.format(*found.groups("")).strip()
    return "url", address.partition("#")[0]


def _is_for_programs(address: str, *, in_code: bool) -> bool:
    """An API or a namespace need not answer a browser, so its 404 would prove nothing."""
    place = re.split(r"[?#]", address.partition("://")[2])[0]
    return bool(_FOR_PROGRAMS.search(place) or (in_code and re.search(r"/(?:api|v\d|auth|oauth2?)/", place)))


def _split(address: str) -> SplitResult | None:
    try:
        url = urlsplit(address)
        return url if url.hostname and url.port != 0 and "@" not in url.netloc and len(address) <= 2000 else None
    except ValueError:
        return None
