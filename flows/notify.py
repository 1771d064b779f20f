"""Tells the owner, through a Prefect notification block, that a plan waits or that a run failed."""

from __future__ import annotations

from typing import Any

from prefect.blocks.abstract import NotificationBlock
from prefect.blocks.core import Block
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from memory_hygiene.pages.secrets import mask
from memory_hygiene.settings import Settings


def notify(settings: Settings, subject: str) -> str:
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
            sender.notify(f"{subject} {flow_run.get_flow_run_ui_url() or ''}".strip(), subject="memory-hygiene")
        said = f"A notification was sent through {settings.notify}."
    except Exception as error:
        # The error's text can hold the webhook's address, which is itself a credential.
        reason = mask(str(error)) if isinstance(error, ValueError | TypeError) else type(error).__name__
        said = f"The notification through {settings.notify} could not be sent: {reason}"
    get_run_logger().info(said)
    return said
