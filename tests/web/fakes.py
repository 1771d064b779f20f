"""Loopback servers that answer as the real services do, traps included.

with Web() as web:
    for name, value in web.environment.items():
        monkeypatch.setenv(name, value)
    web.github.pull("acme/app", 41, "merged")  # for "acme/app#41 is still open"
    web.pypi.project("httpx", "0.27.0", "0.28.1")  # for "`pip install httpx==0.27.0`"
    link = web.site.page("/runbook")
    web.pypi.down()  # 503 until web.pypi.up()
    assert web.github.count() == 1
"""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit
from zlib import crc32


class Request(NamedTuple):
    path: str  # decoded, without the query
    query: dict
    headers: object
    body: bytes
    at: float


class Server:
    """Serves `routes`: a path's reply is (status, body, headers), or a function from the request to one."""

    def __init__(self):
        self.routes, self.requests, self.statuses, self._outage = {}, [], [], None
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"fake": self}))
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._http.serve_forever, args=(0.2,), daemon=True).start()

    def on(self, path, body="", status=200, headers=None):
        self.routes[path] = body if callable(body) else (status, body, headers or {})
        return self.url + path

    def redirect(self, path, to, status=301):
        return self.on(path, "", status, {"Location": to})

    def down(self, status=503, retry_after=None):
        self._outage = (status, "down", {} if retry_after is None else {"Retry-After": str(retry_after)})

    def up(self):
        self._outage = None

    def count(self, path=None):
        return sum(path in (None, request.path) for request in self.requests)

    def close(self):
        def stop():
            self._http.shutdown()
            self._http.server_close()

        threading.Thread(target=stop, daemon=True).start()

    def answer(self, request):
        reply = self.routes.get(request.path) or self.missing
        return reply(request) if callable(reply) else reply

    def missing(self, request):
        return 404, {"message": "Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, fake = urlsplit(self.path), self.fake
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        request = Request(unquote(url.path), query, self.headers, sent, time.monotonic())
        fake.requests.append(request)
        status, body, headers = fake._outage or fake.answer(request)
        is_json = isinstance(body, dict | list)
        headers = {"Content-Type": "application/json" if is_json else "text/html"} | headers
        body = json.dumps(body) if is_json else body
        body = body.encode() if isinstance(body, str) else body
        if status == 200 and isinstance(body, bytes):
            headers["ETag"] = f'"{crc32(body)}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                status, body = 304, b""
        fake.statuses.append(status)
        with suppress(OSError):  # the client may hang up
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Site(Server):
    def page(self, path, text="Nothing much.", title="A page", frame=""):
        body = f"<nav>{frame}</nav><article><h1>{title}</h1><p>{text}</p></article><footer>{frame}</footer>"
        return self.on(path, f"<html><head><title>{title}</title></head><body>{body}</body></html>")


class GitHub(Server):
    quota = None  # requests left; None is no limit
    token = None  # the one that is accepted; None accepts any

    def repository(self, name, now=None, latest=None, **facts):
        body = {"full_name": now or name, "archived": False, "private": False, "default_branch": "main"} | facts
        if now:
            self.on(f"/repositories/{crc32(name.encode())}", body)
            self.redirect(f"/repos/{name}", f"{self.url}/repositories/{crc32(name.encode())}")
        else:
            self.on(f"/repos/{name}", body)
        if latest:
            self.on(f"/repos/{name}/releases/latest", {"tag_name": latest})

    def pull(self, name, number, state="open", now=None):
        """`state` is open, draft, merged or closed."""
        ended = "2026-06-01T10:00:00Z" if state in ("merged", "closed") else None
        merge = {"merged_at": ended if state == "merged" else None}
        body = {"state": "closed" if ended else "open", "draft": state == "draft", "closed_at": ended}
        body["html_url"] = f"https://github.com/{now or name}/pull/{number}"
        self.on(f"/repos/{name}/pulls/{number}", body | merge | {"merged": state == "merged"})
        self.on(f"/repos/{name}/issues/{number}", body | {"pull_request": merge})

    def issue(self, name, number, state="open", reason=None):
        ended = "2026-06-01T10:00:00Z" if state == "closed" else None
        link = f"https://github.com/{name}/issues/{number}"
        body = {"state": state, "state_reason": reason, "closed_at": ended, "html_url": link}
        self.on(f"/repos/{name}/issues/{number}", body)

    def answer(self, request):
        given = request.headers.get("Authorization")
        if given and self.token and given != f"Bearer {self.token}":
            return 401, {"message": "Bad credentials"}, {}
        if self.quota == 0:
            spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3000)}
            return 403, {"message": "API rate limit exceeded"}, spent
        if self.quota:
            self.quota -= 1
        if request.path == "/graphql" and request.path not in self.routes:
            return self._graphql(json.loads(request.body)["query"]) if given else (401, {}, {})
        return super().answer(request)

    def _graphql(self, query):
        asked = r'(\w+): repository\(owner: "(.+?)", name: "(.+?)"\) \{ issueOrPullRequest\(number: (\d+)\)'
        pull, issue = (
            re.search(rf"on {kind} {{[^}}]*?(?:(\w+): )?state\b", query) for kind in ("PullRequest", "Issue")
        )
        names = {True: pull[1] or "state", False: issue[1] or "state"}
        if names[True] == names[False]:
            return 200, {"errors": [{"message": "Fields conflict: they return PullRequestState! and IssueState!"}]}, {}
        data = {}
        for alias, owner, name, number in re.findall(asked, query):
            status, it, _ = self.routes.get(f"/repos/{owner}/{name}/issues/{number}", (404, None, None))
            data[alias] = None
            if status == 200:
                state = "merged" if it.get("pull_request", {}).get("merged_at") else it["state"]
                own = {"isDraft": it["draft"]} if "draft" in it else {"stateReason": it["state_reason"]}
                node = {"url": it["html_url"], names["draft" in it]: state.upper(), "closedAt": it["closed_at"]}
                data[alias] = {"issueOrPullRequest": node | own}
        return 200, {"data": data}, {}


class PyPI(Server):
    def project(self, name, *versions, yanked=(), status="active"):
        """The last version that is not yanked is the latest."""
        self.on(f"/simple/{name}/", {"project-status": {"status": status}})
        for version in () if status == "quarantined" else versions:
            info = {"version": version, "yanked": version in yanked, "yanked_reason": "broken" * (version in yanked)}
            self.on(f"/pypi/{name}/{version}/json", {"info": info})
            if version not in yanked:
                self.on(f"/pypi/{name}/json", {"info": info})


class Npm(Server):
    def package(self, name, *versions, deprecated=(), unpublished=()):
        """With no versions, the whole package was unpublished: the answer is still 200."""
        short = {"name": name}
        if versions:
            listed = {each: {"deprecated": "use another"} if each in deprecated else {} for each in versions}
            short |= {"dist-tags": {"latest": versions[-1]}, "versions": listed}
        times = dict.fromkeys((*versions, *unpublished), "2026-01-01") | ({} if versions else {"unpublished": {}})
        self.on(
            f"/{name}", lambda r: (200, short if "install-v1" in r.headers["Accept"] else short | {"time": times}, {})
        )


class Doi(Server):
    def register(self, doi):
        self.on(f"/api/handles/{doi}", {"responseCode": 1, "values": [{"data": {"value": "https://example.org"}}]})

    def missing(self, request):
        return 404, {"responseCode": 100}, {}


class Arxiv(Server):
    def __init__(self):
        super().__init__()
        self.papers = {}  # id -> comment

    def missing(self, request):
        """Unknown ids are left out in silence, and so is everything past `max_results`."""
        asked = request.query["id_list"].split(",")
        ids = [each for each in asked if each in self.papers]
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/{each}v2</id><a:comment>{self.papers[each]}</a:comment></entry>"
            for each in ids[: int(request.query.get("max_results", 10))]
        )
        spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:a="http://arxiv.org/schemas/atom"'
        known = r"(0[7-9]|1[0-4])\d\d\.\d{4}|(1[5-9]|2\d)\d\d\.\d{5}|(math|cs|hep-th)/\d{7}"
        if malformed := [each for each in asked if not re.fullmatch(known, each)]:
            entries = f"<entry><id>http://arxiv.org/api/errors#incorrect_id_format_for_{malformed[0]}</id></entry>"
        return 400 if malformed else 200, f"<feed {spaces}>{entries}</feed>", {"Content-Type": "application/atom+xml"}


class HuggingFace(Server):
    def missing(self, request):
        return 404 if request.headers.get("Authorization") else 401, {}, {"X-Error-Code": "RepoNotFound"}


class Wayback(Server):
    def __init__(self):
        super().__init__()
        self.copies = set()
        self.on("/wayback/available", self._available)

    def keep(self, address):
        self.copies.add(address)
        return f"https://web.archive.org/web/20260101000000/{address}"

    def _available(self, request):
        address = request.query["url"]
        closest = {"available": True, "status": "200", "url": f"http://web.archive.org/web/20260101000000/{address}"}
        return 200, {"archived_snapshots": {"closest": closest} if address in self.copies else {}}, {}


class Web:
    """Every service, and one plain site. `environment` points the product at them, in this process or another."""

    def __init__(self):
        self.github, self.pypi, self.npm, self.arxiv = GitHub(), PyPI(), Npm(), Arxiv()
        self.doi, self.crossref, self.datacite, self.zenodo = Doi(), Server(), Server(), Server()
        self.huggingface, self.wayback = HuggingFace(), Wayback()
        self.environment = {f"MEMORY_HYGIENE_{name.upper()}_API": each.url for name, each in vars(self).items()}
        self.site = Site()
        self.environment |= {"MEMORY_HYGIENE_ALLOW_HOST": self.site.host, "MEMORY_HYGIENE_RETRY_DELAY": "0.01"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in vars(self).values():
            if isinstance(server, Server):
                server.close()
