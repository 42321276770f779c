"""Keep each stop and lock-out that holds, and give an arm's stop an id."""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    arms = sa.table("arms", sa.column("name"), sa.column("stop", sa.JSON(none_as_null=True)))
    for name, stop in op.get_bind().execute(arms.select().where(arms.c.stop.is_not(None))).all():
        orders = [order_of(stop, lock, locked=True) for lock in stop["locks"]]
        orders = orders or [order_of(stop, stop, locked=False)]
        stop = {"id": secrets.token_hex(8), "orders": orders, "confirmed": stop["confirmed"]}
        op.execute(arms.update().where(arms.c.name == name).values(stop=stop))


def order_of(stop: dict[str, Any], sent: dict[str, Any], *, locked: bool) -> dict[str, Any]:
    return {
        "id": secrets.token_hex(8),
        "at": sent["at"],
        "actor": sent["actor"],
        "holder": sent["actor"],
        "note": sent["note"],
        "locked": locked,
        "cause": stop["cause"],
        "detail": stop["detail"],
    }
