"""Give the store an identity and its hosts marks, and distrust the belts that may not be real."""

import hashlib
import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

RESTORED = "The store is from a backup, and the arm may have made any number of moves since."


def upgrade() -> None:
    identity = op.create_table("identity", sa.Column("id", sa.Text, nullable=False))
    op.bulk_insert(identity, [{"id": new_identity()}])
    op.create_table(
        "marks",
        sa.Column("arm", sa.Text, primary_key=True),
        sa.Column("record", sa.Text, primary_key=True),
        sa.Column("mark", sa.BigInteger, nullable=False),
    )
    # Release 1.0 marked a backup on its jobs. That column now says that a job's belt is distrusted.
    run("UPDATE restore_mark SET restored = true WHERE EXISTS (SELECT 1 FROM jobs WHERE restored)")
    run("UPDATE jobs SET restored = false WHERE restored")
    run(
        "UPDATE jobs SET phase = 'belt_unknown', cause = 'move_in_doubt', detail = :why "
        "WHERE phase = 'from_backup'",
        why=RESTORED,
    )
    # Release 1.0, which timed no moves, did not note whether a simulator made a job's moves.
    run(
        "UPDATE jobs SET restored = true WHERE moving_seconds IS NULL AND moves_done > 0 "
        "AND state IN ('cancelled', 'failed') AND driver <> 'simulated' AND continued_by IS NULL"
    )


def new_identity() -> str:
    """A copy from before this upgrade that is put back in the same place gets the same one."""
    first = run("SELECT at FROM events ORDER BY seq LIMIT 1").scalar() or secrets.token_hex()
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    place = "SELECT file FROM pragma_database_list" if on_sqlite else "SELECT current_database()"
    port = op.get_bind().engine.url.port
    return hashlib.sha256(f"{run(place).scalar()} {port} {first}".encode()).hexdigest()[:16]


def run(sql: str, **values: object) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(sql), values)
