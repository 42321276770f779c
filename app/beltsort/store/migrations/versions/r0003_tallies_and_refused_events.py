"""Add the daily tallies, filled from the log, and the events that an endpoint refuses."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ENDINGS = ("succeeded", "cancelled", "failed")


def upgrade() -> None:
    op.create_table(
        "refused_events",
        sa.Column("endpoint", sa.Text, primary_key=True),
        sa.Column("event_seq", sa.BigInteger, primary_key=True, autoincrement=False),
    )
    op.create_index("keys_by_job", "idempotency_keys", ["job"])
    tallies = op.create_table(
        "tallies",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("day", "arm", "figure")),
        sa.Column("week", sa.Text, nullable=False),
        sa.Column("amount", sa.Double, nullable=False),
    )
    totals: defaultdict[tuple[date, str, str], float] = defaultdict(float)
    for at, arm, figure, amount in figures_so_far():
        totals[date.fromisoformat(at[:10]), arm, figure] += amount
    rows = [
        {"day": str(day), "week": str(day - timedelta(day.weekday()))}
        | {"arm": arm, "figure": figure, "amount": amount}
        for (day, arm, figure), amount in totals.items()
    ]
    op.bulk_insert(tallies, rows)


def figures_so_far() -> Iterator[tuple[str, str, str, float]]:
    """A job that was deleted counts for all but its moves."""
    run = op.get_bind().execute
    for job in run(sa.text("SELECT * FROM jobs WHERE finished_at IS NOT NULL")):
        yield job.finished_at, job.arm, "moves", job.moves_done
        yield job.finished_at, job.arm, "moving_seconds", job.moving_seconds or 0
    waits: dict[str, tuple[str, datetime]] = {}
    log = sa.text("SELECT at, arm, job, event, actor, data FROM events ORDER BY seq")
    for at, arm, job, event, actor, data in run(log.columns(data=sa.JSON)):
        facts, moment = data or {}, datetime.fromisoformat(at)
        if event == "stop":
            cause = facts.get("cause", "unknown" if actor == "service" else "by_request")
            yield at, arm, f"stops.{cause}", 1
        if event not in ("running", "paused", "needs_attention", *ENDINGS):
            continue
        state, began = waits.pop(job, (None, moment))
        yield at, arm, "waiting_seconds", max(0, (moment - began).total_seconds())
        if event in ENDINGS:
            yield at, arm, "jobs", 1
            yield at, arm, "succeeded", event == "succeeded"
        elif event != "running" and facts.get("needs_person", True):
            waits[job] = event, moment
            yield at, arm, "interventions", event == "needs_attention" != state
