"""Give jobs a phase and arms a described stop, index the samples, and number events by commit."""

import json
import struct
import time
from collections import defaultdict
from itertools import pairwise
from typing import Any
from zlib import crc32

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
JSON = sa.JSON(none_as_null=True)
RESTORED = "The store is from a backup, and the arm may have made any number of moves since."

NEW_JOB_COLUMNS: dict[str, Any] = {
    "driver": sa.Text,
    "phase": sa.Text,
    "place": sa.BigInteger,
    "folded_label": sa.Text,
    "metadata": JSON,
    "from_job": sa.Text,
    "continued_by": sa.Text,
    "checked": JSON,
    "suspect": JSON,
    "reach": sa.BigInteger,
    "minimize": sa.Text,
    "seconds_left": sa.Double,
    "moving_seconds": sa.Double,
}
NEW_ARM_COLUMNS: dict[str, Any] = {
    "setup": JSON,
    "hosted": sa.Boolean,
    "offline_since": sa.Double,
    "stop": JSON,
    "stop_count": sa.BigInteger,
    "stop_arrived": sa.Double,
    "reset": JSON,
    "reset_confirmed": sa.Boolean,
    "last_job": sa.Text,
}

DESCRIBE_JOBS = """
UPDATE jobs SET
    driver = COALESCE((SELECT driver FROM arms WHERE name = jobs.arm), ''),
    place = 0,
    minimize = CASE WHEN strategy = 'fewest_moves' THEN 'moves' END,
    phase = CASE
        WHEN state = 'running' AND run IS NOT NULL AND moves_done < moves_total THEN 'moving'
        WHEN state = 'running' THEN 'checking'
        WHEN state = 'paused' AND may_auto_resume THEN 'interrupted'
        WHEN state = 'needs_attention' AND cause <> 'move_in_doubt' THEN 'awaiting_record'
        WHEN state = 'needs_attention' AND restored THEN 'belt_unknown'
        WHEN state = 'needs_attention' THEN 'in_doubt'
        WHEN state = 'cancelled' AND NOT certain THEN 'abandoned'
        ELSE state
    END
"""

# An event gets its number as its transaction commits, under a lock that lasts until the commit is
# visible. That all happens inside the server, so a frozen host can't hold the lock.
NUMBER_EVENTS_AT_COMMIT = (
    f"""
CREATE FUNCTION number_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock({int.from_bytes(b"belt")}, -1);
    UPDATE events SET seq = nextval(pg_get_serial_sequence('events', 'seq')) WHERE seq = NEW.seq;
    RETURN NULL;
END $$
""",
    "CREATE CONSTRAINT TRIGGER number_event AFTER INSERT ON events "
    "DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION number_event()",
)


def upgrade() -> None:
    upgrade_jobs()
    upgrade_arms()
    upgrade_events()
    index_samples()
    mark = op.create_table("restore_mark", sa.Column("restored", sa.Boolean, nullable=False))
    op.bulk_insert(mark, [{"restored": False}])
    op.create_table(
        "deliveries",
        sa.Column("endpoint", sa.Text, primary_key=True),
        sa.Column("last_id", sa.BigInteger, nullable=False),
        sa.Column("holder", sa.Text),
        sa.Column("lease_ends", sa.Double, nullable=False),
    )


def run(sql: str, **values: object) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(sql), values)


def upgrade_jobs() -> None:
    for name, kind in NEW_JOB_COLUMNS.items():
        op.add_column("jobs", sa.Column(name, kind))
    run(DESCRIBE_JOBS)
    run("UPDATE jobs SET detail = :why WHERE phase = 'belt_unknown'", why=RESTORED)
    run("UPDATE jobs SET restored = false WHERE finished_at IS NOT NULL")
    for (label,) in run("SELECT DISTINCT label FROM jobs WHERE label IS NOT NULL").all():
        fold = "UPDATE jobs SET folded_label = :folded WHERE label = :label"
        run(fold, folded=label.casefold(), label=label)
    op.drop_index("one_job_an_arm", "jobs")
    with op.batch_alter_table("jobs", table_kwargs={"sqlite_autoincrement": True}) as jobs:
        for name in ("driver", "phase", "place"):
            jobs.alter_column(name, nullable=False)
        for name in ("may_auto_resume", "certain"):
            jobs.drop_column(name)
    holding = sa.text("state IN ('running', 'paused', 'needs_attention')")
    op.create_index(
        "one_job_an_arm", "jobs", ["arm"], unique=True, sqlite_where=holding,
        postgresql_where=holding,
    )  # fmt: skip
    op.create_index("jobs_in_queue", "jobs", ["arm", "state", "place", "seq"])


def upgrade_arms() -> None:
    columns = [sa.column(name, kind) for name, kind in NEW_ARM_COLUMNS.items()]
    arms = sa.table("arms", sa.column("name"), *columns)
    for name, kind in NEW_ARM_COLUMNS.items():
        op.add_column("arms", sa.Column(name, kind))
    for arm in run("SELECT * FROM arms").all():
        setup = {
            "driver": arm.driver,
            "hardware": bool(arm.hardware),
            "keeps_record": arm.driver != "grbl",
            "auto_resume": bool(arm.auto_resume),
            "require_check": False,
            "minimize": None,
            "timing": None,
        }
        last_job = run(
            "SELECT id FROM jobs WHERE arm = :arm AND started_at IS NOT NULL "
            "AND finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT 1",
            arm=arm.name,
        ).scalar()
        values = {
            "setup": setup,
            # The service finds out that the host is gone, and tells the job.
            "hosted": True,
            "offline_since": None if arm.online else time.time(),
            "stop": stop_of(arm.name, arm.stop_cause) if arm.stop_cause else None,
            "stop_count": arm.last_stop,
            "stop_arrived": 0,
            "reset_confirmed": False,
            "last_job": last_job,
        }
        op.execute(arms.update().where(arms.c.name == arm.name).values(values))
    with op.batch_alter_table("arms") as table:
        for name in ("setup", "hosted", "stop_count", "stop_arrived", "reset_confirmed"):
            table.alter_column(name, nullable=False)
        # Without these, a host of release 1.0 can't read an arm, and so can't take one.
        for name in ("driver", "hardware", "auto_resume", "stop_cause"):
            table.drop_column(name)
        for name in ("last_command", "last_stop", "last_confirmed"):
            table.drop_column(name)


def stop_of(arm: str, detail: str) -> dict[str, Any]:
    """The stops since the last reset are in the log. One with a note says the most."""
    event = run(
        "SELECT at, actor, note FROM events WHERE arm = :arm AND event = 'stop' AND seq > "
        "COALESCE((SELECT max(seq) FROM events WHERE arm = :arm AND event = 'reset'), 0) "
        "ORDER BY note IS NULL, seq LIMIT 1",
        arm=arm,
    ).first()
    at, actor, note = tuple(event) if event else (None, "service", None)
    return {
        "at": at,
        "actor": actor,
        "note": note,
        "cause": "by_request" if detail == "The arm was stopped." else "arm_halted",
        "detail": detail,
        "locks": [],
        "confirmed": False,
    }


def upgrade_events() -> None:
    op.add_column("events", sa.Column("label", sa.Text))
    op.add_column("events", sa.Column("data", JSON))
    run("UPDATE events SET label = (SELECT label FROM jobs WHERE jobs.id = events.job)")
    op.create_index("events_by_time", "events", ["at"])
    if op.get_bind().dialect.name == "postgresql":
        for statement in NUMBER_EVENTS_AT_COMMIT:
            run(statement)


def index_samples() -> None:
    job = sa.ForeignKey("jobs.seq", ondelete="CASCADE")
    index = op.create_table(
        "sample_ids",
        sa.Column("bucket", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("job_seq", SERIAL, job, primary_key=True, autoincrement=False),
        sa.Column("ids", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    for seq in run("SELECT job_seq FROM batches WHERE ids IS NOT NULL").scalars().all():
        blob = bytes(run("SELECT ids FROM batches WHERE job_seq = :seq", seq=seq).scalar_one())
        (count,) = struct.unpack_from("<i", blob)
        texts = blob[4 * (count + 1) :].decode()
        buckets: defaultdict[int, list[str]] = defaultdict(list)
        for start, end in pairwise((0, *struct.unpack_from(f"<{count}i", blob, 4))):
            if (id := json.loads(texts[start:end])) is not None:
                buckets[crc32(id.encode()) % 512].append(texts[start:end])
        rows = [
            {"bucket": bucket, "job_seq": seq, "ids": "\n".join(["", *ids, ""])}
            for bucket, ids in buckets.items()
        ]
        op.bulk_insert(index, rows)
    op.create_index("sample_ids_by_job", "sample_ids", ["job_seq"])
