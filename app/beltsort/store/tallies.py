"""Daily totals for each arm, from which the statistics are added up.

They grow in the transactions that log an event or end a job, and never in a move's. Nothing takes
from them when a job is deleted.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, func, select, text

from beltsort.jobs.changes import Entry
from beltsort.jobs.model import HOLDING, Job, State
from beltsort.store import tables as t

Period = Literal["day", "week"]

_ADD = text(
    "INSERT INTO tallies (day, arm, figure, week, amount) "
    "VALUES (:day, :arm, :figure, :week, :amount) "
    "ON CONFLICT (day, arm, figure) DO UPDATE SET amount = tallies.amount + excluded.amount"
)


def count_job(connection: Connection, old: Job, new: Job) -> None:
    """A job counts on the day that it ended. A later check can still change what it counts for."""
    assert new.finished_at
    before, after = _figures_of(old), _figures_of(new)
    _add(connection, new.arm, new.finished_at, {key: after[key] - before[key] for key in after})


def count_event(connection: Connection, event: Entry, at: str) -> None:
    """Call it before the event is stored. A wait counts on the day that it ended."""
    if event.event == "stop":
        _add(connection, event.arm, at, {f"stops.{event.data['cause']}": 1})
    if event.event not in list(State) or event.event == State.QUEUED:
        return
    events, figures = t.events.c, dict[str, float]()
    states = select(t.events).where(events.job == event.job, events.event.in_(list(State)))
    last = connection.execute(states.order_by(events.seq.desc()).limit(1)).first()
    # The events of release 1.0 don't say whether a person was needed.
    waited = last and last.event in HOLDING[1:] and (last.data or {}).get("needs_person", True)
    if last and waited:
        wait = datetime.fromisoformat(at) - datetime.fromisoformat(last.at)
        figures["waiting_seconds"] = max(0, wait.total_seconds())
    still = last and waited and last.event == event.event
    if event.event == State.NEEDS_ATTENTION and event.data["needs_person"] and not still:
        figures["interventions"] = 1
    _add(connection, event.arm, at, figures)


def totals(
    connection: Connection, by: Period, arm: str | None, since: str | None, until: str | None
) -> dict[tuple[str, str], dict[str, float]]:
    """Return the figures of each period and arm, over the days that overlap the two times."""
    row = t.tallies.c
    keys = (row[by], row.arm, row.figure)
    query = select(*keys, func.sum(row.amount)).group_by(*keys).order_by(*keys)
    if arm is not None:
        query = query.where(row.arm == arm)
    if since is not None:
        query = query.where(row.day >= since[:10])
    if until is not None:
        midnight = until[11:].startswith("00:00:00.000000")
        query = query.where(row.day < until[:10] if midnight else row.day <= until[:10])
    found: dict[tuple[str, str], dict[str, float]] = {}
    for period, name, figure, amount in connection.execute(query):
        found.setdefault((period, name), {})[figure] = amount
    return found


def _figures_of(job: Job) -> Mapping[str, float]:
    if not job.state.final:
        return Counter()
    return {
        "jobs": 1,
        "succeeded": job.state is State.SUCCEEDED,
        "verified": job.verified == "end",
        "moves": job.moves_done,
        "moving_seconds": job.moving_seconds or 0,
    }


def _add(connection: Connection, arm: str, at: str, figures: Mapping[str, float]) -> None:
    day = date.fromisoformat(at[:10])
    place = {"arm": arm, "day": str(day), "week": str(day - timedelta(day.weekday()))}
    if rows := [place | {"figure": key, "amount": float(n)} for key, n in figures.items() if n]:
        connection.execute(_ADD, rows)
