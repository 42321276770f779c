"""Read an answer in which a later release has put a new value into a closed list.

The models stay strict, so that the service's schema keeps its lists closed.
"""

from enum import StrEnum
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError

ModelT = TypeVar("ModelT", bound=BaseModel)


def validate_openly(kind: type[ModelT], fields: object) -> ModelT:
    """Like `model_validate`, but any text is accepted where one of a list of words is expected."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"] not in ("enum", "literal_error") or type(fault["input"]) is not str:
                raise
    model: ModelT = _built(kind, fields)
    return model


def _built(kind: Any, value: Any) -> Any:
    """Convert a value whose only faults are unknown words, by going down to each of them."""
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError:
        origin, parts = get_origin(kind), [part for part in get_args(kind) if part is not NoneType]
        if origin is Literal:
            return value
        if origin is list:
            return [_built(parts[0], item) for item in value]
        if origin is Annotated or len(parts) == 1:
            return _built(parts[0], value)
        if origin is None and issubclass(kind, StrEnum):
            # A member that the enum does not list still has its properties, such as `final`.
            member = str.__new__(kind, value)
            member._name_, member._value_ = value.upper(), value
            return member
        if origin is None and issubclass(kind, BaseModel):
            types = {
                field.alias or name: field.annotation for name, field in kind.model_fields.items()
            }
            return kind.model_construct(
                **{name: _built(types[name], item) for name, item in value.items() if name in types}
            )
        raise


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
