"""Add up what the arms did, by day or by week."""

from beltsort.jobs.model import StopCause
from beltsort.schemas import Stats
from beltsort.store import Reader, Store, tallies
from beltsort.views.paging import PIECE, Rows

# Release 1.0 did not record why the service stopped an arm.
_CAUSES = (*StopCause, "unknown")
_COLUMNS = [name for name in Stats.model_fields if name != "stops_by_cause"]


class Statistics:
    """Answers from the store's daily tallies, so its work grows with days and not with jobs."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def read(
        self, by: tallies.Period, arm: str | None, since: str | None, until: str | None
    ) -> list[Stats]:
        def read(reader: Reader) -> list[Stats]:
            totals = tallies.totals(reader.connection, by, arm, since, until)
            return [_stats_of(*key, figures) for key, figures in totals.items()]

        return await self._store.read(read, long=True)


async def stats_rows(items: list[Stats]) -> Rows:
    yield [[*_COLUMNS, *(f"stops_{cause}" for cause in _CAUSES)]]
    for start in range(0, len(items), PIECE):
        yield [
            [getattr(item, name) for name in _COLUMNS]
            + [item.stops_by_cause.get(cause, 0) for cause in _CAUSES]
            for item in items[start : start + PIECE]
        ]


def _stats_of(period: str, arm: str, figures: dict[str, float]) -> Stats:
    stops = {key.removeprefix("stops."): n for key, n in figures.items() if "stops." in key}
    return Stats.model_validate(
        {key: round(amount, 3) for key, amount in figures.items()}
        | {"period": period, "arm": arm, "stops": sum(stops.values()), "stops_by_cause": stops}
    )
