import os
import socket

import pytest

from memory_hygiene.web import api
from tests.web.fakes import Web


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only names that resolve: name -> addresses. No look-up leaves the process."""
    known, real = {}, socket.getaddrinfo

    def look_up(host, port, *_, **__):
        host = host.decode() if isinstance(host, bytes) else host
        addresses = [host] if host == "127.0.0.1" else known.get(host)
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [row for each in addresses for row in real(each, port, 0, socket.SOCK_STREAM, 0, socket.AI_NUMERICHOST)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "HF_TOKEN":
            monkeypatch.delenv(name)
    return known


@pytest.fixture
def web(monkeypatch, home):
    # A developer's own gh may hold a token in the system's keyring.
    (home / "gh").write_text("#!/bin/sh\nexit 1\n")
    (home / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    for name, service in api.SERVICES.items():
        monkeypatch.setitem(api.SERVICES, name, service._replace(burst=1000, seconds=1))
    with Web() as servers:
        for name, value in servers.environment.items():
            monkeypatch.setenv(name, value)
        yield servers


@pytest.fixture
def check(project, web):
    """Writes one stale page, if given a text, and scans online."""

    def run(body=None, **flags):
        if body is not None:
            project.page("note.md", body, age=40, index=not (project.memory / "note.md").exists())
        return project.scan(**{"offline": False, **flags})

    return run
