"""Routes for those who run the service."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from beltsort import __version__
from beltsort.api.documenting import refusals, router_for
from beltsort.api.requests import actor_of, service_of
from beltsort.jobs.actions import ACTIONS
from beltsort.jobs.roles import role_may
from beltsort.planning import COMPILED
from beltsort.schemas import Caller, Health, Ready

router = router_for("service")


@router.get("/health")
async def get_health() -> Health:
    """The process is alive."""
    planner = "compiled" if COMPILED else "interpreted"
    return Health.model_validate({"status": "alive", "version": __version__, "planner": planner})


@router.get("/ready", openapi_extra=refusals("store_unavailable"))
async def get_ready(request: Request) -> Ready:
    """The store takes writes."""
    await service_of(request).check_store()
    return Ready(status="ready")


@router.get("/v1/me")
async def get_caller(request: Request) -> Caller:
    """Whose token this is, so that a page can show what it may do."""
    actor = actor_of(request)
    actions = [name for name in ACTIONS if role_may(actor.role, name)]
    if actor.may_stop and "stop" not in actions:
        actions.append("stop")
    return Caller(name=actor.name, role=actor.role, may_stop="stop" in actions, actions=actions)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(request: Request) -> Response:
    """Figures in Prometheus's text format."""
    text = await service_of(request).metrics_text()
    return Response(text, media_type="text/plain; version=0.0.4")
