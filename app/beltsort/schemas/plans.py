"""Batches, plans and arrival orders."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, WithJsonSchema

from beltsort.planning import Minimize, Strategy
from beltsort.schemas.common import Body, Model, Text

Height = Annotated[int | float, WithJsonSchema({"type": "number", "exclusiveMinimum": 0})]


class Sample(Body):
    id: Text | None = None
    """May repeat: a sample's identity is its origin."""
    height: Height


class BatchRequest(Body):
    """Exactly one of `heights` and `samples`, in belt order, or `from_job`."""

    heights: Annotated[list[Height], Field(min_length=1, max_length=1_000_000)] | None = None
    samples: Annotated[list[Sample], Field(min_length=1, max_length=1_000_000)] | None = None
    from_job: Text | None = None
    """For a job: continue this cancelled or failed job's belt as it lies."""
    strategy: Strategy | None = None
    """Unless given, `selection` where that fits the reach, and a searched plan where it doesn't."""
    reach: int | None = Field(default=None, ge=2, lt=2**31)
    """No move turns more samples. With an arm, the smaller of this and the arm's reach holds."""
    minimize: Minimize | None = None
    """`seconds` needs an arm with a `timing`, and is otherwise planned as `moves`."""
    metadata: dict[str, Any] | None = None
    """Up to 4 KiB of your own, given back in the job's status and events."""
    label: Text | None = None
    arm: Text | None = None
    """A job needs it only where there are several."""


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


class Plan(Model):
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
    """The one that was used."""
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
    heights: list[Height] | None = None
    """As they were read, by origin. Comes with `with_heights`."""
    reach: int | None = None
    """The reach that it was planned for."""
    minimize: str | None = None
    """What the search kept small: `moves` or `seconds`. Null for `selection`."""


class Inversions(Body):
    inversions: list[Annotated[int, Field(ge=0)]] = Field(
        min_length=1, max_length=1_000_000, examples=[[2, 0, 0]]
    )
    """For each rank, how many higher ranks come before it."""


class Arrivals(Model):
    ranks: list[int] = Field(examples=[[2, 3, 1]])
    """In order of arrival. They can be sent on as `heights`."""
