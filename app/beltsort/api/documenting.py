"""Pieces of the OpenAPI schema, for what FastAPI can't read off a route's signature."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from beltsort.formats.batch_options import BATCH_OPTIONS, SHEET_OPTIONS
from beltsort.formats.validation import fields_of
from beltsort.schemas import BatchRequest, Note, Reading

Schema = dict[str, Any]

_SHEET_TYPES = (
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.ms-excel",
    "application/vnd.oasis.opendocument.spreadsheet",
)
_BINARY = {"type": "string", "format": "binary"}
TEXT = {"schema": {"type": "string"}}


def router_for(tag: str) -> APIRouter:
    """Its operation ids are the routes' names, which read well in a generated client."""
    return APIRouter(tags=[tag], generate_unique_id_function=lambda route: route.name)


def reference(model: type[BaseModel]) -> Schema:
    return {"$ref": f"#/components/schemas/{model.__name__}"}


def refusals(*codes: str) -> Schema:
    """The error codes of a route's own. `openapi.complete` turns them into responses."""
    return {"x-refusals": list(codes)}


def takes(content: Schema, *codes: str, required: bool = True) -> Schema:
    body = {"requestBody": {"required": required, "content": content}}
    return body | refusals("invalid_input", "too_large", "upload_stalled", "busy", *codes)


def json_content(model: type[BaseModel], **examples: object) -> Schema:
    named = {name: {"value": value} for name, value in examples.items()}
    return {"application/json": {"schema": reference(model), "examples": named}}


def takes_note(*codes: str) -> Schema:
    content = json_content(Note, note={"note": "Checked the gripper"})
    return takes(content, *codes, required=False)


def takes_batch(*codes: str) -> Schema:
    samples = [{"id": "S-01", "height": 12.5}, {"id": "S-02", "height": 9}]
    # In a query or a form, an object is written as JSON text.
    options = {
        name: {"type": "string", "description": option["description"]}
        if option["type"] == "object"
        else option
        for name, option in (BATCH_OPTIONS | SHEET_OPTIONS).items()
    }
    content = json_content(
        BatchRequest,
        heights={"heights": [3, 4, 5, 1, 6, 2]},
        samples={"samples": samples, "label": "Series 14"},
    )
    return _takes_file(content, "id,height\nS-01,12.5\nS-02,9\n", options, *codes)


def takes_reading(
    model: type[Reading], examples: Schema, *codes: str, required: bool = True
) -> Schema:
    """A reading may come as a scanner's file, and then its other fields go in the query."""
    content = json_content(model, **examples)
    fields, options = fields_of(model), dict(SHEET_OPTIONS)
    for name in sorted(fields.keys() - {"ids", "heights", "empty", "unread"}):
        kind = fields[name]["type"]
        options[name] = {"type": kind, "description": f"With a scan file: as `{name}` in JSON."}
    return _takes_file(content, "A01,S-01\nA02,NO TUBE\n", options, *codes, required=required)


def _takes_file(
    content: Schema, example: str, options: Schema, *codes: str, required: bool = True
) -> Schema:
    query = [
        {"name": name, "in": "query", "description": schema["description"], "schema": schema}
        for name, schema in options.items()
    ]
    form = {"type": "object", "required": ["file"], "properties": {"file": _BINARY} | options}
    content["text/csv"] = TEXT | {"example": example}
    content["text/tab-separated-values"] = TEXT
    content["multipart/form-data"] = {"schema": form}
    content |= {media_type: {"schema": _BINARY} for media_type in _SHEET_TYPES}
    return takes(content, "ambiguous_sheet", *codes, required=required) | {"parameters": query}


def header(description: str) -> Schema:
    return {"description": description, "schema": {"type": "string"}}
