"""What a run shows in Prefect's UI. Text from memory reaches it only through the markdown report's escaping."""

from prefect.artifacts import create_markdown_artifact

ROWS = 200


def publish(key: str, title: str, markdown: str) -> str:
    """Returns the artifact's id."""
    return str(create_markdown_artifact(markdown or "None.", key=key, description=title))
