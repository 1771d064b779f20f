"""Tells the defaults that `serve` gave a deployment from those that the user set in the UI."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from prefect.client.schemas.responses import DeploymentResponse


@dataclass(frozen=True)
class Registered:
    """How `serve` left a deployment. Whatever differs at the next start, the user changed."""

    id: str
    description: str
    parameters: dict[str, Any]
    edited: dict[str, Any] = field(default_factory=dict)  # the user's values, also those that an argument hides


@dataclass(frozen=True)
class Registry:
    deployments: dict[str, Registered] = field(default_factory=dict)


def edited(last: Registered, present: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    """The user's values. One that was set back to the usual value follows that again."""
    kept = dict(last.edited)
    for name in present.keys() | last.parameters.keys():
        if not _same(value := present.get(name), last.parameters.get(name)):
            kept[name] = value
            if _same(value, usual.get(name)):
                del kept[name]
    return kept


def inferred(deployments: Sequence[DeploymentResponse], names: Collection[str]) -> dict[str, Any]:
    """What `serve` gave these parameters, when there is no record. It gives every deployment the same value."""
    found = {}
    for name in names:
        taking = (each for each in deployments if name in (each.parameter_openapi_schema or {}).get("properties", ()))
        # In a tie, no value is likelier than one; after that, the deployment that has gone unedited the longest.
        ranked = sorted(taking, key=lambda each: (bool(each.parameters.get(name)), str(each.updated)))
        values = [each.parameters.get(name) or None for each in ranked]
        found[name] = max(values, key=values.count, default=None)
    return found


def _same(one: object, other: object) -> bool:
    """The UI's form saves an untouched field as empty or off, which to our flows is the same as absent."""
    return (one or None) == (other or None)
