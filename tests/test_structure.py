"""The package has no import cycle between files, and declares exactly the dependencies that it imports."""

import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from sys import stdlib_module_names

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

TOP = Path(__file__).parents[1]


def graph_of(package):
    """Every import counts, also inside a function or under TYPE_CHECKING. A package stands for its `__init__.py`."""
    return grimp.build_graph(package, include_external_packages=True, cache_dir=None)


def cycles(graph):
    """The shortest cycle through each import that is part of one, starting at its first name."""
    found = set()
    for importer in graph.modules:
        for imported in graph.find_modules_directly_imported_by(importer) - {importer}:
            if chain := graph.find_shortest_chain(imported, importer):
                first = chain.index(min(chain))
                found.add(" -> ".join([*chain[first:], *chain[: first + 1]]))
    return sorted(found, key=lambda cycle: (cycle.count("->"), cycle))


def dependency_problems(graph, package, project):
    extras = [each for extra in project.get("optional-dependencies", {}).values() for each in extra]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"] + extras}
    installed = packages_distributions()
    imported = {module.partition(".")[0] for module in graph.modules} - stdlib_module_names - {package}
    # An extra may not be installed; it is then taken to be named like its module.
    providers = {module: {*map(canonicalize_name, installed.get(module, [module]))} for module in imported}
    unused = declared.difference(*providers.values())
    undeclared = [module for module, names in providers.items() if not names & declared]
    return [
        *(f"{name} is declared and never imported" for name in sorted(unused)),
        *(f"{module} is imported and not declared" for module in sorted(undeclared)),
    ]


@pytest.fixture
def graph():
    built = graph_of("memory_hygiene")
    assert {"memory_hygiene.flows.hygiene", "memory_hygiene.tasks.gates"} <= built.modules  # behind symlinks
    return built


def test_no_files_import_each_other(graph):
    found = cycles(graph)
    assert not found, "\n".join(found)


def test_dependencies_are_declared_if_and_only_if_imported(graph):
    project = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    problems = dependency_problems(graph, "memory_hygiene", project)
    assert not problems, "\n".join(problems)


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    def build(files):
        for name, source in ({"__init__.py": ""} | files).items():
            (file := tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        return graph_of("shop")

    return build


@pytest.mark.parametrize(
    "way_back",
    [
        "import shop.cart",
        "from . import cart",
        "def total():\n    from shop.cart import items",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from shop.cart import Cart",
    ],
)
def test_a_cycle_is_found(way_back, made_up):
    graph = made_up({"cart.py": "import shop.tax", "tax.py": "import shop.prices", "prices.py": way_back})
    assert cycles(graph) == ["shop.cart -> shop.tax -> shop.prices -> shop.cart"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [("from shop.pay import FEE", ["shop.pay -> shop.pay.card -> shop.pay"]), ("from shop.pay import bank", [])],
)
def test_a_packages_init_is_a_file_like_any_other(source, expected, made_up):
    files = {"pay/__init__.py": "from shop.pay import card\nFEE = 1", "pay/card.py": source, "pay/bank.py": ""}
    assert cycles(made_up(files)) == expected


def test_unused_and_undeclared_dependencies_are_found(made_up):
    graph = made_up({"cart.py": "import json, httpx\ndef load():\n    import yaml, absent_extra.tools"})
    project = {"dependencies": ["PyYAML>=6", "rich"], "optional-dependencies": {"more": ["absent-extra"]}}
    assert dependency_problems(graph, "shop", project) == [
        "rich is declared and never imported",
        "httpx is imported and not declared",
    ]
