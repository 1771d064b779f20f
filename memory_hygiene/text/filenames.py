"""What a file's name says about it."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import PurePath


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SOURCE = _set(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy gradle swift m mm c h cc "
    "cpp cxx hpp hh cs fs vb razor cshtml rb rake erb php pl pm lua dart ex exs erl hs ml clj cljs r jl zig nim sol gd "
    "sh bash zsh fish ps1 psm1 bat cmd sql prisma graphql gql proto tf mk cmake html htm phtml jsp"
)
PROSE = _set("md mdx mdc markdown rst txt adoc org log jsonl patch diff")
OPAQUE = _set(
    "png jpg jpeg gif webp ico svg pdf zip gz tgz jar ttf otf woff woff2 mp3 mp4 wav wasm so dll exe bin db sqlite "
    "xlsx docx pptx csv tsv parquet lock sum map snap po"
)
_SETTINGS = _set(
    "json jsonc json5 yaml yml toml ini cfg conf env xml plist properties css scss sass less csproj sln mod ipynb "
    "example template tmpl tpl j2 hbs ejs twig nix service tscn tres unity asset xaml storyboard ron "
    "feature qss qml xib arb prefab shader glsl wgsl hlsl bicep tfvars hcl liquid njk pug haml jinja hrl cu"
)
KNOWN = SOURCE | PROSE | OPAQUE | _SETTINGS
BARE_NAMES = _set("Makefile Dockerfile Justfile justfile Gemfile Rakefile Procfile Jenkinsfile Podfile")

_FOREIGN = _set("node_modules vendor third_party dist build venv .venv site-packages Pods .next")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|spec|e2e)/|[._-](?:test|spec)\.\w+$|(?:^|/)test_[^/]*$|Tests?\.\w+$"
)
_MEMORY = re.compile(r"/(?:agent-memory(?:-local)?|memory-bank|\.archive|\.claude/memory|\.serena/memories)/")
_MEMORY_NAME = re.compile(r"(?i)(?:.*[-_. ])?memor(?:y|ies)(?:[-_ ]?(?:bank|local))?")

_CREDENTIALS = re.compile(
    r"(?i)(?:^|/)(?:\.env[^/]*|\.(?:npm|net|pypi)rc|id_[a-z\d]+"
    r"|\.(?:git-credentials|htpasswd|pgpass)|\.dev\.vars"
    r"|(?:credentials|secrets?)(?:(?:[.-]\w+)?\.(?:json|ya?ml|toml|ini))?)$"
    r"|\.(?:env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)$"
)
_SAMPLE_SETTINGS = re.compile(
    r"(?i)\.env(?:\.\w+)?\.(?:example|sample|template|dist)$|(?:^|/)(?:example|sample)\.(?:\w+\.)?env$"
)


def extension(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def is_source(path: str) -> bool:
    return extension(path) in SOURCE


@lru_cache(maxsize=20_000)
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_memory(path: str) -> bool:
    """Whether a path from the repository's top lies in some agent's memory, scanned or not."""
    hinted = "memor" in path or ".archive" in path
    return hinted and bool(_MEMORY.search(f"/{path}")) and extension(path) not in SOURCE


def folders_in_memory(page: PurePath) -> tuple[str, ...] | None:
    """Those between a page and its memory folder, innermost first. None if no folder nearby is named as one."""
    names = page.parts[-2::-1][:4]
    return next((names[:at] for at, name in enumerate(names) if _MEMORY_NAME.fullmatch(name)), None)


@lru_cache(maxsize=20_000)
def is_foreign(path: str) -> bool:
    """Whether a file is vendored or built, and so defines nothing of the project's own."""
    return path.endswith(".min.js") or not _FOREIGN.isdisjoint(path.split("/")[:-1])


def is_credentials(path: str) -> bool:
    return bool(_CREDENTIALS.search(path)) and not _SAMPLE_SETTINGS.search(path)
