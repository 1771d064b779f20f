"""Where a browser finds a run."""

import os

from prefect.client.schemas.objects import FlowRun
from prefect.settings import get_current_settings

from memory_hygiene.core.settings import Settings

OWN_API = "MEMORY_HYGIENE_OWN_API"  # set by whoever starts or finds our server


def is_own_server() -> bool:
    """Whether Prefect is pointed at the server of `serve`, or at the embedded one."""
    return (get_current_settings().api.url or "") == os.environ.get(OWN_API)


def review_page(run: FlowRun) -> str:
    """Empty unless `serve` is the server."""
    prefect = get_current_settings()
    is_served = is_own_server() and prefect.server.ui.enabled
    return f"{str(prefect.api.url).removesuffix('/api')}/review?run={run.id}" if is_served else ""


def to_follow(settings: Settings, run: FlowRun, *, review: bool) -> str:
    """Prefect's own link is to its older UI, and loses the run on the way through the sign-in page."""
    prefect, page = get_current_settings(), f"runs/flow-run/{run.id}"
    if review and (address := review_page(run)):
        return address
    # The embedded server ends with this run, but `serve` shares its history.
    if is_own_server() and not prefect.server.ui.enabled:
        path = f"review?run={run.id}" if review else f"v2/{page}"
        return f"With `memory-hygiene serve` running, see http://127.0.0.1:{settings.port}/{path}"
    if not (address := (prefect.ui_url or "").rstrip("/")):
        return ""
    return f"{address}/{page}" if prefect.connected_to_cloud else f"{address.removesuffix('/v2')}/v2/{page}"
