"""Plans and arrival orders."""

from typing import Annotated

from pydantic import ConfigDict, Field

from beltsort.planning import Strategy
from beltsort.schemas.batches import Height, PlanOptions
from beltsort.schemas.common import Body, Model


class SkippedRow(Model):
    row: int
    reason: str


class Source(Model):
    """How a sheet was read."""

    format: str
    sheet: str | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    height_column: str | None
    id_column: str | None
    unit: str | None
    skipped_count: int
    skipped_rows: list[SkippedRow]
    """At most 50 of them."""
    position_column: str | None = None
    """The column that gave the samples' places on the belt, if one did."""
    warnings: list[str] = Field(default=[])
    """Sentences on what was assumed. Show them to whoever starts the job."""


class StrictPlan(Model):
    """What the same batch takes with no `tie_within`."""

    move_count: int
    estimated_seconds: float | None


class Plan(PlanOptions):
    """`strategy`, `reach` and `minimize` say how it was planned, which may not be as asked."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "strategy": "selection",
                    "sample_count": 6,
                    "positions": [4, 6, 4, 5, 6, 6],
                    "moves": [[1, 4], [2, 6], [3, 4], [4, 5], [5, 6]],
                    "order": [4, 6, 1, 2, 3, 5],
                    "ids": None,
                    "lower_bound": None,
                    "estimated_seconds": 0.25,
                    "source": None,
                }
            ]
        }
    )

    strategy: Strategy
    sample_count: int
    positions: list[int] | None
    """P1..PN of the selection strategy."""
    moves: list[tuple[int, int]]
    """What the arm does: reverse these positions, 1-based and inclusive."""
    order: list[int]
    """The origins in final order. An origin is a sample's position as submitted."""
    ids: list[str | None] | None
    """The ids in final order."""
    lower_bound: int | None
    """No plan has fewer moves. Comes with `fewest_moves`."""
    estimated_seconds: float | None
    """Null until the arm's pace is known."""
    source: Source | None
    strict: StrictPlan | None = None
    """Comes with `tie_within`, to show what that saves."""
    heights: list[Height | None] | None = None
    """As they were read, by origin. Comes with `with_heights`."""


class Inversions(Body):
    inversions: list[Annotated[int, Field(ge=0)]] = Field(
        min_length=1, max_length=1_000_000, examples=[[2, 0, 0]]
    )
    """For each rank, how many higher ranks come before it."""


class Arrivals(Model):
    ranks: list[int] = Field(examples=[[2, 3, 1]])
    """In order of arrival. They can be sent on as `heights`."""
