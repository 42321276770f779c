"""Store readings, say how far each job is verified, and name two columns as the API does."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.alter_column("jobs", "suspect", new_column_name="failed_positions")
    op.alter_column("jobs", "revision", new_column_name="plan_revision")
    # An older check that passed may have had any tolerance, so it verifies nothing.
    op.add_column("jobs", sa.Column("verified", sa.Text, nullable=False, server_default="none"))
    op.execute("UPDATE jobs SET verified = 'failed' WHERE failed_positions IS NOT NULL")
    op.create_index("jobs_by_verified", "jobs", ["verified", "seq"])
    op.create_table(
        "readings",
        sa.Column("seq", SERIAL, primary_key=True),
        sa.Column("job_seq", SERIAL, sa.ForeignKey("jobs.seq", ondelete="CASCADE"), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("at", "actor", "action")),
        sa.Column("moves_done", sa.Integer, nullable=False),
        sa.Column("reading", sa.Text, nullable=False),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=False),
    )
    op.create_index("readings_by_job", "readings", ["job_seq", "seq"])
