"""Turns frozen values into JSON data and back, for plans, journals and caches."""

import dataclasses
import types
import typing
from collections.abc import Callable
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def dump(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Path | date):
        return str(value)
    if isinstance(value, tuple | list):
        return [dump(item) for item in value]
    if isinstance(value, dict):
        return {str(key): dump(item) for key, item in value.items()}
    fields = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {"is": type(value).__name__} | {field.name: dump(item) for field, item in fields if item != field.default}


def load(kind: type[T], data: Any) -> T:
    """Raises KeyError, TypeError or ValueError when the data has another shape."""
    return typing.cast(T, _loader(typing.cast(Any, kind))(data))


@cache
def _loader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if kind is Path:
        return _path
    if kind is date:
        return date.fromisoformat
    if origin is tuple and parts[-1] is Ellipsis:
        each = _loader(parts[0])
        return lambda data: tuple(map(each, data))
    if origin is tuple:
        return lambda data: tuple(_loader(part)(item) for part, item in zip(parts, data, strict=True))
    if origin is dict:
        key, value = map(_loader, parts)
        return lambda data: {key(name): value(item) for name, item in dict(data).items()}
    if origin in (typing.Union, types.UnionType):
        return _union([part for part in parts if part is not type(None)])
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = {name: _loader(hint) for name, hint in typing.get_type_hints(kind).items()}
        return lambda data: kind(**{name: fields[name](item) for name, item in dict(data).items() if name in fields})
    return partial(_checked, kind) if kind in (str, int) else lambda data: data


def _checked(kind: type, data: Any) -> Any:
    if not isinstance(data, kind):
        raise TypeError(f"{str(data)[:40]!r} stands where a {kind.__name__} belongs")
    return data


def _union(kinds: list[Any]) -> Callable[[Any], Any]:
    if len(kinds) == 1:
        only = _loader(kinds[0])
        return lambda data: None if data is None else only(data)
    named = {kind.__name__: _loader(kind) for kind in kinds}
    return lambda data: None if data is None else named[data["is"]](data)


@cache
def _path(text: str) -> Path:
    # The same few paths recur, and a Path is slow to build and to hash.
    return Path(text)
