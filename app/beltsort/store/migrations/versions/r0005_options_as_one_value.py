"""Keep a job's options as one value, and give what release 1.0 stored today's spelling."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    fold_options()
    unquote_keys()
    count_removed_samples()


def fold_options() -> None:
    op.alter_column("jobs", "metadata", new_column_name="options")
    jobs = sa.table("jobs", sa.column("seq"), sa.column("options", JSON))
    for seq, metadata in (
        op.get_bind().execute(jobs.select().where(jobs.c.options.is_not(None))).all()
    ):
        op.execute(jobs.update().where(jobs.c.seq == seq).values(options={"metadata": metadata}))


def unquote_keys() -> None:
    """Release 1.0 kept the quotes of a key that came in quotes. A bare key outranks such a one."""
    keys = sa.table("idempotency_keys", sa.column("key", sa.Text))
    stored = set(op.get_bind().scalars(keys.select()))
    for key in stored:
        quoted = re.fullmatch(r'"((?:[^"\\]|\\["\\])+)"', key)
        if quoted and (bare := re.sub(r"\\(.)", r"\1", quoted[1])) not in stored:
            op.execute(keys.update().where(keys.c.key == key).values(key=bare))


def count_removed_samples() -> None:
    """Release 1.0 logged how many samples were removed only in words."""
    events = sa.table(
        "events", *map(sa.column, ("seq", "event", "detail")), sa.column("data", JSON)
    )
    wordy = events.select().where(events.c.event == "resolved", events.c.data.is_(None))
    for event in op.get_bind().execute(wordy).all():
        if counted := re.search(r"; ([1-9][0-9]*) removed\.$", event.detail or ""):
            data = {"removed": [], "removed_count": int(counted[1])}
            op.execute(events.update().where(events.c.seq == event.seq).values(data=data))
