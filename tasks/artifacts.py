"""What a run shows in Prefect's UI. Text from memory reaches it only through the markdown report's escaping."""

from prefect.artifacts import create_markdown_artifact
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import ArtifactUpdate
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.objects import Artifact
from prefect.runtime import flow_run

ROWS = 200
_LASTING = ("applied", "snapshot")  # what was written stays written


def publish(key: str, title: str, markdown: str) -> str:
    """A run has one artifact for each key: the latest. Returns its id."""
    text = markdown or "None."
    if run := flow_run.id:
        with get_client(sync_client=True) as client:
            for earlier in of_run(client, run, key):
                client.update_artifact(earlier.id, ArtifactUpdate(data=text, description=title))
                return str(earlier.id)
    return str(create_markdown_artifact(text, key=key, description=title))


def withdraw(run: object) -> None:
    """Drops what an earlier attempt found, which this one may not get as far as replacing."""
    with get_client(sync_client=True) as client:
        for artifact in of_run(client, run):
            if artifact.key not in _LASTING:
                client.delete_artifact(artifact.id)


def of_run(client: SyncPrefectClient, run: object, key: str = "") -> list[Artifact]:
    query = {"flow_run_id": {"any_": [run]}, "key": {"any_": [key]} if key else None}
    return client.read_artifacts(artifact_filter=ArtifactFilter.model_validate(query))
