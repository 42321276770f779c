"""What an arm did in a day or a week."""

from datetime import date

from pydantic import Field

from beltsort.schemas.common import Model


class Stats(Model):
    arm: str
    period: date
    """The day in UTC, or the Monday of the week."""
    jobs: int = 0
    """The jobs that ended, in any way. The next four figures are of these jobs."""
    succeeded: int = 0
    verified: int = 0
    """Those that succeeded, and whose whole belt was then read and right."""
    moves: int = 0
    moving_seconds: float = 0
    waiting_seconds: float = 0
    """The time for which started jobs waited for a person. A wait counts when it ends."""
    stops: int = 0
    interventions: int = 0
    """The times that a job came to need a person's attention."""
    stops_by_cause: dict[str, int] = Field(default={}, examples=[{"by_request": 2}])
