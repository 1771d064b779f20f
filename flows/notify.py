"""Tells the owner, through a Prefect notification block, that a plan waits or that a run failed."""

from http import HTTPStatus
from typing import Any

from prefect.blocks.abstract import NotificationBlock
from prefect.blocks.core import Block
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import FlowRun
from prefect.exceptions import PrefectHTTPStatusError
from prefect.logging.loggers import flow_run_logger

from memory_hygiene.core.settings import Settings
from memory_hygiene.flows import links
from memory_hygiene.text.secrets import mask

FAILED = "A memory-hygiene run failed."


def send(settings: Settings, run: FlowRun, subject: str, *, review: bool = False) -> str:
    """What to tell the user about it. The message holds no text from memory."""
    if not settings.notify:
        return ""
    try:
        block: Any = Block.load(settings.notify)
        if not isinstance(block, NotificationBlock):
            raise TypeError("it is not a notification block")
        sender: Any = block
        # Without this, most blocks swallow a failed delivery.
        with block.raise_on_failure():
            sender.notify(
                f"{subject} {links.to_follow(settings, run, review=review)}".strip(), subject="memory-hygiene"
            )
        said = f"A notification was sent through {settings.notify}."
    except Exception as error:
        # The error's text can hold the webhook's address, which is itself a credential.
        reason = mask(str(error)) if isinstance(error, ValueError | TypeError) else type(error).__name__
        said = f"The notification through {settings.notify} could not be sent: {reason}"
    flow_run_logger(run).info(said)
    return said


def failure(settings: Settings, run: FlowRun, subject: str = FAILED) -> str:
    """Sends once for each attempt, though the flow and every later `serve` may all come across it."""
    # A crash can come before its attempt is counted.
    attempt = run.state.id if run.state and run.state.is_crashed() else run.run_count
    try:
        if run.deployment_id:
            with get_client(sync_client=True) as client:
                client.create_flow_run_input(run.id, f"notified-{attempt}", "true")  # the server takes each key once
    except PrefectHTTPStatusError as error:
        if error.response.status_code == HTTPStatus.CONFLICT:
            return ""
        raise
    return send(settings, run, subject)
