"""Report formats. To add one, write a module with `render(report, settings) -> str` and list it here."""

from importlib import import_module

from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings

FORMATS = {
    "text": "text",
    "json": "as_json",
    "markdown": "markdown",
    "sarif": "sarif",
    "html": "html",
    "github": "github",
}


def render(report: Report, settings: Settings) -> str:
    # Imported on demand, so that one format never pays for another's libraries.
    return str(import_module(f"{__name__}.{FORMATS[settings.format]}").render(report, settings))
