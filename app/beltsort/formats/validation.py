"""Check a request's fields with its model, and word the first fault for people."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from beltsort.errors import invalid
from beltsort.formats.json_text import describe

ModelT = TypeVar("ModelT", bound=BaseModel)

_EXPECTED = {
    "bool_type": "true or false",
    "dict_type": 'an object in JSON, such as {"order": 7}',
    "float_type": "a number",
    "int_type": "a whole number",
    "string_type": "text, in quotes",
}


def validated(model: type[ModelT], fields: Mapping[str, Any]) -> ModelT:
    """Validation is strict, so that neither `true` nor `"2"` passes for a number."""
    try:
        return model.model_validate(fields, strict=True)
    except ValidationError as error:
        raise invalid(_sentences(error.errors()[0])) from None


def _sentences(fault: Mapping[str, Any]) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    place, value = "".join(parts).removeprefix("."), fault["input"]
    match fault["type"]:
        case "value_error":
            return f"{place} {fault['ctx']['error']}".lstrip()
        case "string_too_long":
            return (
                f"{place} has {len(value)} characters. Shorten it to {fault['ctx']['max_length']}."
            )
        case "string_unicode":
            return f"{place} holds half a surrogate pair. Remove it."
        case kind if kind in _EXPECTED:
            return f"{place} is {describe(value)}. It must be {_EXPECTED[kind]}."
        case _:
            rule = fault["msg"].replace("Input should", "It must")
            return f"{place} is {describe(value)}. {rule}."
