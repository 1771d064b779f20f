"""Versions, dependencies, extras and package managers. Each test is one project with a page for each line."""

import json

import pytest

from memory_hygiene.repo.formats import table
from tests.drift.before_after import changed, commit_change, rewritten, write_before

RULES = ("version-changed", "dependency-gone", "extra-gone", "package-manager-changed")


def check(project, files, lines):
    """`files` maps a path to its text, or to its texts before and after.

    `lines` maps a page's text to what its repairs write, to "error" where there is none, or to "".
    """
    write_before(project, files)
    for number, line in enumerate(lines):
        project.page(f"p{number}.md", line, age=50, index=False)
    project.commit("Start", age=50)
    commit_change(project, files)
    said = {line: [] for line in lines}
    for each in project.scan().findings:
        assert each.rule != "unreadable", each.message
        if each.rule in RULES and each.severity == "error":
            said[[*lines][int(each.path.stem[1:])]].append(rewritten(each) or "error")
    wrong = [f"{line!r}: {got!r}" for line, own in said.items() if (got := " ".join(sorted(own))) != lines[line]]
    assert not wrong, "\n".join(wrong)


def package(needs, **fields):
    return json.dumps({"dependencies": dict(each.rsplit("@", 1) for each in needs.split()), **fields}, indent=1)


def test_ways_to_write_a_version(project):
    same = "typescript@^5.6.0 redis@^4.6.0 zod@^3.22.0 express@^4.19.0"
    files = {
        "package.json": (
            package(
                f"react@^18.2.0 vite@^5.0.0 next@14.1.0 tailwindcss@^3.4.0 @tanstack/react-query@^4.0.0 {same}",
                version="2.3.0",
                engines={"node": ">=20"},
            ),
            package(
                f"react@^19.1.0 vite@^6.2.0 next@15.3.1 tailwindcss@^4.1.0 @tanstack/react-query@^5.0.0 {same}",
                version="2.4.0",
                engines={"node": ">=22"},
            ),
        ),
        "compose.yaml": changed("services:\n  db:\n    image: postgres:15\n  kv:\n    image: redis:7\n", "15", "17"),
    }
    lines = {
        "React 18 + Vite 5": "19 6",
        "Frontend: React 18, TypeScript 5, Vite 5, Tailwind CSS 3": "19 4 6",
        "A shop for bicycles, built with Next.js 14 (App Router) and Tailwind v3.": "15 4",
        "This is a Next.js 14 application for booking rooms.": "15",
        "## Overview\nRoom booking for small offices as a React 18 single-page app.": "19",
        "- **Framework**: Next.js 14.1 with the App Router": "15.3",
        "- **Next.js** (v14.1.0) - routing": "15.3.1",
        "- **React**: ^18.2.0": "19.1.0",
        "- [React](https://react.dev) 18": "19",
        "- Data: TanStack Query v4": "5",
        "- `vite` `^5.0.0`": "6.2.0",
        "- React — 18.2": "19.1",
        "- React 18.x": "19",
        "- React18": "19",
        "- フレームワーク：Next.js 14（App Router）": "15",
        "| Layer | Technology |\n|---|---|\n| UI | React 18 |": "19",
        "| Package | Purpose | Version |\n|---|---|---|\n| vite | Bundler | 5.0 |": "6.2",
        "| Name | Version |\n|---|---|\n| react | 18 |\n| Node.js | >= 20 |": "19 22",
        "## Stack\n```\nReact 18\nVite 5\n```": "19 6",
        '## Dependencies\n```json\n{\n  "react": "^18.2.0"\n}\n```': "19.1.0",
        "Node >= 20": "22",
        "Requires Node.js 20 or later.": "22",
        "## Prerequisites\n- Node.js 20+\n- Docker 24+": "22",
        "The database runs in `postgres:15`.": "17",
        "- Database: PostgreSQL 15": "17",
        "**Version**: 2.3.0": "2.4.0",
        "## Stack\n- Express 5": "4",  # never so
        "## Stack\n- React 18+": "",
        "## Stack\n- TypeScript 5.0+": "",
        "## Stack\n- Zod 3.25": "",  # the range admits it
        "## Stack\n- Redis 7": "",  # the server, and not its client
        "## Stack\n- Node 24": "",
        "## Stack\n- Testing Library React 14": "",
        "## Planned stack\n- Express 5": "",
        "We upgraded from React 18 to 19.": "",
        "Never use Tailwind 3 syntax.": "",
        "Node 20 has no stable WebSocket client.": "",
        "- Next 3 steps are listed below": "",
        "The library supports React 18 and 19.": "",
        "## Prerequisites\n- Node 20 or 22": "",
        "| Frontend | Vite + TypeScript (3 apps) |": "",
        "## Environment\nMeasured under Electron 31 (Node 20).": "",
        "| Feature | React 18 | Preact |\n|---|---|---|\n| Hooks | yes | yes |": "",
        "- The plugin is set up in `vite.js:5`.": "",
        "## Avoid\n- React 18": "",
        "Shop - a mobile PWA (Next.js 13, Tailwind CSS, Zod).": "15",
        "## Page history\n- Version: 1.0.0": "",
    }
    check(project, files, lines)


def test_each_ecosystem_has_its_versions_read(project):
    pom = "<project><properties><java.version>17</java.version></properties></project>"
    swift = '.package(url: "https://x.test/Alamofire.git", exact: "5.8.0")\nplatforms: [.iOS(.v16)]'
    files = {
        "pyproject.toml": changed('[project]\nrequires-python = ">=3.10"\n', "10", "12"),
        "requirements.txt": changed("Django==4.2.1\n", "4.2", "5.1"),
        "Cargo.toml": changed('[package]\nedition = "2021"\nrust-version = "1.85"\n', "2021", "2024"),
        "go.mod": changed("module a\ngo 1.22\nrequire github.com/go-chi/chi/v5 v5.0.1\n", "22", "24"),
        "gradle/libs.versions.toml": changed('[versions]\nkotlin = "1.9.0"\n', "1.9", "2.1"),
        "app/build.gradle.kts": changed("android {\n  targetSdk = 34\n}\n", "34", "36"),
        "pom.xml": changed(pom, "17", "21"),
        "Shop.csproj": changed("<Project><TargetFramework>net8.0</TargetFramework></Project>", "8", "9"),
        "composer.json": changed('{"require": {"php": "^8.2", "laravel/framework": "^10.0"}}', "10", "12"),
        "Gemfile": changed('gem "rails", "~> 7.1.0"\n', "7.1", "8.0"),
        "pubspec.yaml": changed("dependencies:\n  go_router: ^12.0.0\n", "12", "14"),
        "Package.swift": (swift, swift.replace("5.8", "5.9").replace("16", "17")),
        "Dockerfile": changed("FROM nginx:1.25-alpine\n", "25", "27"),
        ".tool-versions": changed("terraform 1.5.7\n", "5.7", "9.0"),
        ".github/workflows/ci.yml": changed("steps:\n  - uses: actions/checkout@v4\n", "4", "5"),
        "package.json": (package("vue@^2.7.0"), "{ broken"),
        "examples/old/go.mod": "module b\ngo 1.22\n",
    }
    lines = {
        "- Python 3.10+": "3.12",
        "- Django 4.2 LTS": "5.1",
        "- Rust (2021 edition)": "2024",
        "- Language: Rust, edition 2021": "2024",
        "- **MSRV**: 1.80": "1.85",
        "Written in Go 1.22, with chi v5.": "1.24",
        "- **Kotlin Version**: 1.9.0": "2.1.0",
        "- Target SDK: 34 (Android 14)": "36",
        "- Java 17": "21",
        "The service targets .NET 8.": "9",
        "PHP 8.2 / Laravel 10": "12",
        "Ruby on Rails 7.1 monolith": "8.0",
        "- go_router: ^12.0.0": "14.0.0",
        "- Alamofire (5.8.0)": "5.9.0",
        "- Minimum deployment target: iOS 16.0": "17",
        "The image is `nginx:1.25-alpine`.": "1.27",
        "Terraform is pinned to 1.5.7.": "1.9.0",
        "CI uses `actions/checkout@v4`.": "5",
        "We use Vue 2.7.": "",
        "`NavigationStack` needs iOS 16.": "",
        "`match` requires Python 3.10.": "",
    }
    check(project, files, lines)


def test_dependencies(project):
    gone = "zustand@4 @supabase/supabase-js@2 moment@2 dayjs@1 react-query@3 got@12 framer-motion@10 lodash@4"
    files = {
        "package.json": (package(f"react@18 {gone}"), package("react@18 @tanstack/react-query@5")),
        "Cargo.toml": changed('[dependencies]\nserde = "1"\nrayon = "1"\n', 'rayon = "1"\n'),
        "src/time.js": "import dayjs from 'dayjs'\n// once zustand\n",
    }
    lines = {
        "We use zustand for client state.": "error",
        "- **State**: Zustand": "error",
        "Client state is managed with Zustand.": "error",
        "## Tech stack\n- React + Framer Motion": "error",
        "| Library | Purpose |\n|---|---|\n| `lodash` | helpers |": "error",
        "**Key deps:** serde, rayon": "error",
        "Uploads use Supabase Storage.": "error",
        "We use dayjs for dates.": "",  # still imported
        "We use react-query for fetching.": "",  # renamed
        "We replaced zustand with context.": "",
        "Do not use lodash.": "",
        "Use the moment of the click as the key.": "",
        "If it grows, we could use zustand.": "",
        "Use a store (e.g. Zustand) for that.": "",
        "We use jotai for client state.": "",  # never so: it is for a reader
    }
    check(project, files, lines)


def test_package_managers_and_extras(project):
    files = {
        "package.json": (package("", packageManager="yarn@1.22.22"), package("", packageManager="pnpm@10.4.0")),
        "yarn.lock": ("# v1\n", None),
        "pnpm-lock.yaml": (None, "lockfileVersion: '9.0'\n"),
        "poetry.lock": ("# p\n", None),
        "uv.lock": (None, "version = 1\n"),
        "pyproject.toml": (
            '[project.optional-dependencies]\ndev = ["ruff"]\ndocs = []\n',
            '[project.optional-dependencies]\ndocs = []\n[dependency-groups]\ndev = ["ruff"]\n',
        ),
        "Cargo.toml": changed("[features]\ntls = []\ngui = []\n", "tls = []\n"),
    }
    lines = {
        "Set up with `yarn install`.": "pnpm install",
        "```sh\npoetry run pytest -q\n```": "uv run",
        "- **Package manager**: Yarn": "pnpm",
        "We use Yarn v1 for all packages.": "error",
        "Dependencies are managed with Poetry.": "uv",
        "Run `pip install -e '.[dev,docs]'`.": "error",
        "Run `uv sync --extra dev`.": "error",
        "Build with `cargo build --features tls`.": "error",
        "Run `uv sync --group dev --extra docs`.": "",
        "Run `pip install 'httpx[dev]'`.": "",
        "Build with `cargo build --features gui,serde/tls`.": "",
        "Never run `yarn install`.": "",
        "Use pnpm, as `yarn install` fails.": "",
        "Get the tool with `npm install -g vercel`.": "",
    }
    check(project, files, lines)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", "[]"),
        ("package.json", '{"dependencies": 3}'),
        ("pyproject.toml", "project = 1"),
        ("Cargo.toml", "[dependencies"),
        ("libs.versions.toml", "[libraries]\na = 1"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><project/>'),
        ("pom.xml", '<?xml version="1.0" encoding="none"?><project'),
        ("A.csproj", "<Project><ItemGroup>"),
        ("go.mod", "<<<<<<< HEAD\ngo 1.22\n=======\ngo 1.24\n>>>>>>> main\n"),
    ],
)
def test_a_manifest_that_does_not_parse_says_nothing(name, text):
    assert table.parse(table.among([name])[name], text.encode()) is None
