"""Complete FastAPI's schema with request bodies, errors and access."""

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic.json_schema import models_json_schema

from beltsort import schemas
from beltsort.api.access import is_open
from beltsort.api.documenting import Schema, header, reference
from beltsort.api.guards import action_of
from beltsort.api.problems import MEDIA_TYPE, problem_of
from beltsort.errors import STATUS_OF, Refusal
from beltsort.jobs.actions import roles_that_may

_MEANINGS = {
    "unauthorized": "The token is missing or not known.",
    "forbidden": "The token's role does not allow it, or the request is from a foreign web page.",
    "not_local": "No tokens are configured, and the request is not local.",
    "not_found": "There is no such job or arm.",
    "upload_stalled": "The body stopped coming for 30 seconds.",
    "wrong_state": "It is not possible now.",
    "belt_mismatch": "The reading does not match. No job starts, and one that runs pauses.",
    "check_required": "This arm starts or resumes a job only with a reading.",
    "locked_out": "The arm is locked out, and the reset names no stop or is someone else's.",
    "ambiguous_reading": "Ids repeat or are missing, so the scan can be read in several ways.",
    "deleted": "The job of this Idempotency-Key was deleted.",
    "stale": "The job, the stop or the store has changed since that ETag, cursor or id.",
    "too_large": "Over 1,000,000 samples, or over 64 MiB.",
    "invalid_input": "A field, parameter or row is wrong.",
    "ambiguous_sheet": "The sheet can be read in several ways, and an option settles it.",
    "key_reused": "This Idempotency-Key came with another batch.",
    "out_of_reach": "The arm has too few slots or turns no gaps, or the plan is beyond its reach.",
    "queue_full": "The arm has 10,000 unfinished jobs.",
    "busy": "A queue is full, the sign-in provider failed, or a worker process died.",
    "store_unavailable": "The store can't be used.",
}
# No route has these in its signature, so FastAPI does not know of them.
_OTHER_MODELS = (
    schemas.BatchRequest,
    schemas.CheckRequest,
    schemas.Inversions,
    schemas.Note,
    schemas.Problem,
    schemas.Reading,
    schemas.ResetRequest,
    schemas.Resolution,
    schemas.StartRequest,
    schemas.StopRequest,
)


def complete(app: FastAPI) -> Schema:
    schema = get_openapi(
        title=app.title,
        version=app.version,
        description=app.description,
        routes=app.routes,
        separate_input_output_schemas=False,
    )
    models = schema["components"]["schemas"]
    for fastapi_error in ("HTTPValidationError", "ValidationError"):
        del models[fastapi_error]
    models |= models_json_schema(
        [(model, "validation") for model in _OTHER_MODELS],
        ref_template="#/components/schemas/{model}",
    )[1]["$defs"]
    schema["components"]["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer", "description": "From `beltsort token`."}
    }
    responses: Schema = schema["components"].setdefault("responses", {})
    actions = {route.name: action_of(route) for route in app.routes if isinstance(route, APIRoute)}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            least = roles_that_may(actions[operation["operationId"]])[0]
            role = None if is_open(method.upper(), path) else least
            _complete_operation(operation, role, responses)
    _drop_null_defaults(schema)
    return schema


def _drop_null_defaults(node: object) -> None:
    """Generators take a field with a default for one that is always there, and so demand it."""
    if isinstance(node, dict):
        if node.get("default", ...) is None:
            del node["default"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _drop_null_defaults(child)


def _complete_operation(operation: Schema, role: str | None, responses: Schema) -> None:
    codes = {"forbidden", "not_local", *operation.pop("x-refusals", ())}
    operation["responses"].pop("422", None)
    content = operation["responses"].get("200", {}).get("content", {})
    if "text/event-stream" in content:
        # FastAPI describes it with a keyword of OpenAPI 3.2, which is not valid in this 3.1 schema.
        del content["text/event-stream"]["itemSchema"]
    for parameter in operation.get("parameters", ()):
        codes.add("not_found" if parameter["in"] == "path" else "invalid_input")
        # A parameter is left out, never null.
        if choices := parameter["schema"].pop("anyOf", None):
            parameter["schema"] |= choices[0]
    if role:
        codes.add("unauthorized")
        operation["security"] = [{"token": []}, {}]
        operation["x-role"] = role
    for status in sorted({STATUS_OF[code] for code in codes}):
        possible = [code for code in STATUS_OF if code in codes and STATUS_OF[code] == status]
        name = "_or_".join(possible)
        responses[name] = _error_response(status, possible)
        operation["responses"][str(status)] = {"$ref": f"#/components/responses/{name}"}


def _error_response(status: int, codes: list[str]) -> Schema:
    examples = {
        code: {"value": problem_of(Refusal(code, _MEANINGS[code])).model_dump()} for code in codes
    }
    response: Schema = {
        "description": " ".join(f"`{code}`: {_MEANINGS[code]}" for code in codes),
        "content": {MEDIA_TYPE: {"schema": reference(schemas.Problem), "examples": examples}},
    }
    if status == 503:
        response["headers"] = {"Retry-After": header("Seconds to wait.")}
    return response
