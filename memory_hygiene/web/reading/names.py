"""Things on the web that a page names without a URL: papers, packages, models and repositories."""

import re
from collections.abc import Iterator
from itertools import product

from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page
from memory_hygiene.text.hints import Hinted
from memory_hygiene.web.reading import dois, fact_at
from memory_hygiene.web.reading.addresses import ARXIV, MODEL, NPM, PYPI, REPOSITORY, trimmed

VERSION = r"[0-9]+(?:\.[0-9]+){1,3}(?:(?:a|b|rc|\.post|\.dev)[0-9]+|-(?:alpha|beta|rc|next|canary)[.0-9]*[0-9])?"
VERSION_END = r"(?![\w*+]|[.-][\w*])"

_DOI = rf"(?:(?<![\w/.-])|(?<=doi\.org/)){dois.WRITTEN}"
_GO_MODULE = r"\b(?:go (?:get|install)|import|require|module)\b"
_INSTALL = (
    r"\b(?:(?P<pypi>(?:pip[3x]?|uv tool) install|(?:uv|poetry|pdm) add)|npm (?:install|i|add)|(?:pnpm|yarn|bun) add)"
    r"(?P<arguments>(?: [^\s`#;&|()]{1,150}){1,30})"
)
_PLAIN_FLAGS = {"-U", "--upgrade", "--user", "-q", "-g", "--global", "-D", "--dev", "--save", "--save-dev", "-E"}
_ARGUMENT = {
    "pypi": rf"(?P<name>{PYPI})(?:\[[\w,-]+\])?(?:==(?P<version>{VERSION})|[<>~!]=?[\d.,<>=*]+)?",
    "npm": rf"(?P<name>{NPM})(?:@(?P<version>[0-9]+\.[0-9]+\.[0-9]+(?:-[\w.]+)?)|@[\w^~.]+)?",
}
_FILE = r"(?i)\.(?:whl|tgz|gz|zip|txt|toml|json|py|js|ts|md|ya?ml)$"
_REGISTRY = r"(?i:(?P<registry>pypi|npm))"
_NAME = rf"(?P<name>{NPM}|{PYPI})"
_ON_REGISTRY = (
    rf"\b{_REGISTRY} (?:package|project):? [`*]{{1,2}}{_NAME}[`*]",
    rf"\b{_REGISTRY} package {_NAME}(?=[:,]? \(?(?:latest|v?[0-9]+\.))",
    rf"`{_NAME}`(?: v?{VERSION})?(?: package| version| release)?(?: is)?"
    rf"(?: published| the latest(?: version| release)?)? (?:(?:on|from) |\(){_REGISTRY}\b",
    rf"(?i:latest|newest) (?:(?:version|release) of )?(?!(?:version|release|stable|one)\b){_NAME}"
    rf"(?: version| release)? on {_REGISTRY}\b",
    rf"(?i:latest|newest) {_REGISTRY} (?:version|release) of `?{_NAME}(?![\w-])",
)


def find(page: Page) -> Iterator[Fact]:
    """The surest kinds come first. A quick look for a word spares most pages each pattern."""
    text, lower = page.text, page.text.lower()
    if re.search(r"10\.[0-9]{4}", text):
        for found in re.finditer(_DOI, text):
            written = trimmed(found[0].partition("'")[0]).rstrip("\\")
            doi, end = dois.plain(written), found.start() + len(written)
            if dois.is_whole(doi, text[end : end + 10]) and not re.match(r"10\.(?:1234|5555|0+)/", doi):
                yield fact_at(page, "doi", (found.start(), end), doi)
    if "arxiv" in lower:
        for found in re.finditer(rf"(?i:\barxiv(?: id)?)[: ] ?`?(({ARXIV})(?:v[0-9]+)?)(?!\w)", text):
            yield fact_at(page, "arxiv", found.span(1), found[2])
    if "zenodo" in lower:
        for found in re.finditer(r"(?i)\bzenodo(?: record| id)?:? `?([0-9]{5,12})\b", text):
            yield fact_at(page, "zenodo", found.span(1), found[1])
    if "github" in lower:
        named = rf"(?i:\bgithub(?: repo| repository)?):? `({REPOSITORY})`|`({REPOSITORY})` (?:repo\w* )?on GitHub"
        for found in re.finditer(rf"{named}|(?<![\w/.@-])github\.com/({REPOSITORY})(?<!\.)(?![\w/-]|\.\w)", text):
            group = found.lastindex or 0
            # A Go module keeps its path when its repository is renamed.
            module = re.search(_GO_MODULE, text[max(0, found.start() - 16) : found.start()])
            if not module and not re.search(r"^(?:owner|org|user)/|\.(?:ya?ml|md)$", found[group]):
                yield fact_at(page, "repository", found.span(group), found[group].removesuffix(".git"))
    if " release of " in lower:
        for found in re.finditer(rf"(?i:latest|newest)(?: GitHub)? release of `?({REPOSITORY})(?<!\.)(?![\w/-])", text):
            yield fact_at(page, "repository", found.span(1), found[1])
    if "hugging" in lower or "from_pretrained" in text or "HF " in text:
        hub = r"(?:(?i:hugging ?face)|\bHF)(?: Hub)?"
        named = rf"{hub} (?P<what>model|dataset):? `?(?P<a>{MODEL})(?<!\.)(?![\w/-])"
        named += rf"|`(?P<b>{MODEL})`(?: model)? (?:(?:on|from) (?:the )?|\(){hub}"
        for found in re.finditer(rf"{named}|from_pretrained\([\"'](?P<c>{MODEL})[\"']", text):
            name = found.lastgroup or ""
            yield fact_at(page, "model", found.span(name), f"{found['what'] or 'model'}s/{found[name]}")
    yield from _packages(page, lower)


def _packages(page: Page, lower: str) -> Iterator[Fact]:
    text = page.text
    installs = any(words in text for words in (" install ", " add ", "npm i "))
    for command in re.finditer(_INSTALL, text) if installs else ():
        # Only code shows where a command ends and the sentence goes on.
        line = text[max(0, command.start() - 200) : command.start()].rpartition("\n")[2]
        whole = line.count("`") % 2 or not line.strip(" \t$")
        kind, start = "pypi" if command["pypi"] else "npm", command.start("arguments")
        words = list(re.finditer(r"[^\s\"']+", command["arguments"]))
        if any(word[0].startswith("-") and word[0] not in _PLAIN_FLAGS for word in words):
            continue  # another index, a requirements file or a workspace
        for word in words:
            found = re.fullmatch(_ARGUMENT[kind], word[0])
            if found and (whole or found["version"]) and not re.search(_FILE, found["name"]):
                target = f"{found['name']} {found['version'] or ''}".strip()
                yield fact_at(page, kind, (start + word.start(), start + word.end()), target)
    if re.search(r"==[0-9]+\.", text):
        for found in re.finditer(rf"(?<![\w.$-])([a-z][a-z0-9_-]{{1,60}})==({VERSION}){VERSION_END}", text):
            if found[2].count(".") > 1 or "pypi" in lower:
                yield fact_at(page, "pypi", found.span(), f"{found[1]} {found[2]}")
    npm = lower.count("npm") > lower.count("pnpm")
    if npm and "@" in text:
        for found in re.finditer(rf"(?<![\w.@/-])({NPM})@([0-9]+\.[0-9]+\.[0-9]+){VERSION_END}", text):
            if re.search(r"\bnpm\b", lower[max(0, found.start() - 60) : found.end() + 60]):
                yield fact_at(page, "npm", found.span(), f"{found[1]} {found[2]}")
    if npm or "pypi" in lower:
        for pattern, span in product(_ON_REGISTRY, Hinted(text).lines(("npm", "pypi"))):
            for found in re.compile(pattern).finditer(text, *span):
                yield fact_at(page, found["registry"].lower(), found.span("name"), found["name"])
