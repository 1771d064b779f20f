"""Starts Prefect's server in a process of its own, or finds one. Imports no Prefect, so both can start at once."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from memory_hygiene.core import disk, ignoring, places
from memory_hygiene.core.errors import HygieneError, cause

HOST = "127.0.0.1"
_START_SECONDS = 300
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}"

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return
            time.sleep(0.03)
        raise HygieneError(f"Prefect's server did not start; see {self.log}")


def home() -> Path:
    """Prefect's history and results. The embedded server and `serve` share it."""
    folder = Path(os.environ.get("PREFECT_HOME") or places.user_state_dir() / "prefect").expanduser()
    with disk.naming(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.is_relative_to(places.user_state_dir()):
        ignoring.hide(places.user_state_dir())
    return folder


def password_file() -> Path:
    return home() / "password"


def password() -> str:
    """As USER:PASSWORD, which is how Prefect wants it."""
    if given := os.environ.get("PREFECT_SERVER_API_AUTH_STRING"):
        return given
    with FileLock(home() / "password.lock"):
        if not password_file().exists() or not password_file().read_text().strip():
            disk.write(password_file(), f"admin:{secrets.token_urlsafe(18)}\n")
    return password_file().read_text().strip()


def first_served() -> datetime:
    """When `serve` began to watch this history."""
    if not (note := home() / "first-served").exists():
        disk.write(note, "")
    return datetime.fromtimestamp(note.stat().st_mtime, UTC)


@contextmanager
def connected() -> Iterator[Callable[[], None]]:
    """Points this process at the server that PREFECT_API_URL names, else at `serve`'s, else at an embedded one.

    Yields a function that waits until it answers: import Prefect first, and call that after.
    """
    os.environ.update(NO_TELEMETRY, PREFECT_HOME=str(home()))
    named, serving = os.environ.get("PREFECT_API_URL"), _running_serve()
    if named and not (serving and named.rstrip("/") == f"{serving[0]}/api"):
        yield lambda: None
    elif serving:
        _point_at(*serving, ui=True)
        yield lambda: None
    else:
        with started(0, ui=False) as server:
            yield server.wait_until_ready


@contextmanager
def started(port: int, *, ui: bool) -> Iterator[Server]:
    """Runs a server on loopback, behind the password, and points this process at it. Port 0 is any free one."""
    port, secret, log = _free_port(port), password(), home() / "server.log"
    os.environ.update(NO_TELEMETRY, PREFECT_HOME=str(home()))
    _point_at(f"http://{HOST}:{port}", secret, ui=ui)
    argv = [sys.executable, "-P", "-m", "memory_hygiene.server.app", str(port), "ui" if ui else "embedded"]
    environment = os.environ | {"PREFECT_SERVER_API_AUTH_STRING": secret}
    with log.open("wb") as output:
        # Its own session keeps Ctrl-C from it until the run is wound up. It stops when its standard input closes.
        process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=home(),
            start_new_session=True,
        )
    try:
        yield Server(process, port, log)
    finally:
        try:
            process.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def only_serve() -> Iterator[Callable[[Server], None]]:
    """Holds the lock that shows `serve` to be alive. Yields a function that tells other commands where it is."""
    lock, note = FileLock(home() / "serve.lock"), home() / "serving"
    try:
        lock.acquire(timeout=1)
    except Timeout as error:
        raise HygieneError(f"`serve` is already running{f' at {at[0]}' if (at := _running_serve()) else ''}") from error
    try:
        note.unlink(missing_ok=True)
        yield lambda server: disk.write(note, f"{server.address}\n{password()}")
    finally:
        note.unlink(missing_ok=True)
        lock.release()


def _running_serve() -> tuple[str, str] | None:
    try:
        with FileLock(home() / "serve.lock", timeout=0):
            return None
    except Timeout:
        try:
            address, _, secret = (home() / "serving").read_text().partition("\n")
        except FileNotFoundError:
            return None
        return address, secret


def _point_at(address: str, secret: str, *, ui: bool) -> None:
    os.environ.update(PREFECT_API_URL=f"{address}/api", PREFECT_UI_URL=address, PREFECT_API_AUTH_STRING=secret)
    os.environ.update(PREFECT_UI_ENABLED=str(ui), MEMORY_HYGIENE_OWN_API=f"{address}/api")
    os.environ.pop("PREFECT_API_KEY", None)
    for name in ("NO_PROXY", "no_proxy"):
        os.environ[name] = ",".join(filter(None, (os.environ.get(name) or os.environ.get(name.swapcase()), HOST)))


def _free_port(port: int) -> int:
    with socket.socket() as probe:
        if sys.platform != "win32":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except (OSError, OverflowError) as error:
            reason = cause(error) if isinstance(error, OSError) else error
            raise HygieneError(f"port {port} cannot be used: {reason}; choose another with --port") from error
        return int(probe.getsockname()[1])
