"""Check a request's fields with its model, and word the first fault for people."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from beltsort.errors import invalid
from beltsort.formats.json_text import describe, read_object

ModelT = TypeVar("ModelT", bound=BaseModel)

_KINDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": 'an object in JSON, such as {"order": 7}',
    "string": "text, in quotes",
}


def read_body(model: type[ModelT], data: bytes, example: str) -> ModelT:
    """Read a short body, all of whose fields may be left out."""
    return validated(model, read_object(data, model.model_fields, example) if data.strip() else {})


def validated(model: type[ModelT], fields: Mapping[str, Any]) -> ModelT:
    """Validation is strict, so that neither `true` nor `"2"` passes for a number."""
    try:
        return model.model_validate(fields, strict=True)
    except ValidationError as error:
        raise invalid(_sentences(model, error.errors()[0])) from None


@cache
def fields_of(model: type) -> dict[str, dict[str, Any]]:
    """Return the JSON schema of each field's value, with its description."""
    fields = TypeAdapter(model).json_schema()["properties"]
    # The first alternative is the value, and the second is null.
    return {
        name: field.get("anyOf", [field])[0] | {"description": field.get("description")}
        for name, field in fields.items()
    }


def _sentences(model: type, fault: Mapping[str, Any]) -> str:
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
        case "too_long":
            return f"{place} has {len(value):,} items. Give at most {fault['ctx']['max_length']:,}."
    name, *within = fault["loc"]
    field = fields_of(model)[name]
    expected = _expected(field.get("items", field) if within else field)
    return f"{place} is {describe(value)}. It must be {expected}."


def _expected(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return " or ".join(schema["enum"])
    kind = _KINDS[schema["type"]]
    if "items" in schema:
        return f"{kind}, each item {_expected(schema['items'])}"
    if "minimum" not in schema:
        return kind
    most = schema.get("maximum") or schema.get("exclusiveMaximum", 1) - 1
    return f"{kind} from {schema['minimum']:,} {f'to {most:,}' if most else 'up'}"
