"""Errors meant for people, sorted by whose fault they are."""

from collections.abc import Mapping
from typing import NamedTuple

# The stable codes of the API, each with its HTTP status.
STATUS_OF = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_local": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "upload_stalled": 408,
    "wrong_state": 409,
    "belt_mismatch": 409,
    "check_required": 409,
    "locked_out": 409,
    "deleted": 410,
    "stale": 412,
    "too_large": 413,
    "invalid_input": 422,
    "ambiguous_sheet": 422,
    "ambiguous_reading": 422,
    "key_reused": 422,
    "out_of_reach": 422,
    "queue_full": 429,
    "internal": 500,
    "busy": 503,
    "store_unavailable": 503,
}


class Choice(NamedTuple):
    """One answer to the question that a refusal asks: send `option` again with this `value`."""

    option: str
    value: str
    label: str


class Refusal(Exception):
    """A request that is turned down. `detail` names the place and the remedy.

    `params` has its facts for programs, and `remedies` the actions that lead on.
    """

    def __init__(
        self,
        code: str,
        detail: str,
        choices: tuple[Choice, ...] = (),
        *,
        params: Mapping[str, object] | None = None,
        remedies: tuple[str, ...] = (),
    ) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.choices = choices
        self.params = dict(params or {})
        self.remedies = remedies

    def __str__(self) -> str:
        return self.detail


class SetupError(Exception):
    """The configuration or the machine keeps a command from starting."""


def invalid(detail: str, **params: object) -> Refusal:
    return Refusal("invalid_input", detail, params=params)


def quoted(text: str, limit: int = 40) -> str:
    """Users' text for a message: short, on one line and safe to encode."""
    return repr(text[:limit]) + ("..." if len(text) > limit else "")
