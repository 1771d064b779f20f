import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.judge.loop import REFUNDS, ids_in


class Model(ThreadingHTTPServer):
    """A loopback server for both protocols. It gives `reply` to each question, or `opinions` on their pages."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.opinions, self.script = [], [], []
        self.reply = {"verdict": "no-claim"}
        self.released = threading.Event()

    @property
    def questions(self):
        return [body["messages"][-1]["content"] for _, _, body in self.requests]

    def flags(self, **more):
        return {"judge": True, "apis": {"judge": self.url}, "judge_model": "qwen3", "retry_delay": 0, **more}

    def says(self, page, kind, quote, other="", other_quote="", reason="because"):
        self.opinions.append(
            {"page": page, "kind": kind, "quote": quote, "other": other, "other_quote": other_quote, "reason": reason}
        )

    def answer(self):
        if asked := ids_in(self.questions[-1]):
            return json.dumps({"answers": [{"id": each} | self.reply for each in asked]})
        ids = {name: key for key, name in re.findall(r"(?m)^=== \w+ [A-Z ]+ (\w+): (.*)$", self.questions[-1])}
        due = [each for each in self.opinions if ids.get(each["page"], "").startswith("P")]
        return json.dumps({"opinions": [e | {"page": ids[e["page"]], "other": ids.get(e["other"], "")} for e in due]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        model.requests.append(
            (self.path, self.headers, json.loads(self.rfile.read(int(self.headers["content-length"]))))
        )
        step = model.script.pop(0) if model.script else {}
        if step.get("hang"):
            model.released.wait(30)
            return
        text, cut = step.get("text", model.answer()), step.get("cut")
        reply = {"choices": [{"message": {"content": text}, "finish_reason": "length" if cut else "stop"}]}
        if self.path.endswith("/messages"):
            reply = {"content": [{"type": "text", "text": text}], "stop_reason": "max_tokens" if cut else "end_turn"}
        self.send_response(step.get("status", 200))
        for name, value in step.get("headers", {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(step.get("body", json.dumps(reply)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    server = Model()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def retries(project):
    """A stale page that no mechanical check refutes, and that is wrong."""
    project.write("src/net.py", "import time\n\nRETRIES = 50\nTIMEOUT = 30\n")
    project.page("net.md", "The client in `src/net.py` retries three times.", age=40, index=False)
    project.commit("Add the client", age=40)
    return project


@pytest.fixture
def shop(project):
    """A stale page with one statement, which is true and which only a reader can settle."""
    project.write("src/refunds.py", REFUNDS)
    project.write("src/orders.py", "from refunds import refund\n\n\ndef cancel(order):\n    refund(order.total)\n")
    project.page("refunds.md", "Refunds are rounded half to even.", age=40, index=False)
    project.commit("Add refunds", age=40)
    return project
