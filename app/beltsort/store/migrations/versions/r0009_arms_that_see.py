"""Keep what a job needs on an arm that sees, and why an arm's sensor can't be used."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("arms", sa.Column("sensor_fault", sa.Text))
    op.add_column("jobs", sa.Column("doubted", sa.JSON(none_as_null=True)))
    for name in ("positions_read", "slips"):
        op.add_column("jobs", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
