"""The schema. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

metadata = MetaData()

# SQLite numbers rows by itself only in a column typed INTEGER.
_Serial = BigInteger().with_variant(Integer, "sqlite")
_Json = JSON(none_as_null=True)
_holding = text("state IN ('running', 'paused', 'needs_attention')")


class _Words(TypeDecorator[str]):
    """Text from a person or a device. What no database can hold must not cost us a stop."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: object) -> str | None:
        return value and value.replace("\0", "?").encode(errors="replace").decode()


def _of_job() -> Column[int]:
    return Column(
        "job_seq", _Serial, ForeignKey("jobs.seq", ondelete="CASCADE"), primary_key=True,
        autoincrement=False,
    )  # fmt: skip


arms = Table(
    "arms",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("setup", _Json, nullable=False),
    Column("hosted", Boolean, nullable=False),
    Column("online", Boolean, nullable=False),
    Column("offline_cause", _Words),
    Column("offline_since", Double),
    Column("sensor_fault", _Words),
    Column("stop", _Json),
    Column("stop_count", BigInteger, nullable=False),
    Column("stop_arrived", Double, nullable=False),
    Column("reset", _Json),
    Column("reset_confirmed", Boolean, nullable=False),
    Column("last_job", Text),
    Column("term", BigInteger, nullable=False),
    Column("description", _Words),
    Column("slots", BigInteger),
    Column("reach", BigInteger),
    Column("move_seconds", Double),
    Column("last_seen_at", Text),
)

jobs = Table(
    "jobs",
    metadata,
    Column("seq", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("arm", Text, nullable=False),
    Column("driver", Text, nullable=False),
    Column("label", Text),
    # The databases differ in which letters they can compare without regard to case.
    Column("folded_label", Text),
    Column("options", _Json),
    Column("from_job", Text),
    Column("continued_by", Text),
    Column("place", BigInteger, nullable=False),
    Column("strategy", Text, nullable=False),
    Column("reach", BigInteger),
    Column("minimize", Text),
    Column("source", _Json),
    Column("phase", Text, nullable=False),
    # It follows from the phase, and is here for queries.
    Column("state", Text, nullable=False),
    Column("cause", Text),
    Column("detail", _Words),
    Column("requested", Text),
    Column("restored", Boolean, nullable=False),
    Column("checked", _Json),
    Column("failed_positions", _Json),
    # It follows from those two and the phase, and is here for queries.
    Column("verified", Text, nullable=False, server_default="none"),
    Column("doubted", _Json),
    Column("positions_read", Integer, nullable=False, server_default="0"),
    Column("slips", Integer, nullable=False, server_default="0"),
    Column("run", Text),
    Column("plan_revision", Integer, nullable=False),
    Column("sample_count", Integer, nullable=False),
    Column("moves_done", Integer, nullable=False),
    Column("moves_total", Integer, nullable=False),
    Column("next_a", Integer),
    Column("next_b", Integer),
    Column("move_seconds", Double),
    Column("moving_seconds", Double),
    Column("seconds_left", Double),
    Column("created_at", Text, nullable=False),
    Column("started_at", Text),
    Column("finished_at", Text),
    Index("jobs_by_arm", "arm", "seq"),
    Index("jobs_by_arm_and_state", "arm", "state", "seq"),
    Index("jobs_by_label", "label", "seq"),
    Index("jobs_in_queue", "arm", "state", "place", "seq"),
    Index("jobs_by_state", "state", "seq"),
    Index("jobs_by_verified", "verified", "seq"),
    Index("one_job_an_arm", "arm", unique=True, sqlite_where=_holding, postgresql_where=_holding),
    sqlite_autoincrement=True,
)

# Batches and plans lie outside the job's row, so that a move's commit stays small.
batches = Table(
    "batches",
    metadata,
    _of_job(),
    Column("final_order", LargeBinary, nullable=False),
    Column("heights", LargeBinary, nullable=False),
    Column("ids", LargeBinary),
)

plans = Table(
    "plans",
    metadata,
    _of_job(),
    Column("base", Integer, nullable=False),
    Column("belt", LargeBinary, nullable=False),
    Column("moves", LargeBinary, nullable=False),
    # The belt before the first move, once `belt` is a later one.
    Column("first_belt", LargeBinary),
)

finished_moves = Table(
    "finished_moves",
    metadata,
    _of_job(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("finished_at", Text, nullable=False),
    sqlite_with_rowid=False,
)

readings = Table(
    "readings",
    metadata,
    Column("seq", _Serial, primary_key=True),
    Column("job_seq", _Serial, ForeignKey("jobs.seq", ondelete="CASCADE"), nullable=False),
    Column("at", Text, nullable=False),
    Column("actor", _Words, nullable=False),
    Column("action", Text, nullable=False),
    Column("moves_done", Integer, nullable=False),
    Column("reading", Text, nullable=False),
    Column("result", _Json, nullable=False),
    Index("readings_by_job", "job_seq", "seq"),
)

# See `jobs.sample_index`.
sample_ids = Table(
    "sample_ids",
    metadata,
    Column("bucket", Integer, primary_key=True, autoincrement=False),
    _of_job(),
    Column("ids", Text, nullable=False),
    Index("sample_ids_by_job", "job_seq"),
    sqlite_with_rowid=False,
)

# Events and keys outlive a deleted job. An event's `seq` is its id, and grows in commit order:
# SQLite has one writer at a time, and on PostgreSQL a trigger gives it out as the commit is made.
events = Table(
    "events",
    metadata,
    Column("seq", _Serial, primary_key=True),
    Column("at", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("job", Text),
    Column("arm", Text, nullable=False),
    Column("actor", _Words, nullable=False),
    Column("note", _Words),
    Column("detail", _Words),
    Column("label", Text),
    Column("data", _Json),
    Index("events_by_time", "at"),
    Index("events_by_arm", "arm", "seq"),
    Index("events_by_job", "job", "seq"),
)

# One row for each webhook or alert endpoint. See `store.deliveries`.
deliveries = Table(
    "deliveries",
    metadata,
    Column("endpoint", Text, primary_key=True),
    Column("last_id", BigInteger, nullable=False),
    Column("holder", Text),
    Column("lease_ends", Double, nullable=False),
)

# The events that an endpoint is still owed, although its `last_id` is past them.
refused_events = Table(
    "refused_events",
    metadata,
    Column("endpoint", Text, primary_key=True),
    Column("event_seq", BigInteger, primary_key=True, autoincrement=False),
)

# See `store.tallies`. A day is a date in UTC, and its week is the date of its Monday.
tallies = Table(
    "tallies",
    metadata,
    Column("day", Text, primary_key=True),
    Column("arm", Text, primary_key=True),
    Column("figure", Text, primary_key=True),
    Column("week", Text, nullable=False),
    Column("amount", Double, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("job", Text, nullable=False),
    Index("keys_by_job", "job"),
)

# One row, rewritten to learn whether the store takes writes.
probe = Table("probe", metadata, Column("at", Text, nullable=False))

# One row, which every copy of the store shares. Hosts keep their records under it.
identity = Table("identity", metadata, Column("id", Text, nullable=False))

# See `jobs.restores`.
marks = Table(
    "marks",
    metadata,
    Column("arm", Text, primary_key=True),
    Column("record", Text, primary_key=True),
    Column("mark", BigInteger, nullable=False),
)

# One row, which is set in a backup. The first host to open the store acts on it and clears it.
restore_mark = Table("restore_mark", metadata, Column("restored", Boolean, nullable=False))
