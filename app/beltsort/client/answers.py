"""Turn an answer into one of the API's models or an error. Any other answer is an error too."""

import json
from decimal import Decimal
from typing import TypeVar

import httpx

from beltsort.client.errors import ApiError, Unreachable
from beltsort.schemas import Model, Problem

ModelT = TypeVar("ModelT", bound=Model)


def parsed(kind: type[ModelT], response: httpx.Response) -> ModelT:
    try:
        try:
            fields = json.loads(response.content)
        except ValueError:
            # int() refuses text of thousands of digits, but not a Decimal.
            fields = json.loads(response.content, parse_int=lambda digits: int(Decimal(digits)))
        return kind.model_validate(fields)
    except ValueError:
        raise unexpected(response) from None


def error_in(response: httpx.Response) -> ApiError | Unreachable:
    try:
        problem = Problem.model_validate_json(response.content)
    except ValueError:
        if response.status_code not in (502, 503, 504):
            return unexpected(response)
        place = response.url.netloc.decode()
        return Unreachable(f"No answer from {place}: a proxy says {response.status_code}.", True)
    after = response.headers.get("retry-after", "")
    return ApiError(problem, float(after) if after.isdecimal() else None)


def unexpected(response: httpx.Response) -> ApiError:
    status = response.status_code
    title = httpx.codes.get_reason_phrase(status)
    detail = f"The answer ({status} {title}) is not one of beltsort's. Check the URL and any proxy."
    return ApiError(
        Problem(type="about:blank", title=title, status=status, code="unexpected", detail=detail)
    )
