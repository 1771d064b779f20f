"""The way to a model that the settings choose."""

from memory_hygiene.core.settings import Settings
from memory_hygiene.judge.client import ModelClient
from memory_hygiene.judge.headless import HeadlessAgent

Provider = ModelClient | HeadlessAgent


def of(settings: Settings) -> Provider:
    """Raises HygieneError when nothing may be sent."""
    return HeadlessAgent(settings) if settings.judge_provider == "claude-code" else ModelClient(settings)
