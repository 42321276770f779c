"""How far each webhook or alert endpoint has got in the events, and which host sends to it.

That host holds a lease, which runs out on the store's clock. So no lock is held while a receiver
takes its time, and the endpoint of a dead or frozen host passes to another.
"""

from collections.abc import Collection

from sqlalchemy import delete, func, insert, select, update

from beltsort.store import tables as t
from beltsort.store.queries import Reader
from beltsort.store.writing import Writer

_row, _refused = t.deliveries.c, t.refused_events.c


def add_endpoint(writer: Writer, endpoint: str) -> None:
    """Make the endpoint known, if it isn't. It is owed only the events from now on."""
    if writer.connection.scalar(select(_row.last_id).where(_row.endpoint == endpoint)) is None:
        values = {"endpoint": endpoint, "last_id": writer.last_event_id(), "lease_ends": 0}
        writer.connection.execute(insert(t.deliveries), values)


def hold(
    writer: Writer, endpoint: str, holder: str, seconds: float, *, done: int, alone: bool
) -> int | None:
    """Take or renew the lease, and store that the events up to `done` are dealt with.

    Return the id to go on after, or None if another host has the lease. A host that has the store
    to itself is `alone`, so any other holder is a process that has ended.
    """
    # A host that froze in this very transaction must not make the others wait for the row.
    query = select(t.deliveries).where(_row.endpoint == endpoint).with_for_update(skip_locked=True)
    row, now = writer.connection.execute(query).first(), writer.clock()
    if row is None or not (alone or row.holder == holder or row.lease_ends <= now):
        return None
    last_id: int = max(row.last_id, done) if row.holder == holder else row.last_id
    values = {"last_id": last_id, "holder": holder, "lease_ends": now + seconds}
    writer.connection.execute(update(t.deliveries).where(_row.endpoint == endpoint), values)
    return last_id


def keep_refused(writer: Writer, endpoint: str, id: int) -> None:
    """Store that the event is still owed, although the endpoint's place moves past it."""
    forget_refused(writer, endpoint, id)
    writer.connection.execute(insert(t.refused_events), {"endpoint": endpoint, "event_seq": id})


def forget_refused(writer: Writer, endpoint: str, id: int) -> None:
    writer.connection.execute(delete(t.refused_events).filter_by(endpoint=endpoint, event_seq=id))


def refused_ids(reader: Reader, endpoint: str) -> list[int]:
    query = select(_refused.event_seq).where(_refused.endpoint == endpoint)
    return list(reader.connection.scalars(query))


def backlogs(reader: Reader, endpoints: Collection[str]) -> dict[str, tuple[int, int]]:
    """Return how many events each endpoint has yet to be sent or spared, and has refused."""
    refused = select(func.count()).where(_refused.endpoint == _row.endpoint).scalar_subquery()
    behind = select(func.count()).where(t.events.c.seq > _row.last_id).scalar_subquery()
    query = select(_row.endpoint, behind, refused).where(_row.endpoint.in_(list(endpoints)))
    return {row[0]: (row[1], row[2]) for row in reader.connection.execute(query)}
