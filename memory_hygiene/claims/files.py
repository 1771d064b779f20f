"""What a file's name says about it."""

from __future__ import annotations

SOURCE = frozenset(
    [
        "py",
        "pyi",
        "pyx",
        "js",
        "jsx",
        "mjs",
        "cjs",
        "ts",
        "tsx",
        "mts",
        "cts",
        "vue",
        "svelte",
        "astro",
        "go",
        "rs",
        "java",
        "kt",
        "kts",
        "scala",
        "groovy",
        "gradle",
        "swift",
        "m",
        "mm",
        "c",
        "h",
        "cc",
        "cpp",
        "cxx",
        "hpp",
        "hh",
        "cs",
        "fs",
        "vb",
        "razor",
        "cshtml",
        "rb",
        "rake",
        "erb",
        "php",
        "pl",
        "pm",
        "lua",
        "dart",
        "ex",
        "exs",
        "erl",
        "hs",
        "ml",
        "clj",
        "cljs",
        "r",
        "jl",
        "zig",
        "nim",
        "sol",
        "gd",
        "sh",
        "bash",
        "zsh",
        "fish",
        "ps1",
        "psm1",
        "bat",
        "cmd",
        "sql",
        "prisma",
        "graphql",
        "gql",
        "proto",
        "tf",
        "mk",
        "cmake",
        "html",
        "htm",
    ]
)
PROSE = frozenset(["md", "mdx", "mdc", "markdown", "rst", "txt", "adoc", "org", "log", "jsonl", "patch", "diff"])
OPAQUE = frozenset(
    [
        "png",
        "jpg",
        "jpeg",
        "gif",
        "webp",
        "ico",
        "svg",
        "pdf",
        "zip",
        "gz",
        "tgz",
        "jar",
        "ttf",
        "otf",
        "woff",
        "woff2",
        "mp3",
        "mp4",
        "wav",
        "wasm",
        "so",
        "dll",
        "exe",
        "bin",
        "db",
        "sqlite",
        "xlsx",
        "docx",
        "pptx",
        "csv",
        "tsv",
        "parquet",
        "lock",
        "sum",
        "map",
        "snap",
        "po",
    ]
)
_SETTINGS = frozenset(
    [
        "json",
        "jsonc",
        "json5",
        "yaml",
        "yml",
        "toml",
        "ini",
        "cfg",
        "conf",
        "env",
        "xml",
        "plist",
        "properties",
        "css",
        "scss",
        "sass",
        "less",
        "csproj",
        "sln",
        "mod",
        "ipynb",
        "example",
        "template",
        "tmpl",
        "tpl",
        "j2",
        "hbs",
        "ejs",
        "twig",
        "nix",
        "service",
        "tscn",
        "tres",
        "unity",
        "asset",
        "xaml",
        "storyboard",
    ]
)
KNOWN = SOURCE | PROSE | OPAQUE | _SETTINGS
BARE_NAMES = frozenset(
    ["Makefile", "Dockerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile", "Podfile"]
)

_FOREIGN = frozenset(
    ["node_modules", "vendor", "third_party", "dist", "build", "venv", ".venv", "site-packages", "Pods", ".next"]
)
_AGENT_FOLDERS = (
    "/agent-memory/",
    "/agent-memory-local/",
    "/memory-bank/",
    "/.archive/",
    "/.claude/memory/",
    "/.serena/",
)


def extension(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def is_memory(path: str) -> bool:
    """Whether a path from the repository's top lies in some agent's memory, scanned or not."""
    rooted = f"/{path}"
    return any(folder in rooted for folder in _AGENT_FOLDERS)


def is_foreign(path: str) -> bool:
    """Whether a file is vendored or built, and so defines nothing of the project's own."""
    return path.endswith(".min.js") or not _FOREIGN.isdisjoint(path.split("/")[:-1])
