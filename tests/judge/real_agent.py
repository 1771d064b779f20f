"""Runs a command that starts the real Claude Code, where it can reach nothing but a scripted model.

The command gets a network namespace with only loopback. The model's socket is opened in there and handed out to the
test's process, so a script is any function from a request's prompt to the turns of that conversation.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.helpers import isolated_environment

PORT = 8642  # always free, since the namespace is new
URL = f"http://127.0.0.1:{PORT}"
HANG = object()
CUT_OFF = '{"answer": "It is'
_ENTER = f"""
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP))
with socket.socket(fileno=int(sys.argv[1])) as way_out, socket.create_server(("127.0.0.1", {PORT})) as listener:
    socket.send_fds(way_out, [b"."], [listener.fileno()])
os.execv(sys.argv[2], sys.argv[2:])
"""


def use(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def answer(value):
    """The turn in which the model gives the object that was asked for."""
    return [use("StructuredOutput", **value)]


class RealAgent:
    """Making one skips the test where the agent cannot be run."""

    def __init__(self, home):
        # Never from PATH: that one is somebody's own, and is signed in.
        if not (program := os.environ.get("TEST_CLAUDE_CODE")):
            pytest.skip("TEST_CLAUDE_CODE does not name a Claude Code executable")
        if not _unshare():
            pytest.skip("no network namespaces")
        self.program, self.requests = program, []  # each a path, its headers and its body as text
        self.environment = isolated_environment(home) | {
            "PATH": os.defpath,
            "ANTHROPIC_API_KEY": "made-up",
            "ANTHROPIC_BASE_URL": URL,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "MEMORY_HYGIENE_JUDGE_PROVIDER": "claude-code",
            "MEMORY_HYGIENE_JUDGE_PROGRAM": program,
        }

    @property
    def sent(self):
        return "\n".join(body for _, _, body in self.requests)

    def run(self, command, script, cwd=None, timeout=120, **variables):
        """A turn is prose, a list of `use` calls, an HTTP status, CUT_OFF or HANG. The last repeats.

        A variable that is None is unset.
        """
        environment = {name: str(value) for name, value in (self.environment | variables).items() if value is not None}
        ours, theirs = socket.socketpair()
        enter = [*_unshare(), sys.executable, "-I", "-S", "-c", _ENTER, str(theirs.fileno()), *map(str, command)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with ours, theirs:
            process = subprocess.Popen(enter, cwd=cwd, env=environment, pass_fds=[theirs.fileno()], **pipes)
            theirs.close()
            listeners = socket.recv_fds(ours, 1, 1)[1]
        assert listeners, process.communicate()[1]
        with process, ThreadingHTTPServer(("127.0.0.1", PORT), _Model, bind_and_activate=False) as server:
            server.socket.close()
            server.socket = socket.socket(fileno=listeners[0])
            server.script, server.requests, server.ended = script, self.requests, threading.Event()
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                output, errors = process.communicate(timeout=timeout)
            finally:
                process.kill()
                server.ended.set()
                server.shutdown()
        return subprocess.CompletedProcess(command, process.returncode, output, errors)


@cache
def _unshare():
    for flags in ("-n", "-rn"):
        if subprocess.run(f"unshare {flags} true", shell=True, capture_output=True).returncode == 0:
            return ["unshare", flags]
    return []


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        self.server.requests.append((self.path, self.headers, body))
        if self.path.partition("?")[0] != "/v1/messages":
            return self._send(200, "application/json", '{"input_tokens": 1}')
        messages = json.loads(body)["messages"]
        first = messages[0]["content"]
        turns = self.server.script(first if isinstance(first, str) else "\n".join(e.get("text", "") for e in first))
        done = sum(each["role"] == "assistant" for each in messages)
        turn = turns[min(done, len(turns) - 1)]
        if turn is HANG:
            return self.server.ended.wait()
        if isinstance(turn, int):
            return self._send(turn, "application/json", '{"type": "error", "error": {"message": "scripted"}}')
        events = (f"event: {kind}\ndata: {json.dumps({'type': kind} | data)}\n\n" for kind, data in _events(turn, done))
        return self._send(200, "text/event-stream", "".join(events))

    do_GET = do_HEAD = do_POST

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _events(turn, number):
    is_prose, usage = isinstance(turn, str), {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield "message_start", {"message": message | {"usage": usage}}
    for index, block in enumerate([turn] if is_prose else turn):
        if is_prose:
            start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": block}
        else:
            start = block | {"id": f"toolu_{number}_{index}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": start}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "max_tokens" if turn == CUT_OFF else "end_turn" if is_prose else "tool_use"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
