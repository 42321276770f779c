"""Keep what an arm says of itself, and how a belt lay before it was corrected."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("arms", sa.Column("description", sa.Text))
    op.add_column("plans", sa.Column("first_belt", sa.LargeBinary))
