"""Turns the JSON of replies into the dataclasses of hotledger.types, leaving out fields that a later release adds."""

from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")


def decode(kind: type[T], value: Any) -> T:
    """Raises ValueError if the value does not have the shape of the type."""
    try:
        made: T = _decoder(kind)(value)  # type: ignore[arg-type]
    except (TypeError, AttributeError) as error:
        raise ValueError(f"the reply is not a {kind.__name__}: {error}") from error
    return made


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (present,) = (_decoder(argument) for argument in arguments if argument is not NoneType)
        return lambda value: None if value is None else present(value)
    if origin is list:
        item = _decoder(arguments[0])
        return lambda values: [item(value) for value in values]
    if origin is dict:
        item = _decoder(arguments[1])
        return lambda values: {name: item(value) for name, value in values.items()}
    if kind is datetime:
        return datetime.fromisoformat
    if isinstance(kind, type) and is_dataclass(kind):
        return _dataclass_decoder(kind)
    return lambda value: value


def _dataclass_decoder(kind: type) -> Callable[[Any], Any]:
    # An attribute such as `from_` has an underscore that its name in JSON lacks.
    fields = [(name, name.removesuffix("_"), _decoder(hint)) for name, hint in get_type_hints(kind).items()]

    def decode_fields(value: Any) -> Any:
        given = value.keys()
        return kind(**{name: read(value[json_name]) for name, json_name, read in fields if json_name in given})

    return decode_fields
