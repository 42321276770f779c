"""Put the routes, and what stands in front of them, together."""

from functools import cache
from typing import TYPE_CHECKING, cast

from fastapi import FastAPI
from fastapi.routing import APIRoute
from starlette.types import ASGIApp

from beltsort import __version__
from beltsort.api import arms, jobs, openapi, operations, plans, records, stream
from beltsort.api.access import Access, Cors
from beltsort.api.guards import guard
from beltsort.api.pages import add_pages
from beltsort.api.problems import answer_errors_as_problems
from beltsort.api.requests import BodyBudget
from beltsort.api.sign_in import add_sign_in
from beltsort.api.timing import Timing
from beltsort.config import Settings
from beltsort.service.service import Service

if TYPE_CHECKING:
    from beltsort.api.oidc import Provider

_DESCRIPTION = """\
Sorts a belt of laboratory samples by height, with an arm whose only move is to reverse a stretch \
of it. Positions are 1-based and inclusive, and times are UTC. Every error is \
`application/problem+json` with a stable `code`.
"""

# One flat list: matching through included routers costs a fifth of a poll.
_ROUTES = [
    route
    for resource in (jobs, arms, plans, records, stream, operations)
    for route in resource.router.routes
]
for _route in _ROUTES:
    guard(cast(APIRoute, _route))


def create_routes() -> FastAPI:
    """Enough to give the schema."""
    app = FastAPI(
        title="beltsort",
        version=__version__,
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        routes=_ROUTES,
    )
    app.openapi = cache(lambda: openapi.complete(app))  # type: ignore[method-assign]
    return app


def create_app(service: Service, settings: Settings, provider: "Provider | None" = None) -> ASGIApp:
    routes = create_routes()
    routes.state.service = service
    routes.state.body_budget = BodyBudget()
    add_pages(routes)
    add_sign_in(routes, provider)
    answer_errors_as_problems(routes)
    app: ASGIApp = Access(routes, settings, provider)
    if settings.cors_origins:
        # Outside, since a preflight carries no token and a page must be able to read a refusal.
        app = Cors(
            app,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=[
                "Authorization",
                "Idempotency-Key",
                "If-Match",
                "If-None-Match",
                "Last-Event-ID",
            ],
            # Browsers ask for this before a public page may call an address inside the lab.
            allow_private_network=True,
            expose_headers=[
                "ETag",
                "Location",
                "Retry-After",
                "Moves-Done",
                "Belt-Certain",
                "Belt-Verified",
            ],
        )
    return Timing(app, service.metrics.requests)
