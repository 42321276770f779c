"""Who may do what. A role is one row, which names rows of `actions.ACTIONS`."""

from typing import TYPE_CHECKING, Literal

_VIEWER = ("read", "plan")
_SUBMITTER = (*_VIEWER, "submit", "continue", "withdraw")

# From the least to the most. None is every action, so a new one is the operator's alone.
ROLES: dict[str, tuple[str, ...] | None] = {
    "viewer": _VIEWER,
    "submitter": _SUBMITTER,
    "scheduler": (
        *_SUBMITTER, "start", "start_with_reading", "pause", "resume", "cancel", "check", "stop"
    ),
    "operator": None,
}  # fmt: skip

if TYPE_CHECKING:
    Role = str
else:
    Role = Literal[*ROLES]


def role_may(role: Role, action: str) -> bool:
    return (allowed := ROLES[role]) is None or action in allowed
