"""Routes that only compute, and store nothing."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, ConfigDict, Field

from beltsort.api.documenting import TEXT, json_content, router_for, takes, takes_batch
from beltsort.api.requests import body_of, service_of
from beltsort.errors import invalid
from beltsort.formats import scenarios
from beltsort.formats.upload import Upload, line_ends_lost
from beltsort.planning import Minimize, Strategy
from beltsort.schemas import Arrivals, Inversions, Plan

router = router_for("plans")


class BatchQuery(BaseModel):
    # A misspelt option must not leave a sheet to be read some other way.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    strategy: Strategy | None = None
    reach: int | None = Field(default=None, ge=2, lt=2**31)
    """No move turns more samples."""
    minimize: Minimize | None = None
    metadata: str | None = None
    """A JSON object of your own."""
    label: str | None = None
    arm: str | None = None
    sheet: str | None = None
    """A workbook's sheet, by name or 1-based number."""
    height_column: str | None = None
    """By name, 1-based number or letter."""
    id_column: str | None = None
    """By name, 1-based number or letter."""
    delimiter: str | None = None
    """Such as `comma`, `semicolon` or `tab`."""
    decimal: str | None = None
    """`point` or `comma`."""
    encoding: str | None = None
    """Such as `cp1250`."""
    rows: str | None = None
    """The rows that hold the table, as `5-28` or `5-`. The header may be among them."""
    position_column: str | None = None
    """The column of belt positions, or `none` for the order of the rows."""

    def upload(self, request: Request, body: bytes) -> Upload:
        content_type = request.headers.get("content-type", "")
        options = self.model_dump(include=set(BatchQuery.model_fields), exclude_none=True)
        return Upload(body, content_type, {name: str(value) for name, value in options.items()})


class PlanQuery(BatchQuery):
    with_heights: bool = False
    """Add `heights` to the answer, to check what was read."""


@router.post("/v1/plans", response_model=Plan, openapi_extra=takes_batch("out_of_reach"))
async def create_plan(request: Request, query: Annotated[PlanQuery, Query()]) -> Response:
    """The moves that sort a batch. A job for the same batch and arm makes exactly these."""
    async with body_of(request) as body:
        upload = query.upload(request, body)
        plan = await service_of(request).plans.preview(upload, query.with_heights)
    return Response(plan, media_type="application/json")


@router.post(
    "/v1/arrivals",
    response_model=Arrivals,
    openapi_extra=takes(json_content(Inversions, table={"inversions": [2, 0, 0]})),
)
async def recover_arrivals(request: Request) -> Response:
    """The order that has this inversion table."""
    async with body_of(request) as body:
        ranks = await service_of(request).plans.arrivals(body)
    return Response(ranks, media_type="application/json")


@router.post(
    "/v1/solve/sort",
    response_class=PlainTextResponse,
    openapi_extra=takes({"text/plain": TEXT | {"example": "6\n3 4 5 1 6 2\n0\n"}}),
)
async def solve_sort(request: Request) -> Response:
    """Scenarios of N and N heights, closed by 0. Answers a line of P1..PN for each."""
    return await _solve(request, scenarios.solve_sort)


@router.post(
    "/v1/solve/arrivals",
    response_class=PlainTextResponse,
    openapi_extra=takes({"text/plain": TEXT | {"example": "3\n2\n0\n0\n0\n"}}),
)
async def solve_arrivals(request: Request) -> Response:
    """Cases of n and a_1..a_n, closed by 0. Answers a line of ranks for each."""
    return await _solve(request, scenarios.solve_arrivals)


async def _solve(request: Request, solver: Callable[[bytes], bytes]) -> Response:
    async with body_of(request) as body:
        upload = Upload(body, request.headers.get("content-type", ""))
        if upload.may_be_glued:
            raise line_ends_lost("text/plain")
        if upload.is_form:
            raise invalid("Send the text itself, with --data-binary @FILE, not as a form.")
        return PlainTextResponse(await service_of(request).plans.solve(solver, body))
