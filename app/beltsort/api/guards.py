"""Refuse a caller whose role rules a route out, before its body or parameters are read."""

from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from beltsort.jobs.actions import permit


def action_of(route: APIRoute) -> str:
    """A route that changes something is named after its action, as `start_job` is."""
    if "GET" in (route.methods or ()):
        return "read"
    return "plan" if "plans" in route.tags else route.name.rpartition("_")[0]


def guard(route: APIRoute) -> None:
    answer, action = route.app, action_of(route)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        # A path that is open to anyone has no actor.
        if actor := scope["actor"]:
            permit(actor, action)
        await answer(scope, receive, send)

    route.app = guarded
