"""Starts Prefect's UI and the review page on this machine alone, and runs the deployments until Ctrl-C.

Both ask for one password: PREFECT_SERVER_API_AUTH_STRING if it is set, else one that is made once and kept in a
file that only you can read. ROOT and the options below become the deployments' defaults; whatever else you change
in the UI is kept.
"""

import asyncio
import os
import signal
from argparse import ArgumentParser, Namespace
from typing import Any

from memory_hygiene.cli import options, output, prefect_session
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.server import launch


def arguments(parser: ArgumentParser) -> None:
    options.add_roots(parser)
    parser.add_argument("--port", type=int, metavar="N", help="the port on 127.0.0.1 (default: 4200)")
    options.add_checks(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["PYTHONSAFEPATH"] = "1"  # flow runs start in this folder, whose files must not shadow our modules
    os.environ["MEMORY_HYGIENE_SERVED_IN"] = str(settings.cwd)  # for the review page; the server runs elsewhere
    since = launch.first_served()
    with launch.only_serve() as announce, launch.started(settings.port, ui=True) as server:
        output.say("Starting Prefect…")
        from memory_hygiene.server import deployments, watch  # they import Prefect, while the server starts

        server.wait_until_ready()

        def ready() -> None:
            announce(server)
            variable = "PREFECT_SERVER_API_AUTH_STRING"
            in_file = f"the whole line in {launch.password_file()}"
            secret = f"the value of {variable}" if variable in os.environ else in_file
            print(f"Review: {server.address}/review\nPrefect UI: {server.address}")
            print(f"Password: {secret}\nStop with Ctrl-C.", flush=True)

        registered = deployments.register(*defaults(given, settings))
        watch.crash_abandoned(registered.values())
        with watch.watching(registered.values(), since, settings):
            asyncio.run(deployments.serve(registered, ready, lambda: server.process.poll() is None))
        if server.process.poll() is not None:
            raise HygieneError(f"Prefect's server stopped; see {server.log}")
        prefect_session.drain()
    return 0


def defaults(given: Namespace, settings: Settings) -> tuple[dict[str, Any], dict[str, Any]]:
    """The flows' parameters as the settings have them, and those of them that the command line names."""
    # Unless it was asked for, the date must be each run's own, not the day that `serve` started.
    values = prefect_session.hygiene_parameters(given.roots, settings) | {"as_of": given.as_of and str(settings.as_of)}
    flags = vars(given) | {"check_all": given.all}
    return values, {name: value for name, value in values.items() if flags.get(name)}
