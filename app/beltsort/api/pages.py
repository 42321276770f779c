"""The dashboard's files and the API docs. Neither needs the internet."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

_DASHBOARD = Path(__file__).parent.parent / "dashboard"
# Framed by another site, either page could be made to take a click that moves an arm.
_UNFRAMED = "frame-ancestors 'none'"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    f"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; {_UNFRAMED}"
)
# Asked for afresh each time, so that an upgrade never mixes old files with new.
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}


class _Files(StaticFiles):
    def file_response(self, *arguments, **options) -> Response:  # type: ignore[no-untyped-def]
        response = super().file_response(*arguments, **options)
        response.headers.update(_HEADERS | {"Content-Security-Policy": _POLICY})
        if response.media_type == "image/svg+xml":
            # A browser asks for the icon at each change of address, on a connection kept for STOP.
            response.headers["Cache-Control"] = "max-age=86400"
        return response


def add_pages(app: FastAPI) -> None:
    # Windows may have .js registered as plain text, which browsers won't run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/dashboard", _Files(directory=_DASHBOARD))
    app.mount("/docs/static", _Files(packages=[("fastapi_offline", "static")]))

    @app.get("/", include_in_schema=False)
    async def dashboard() -> Response:
        headers = _HEADERS | {"Content-Security-Policy": _POLICY}
        return FileResponse(_DASHBOARD / "index.html", headers=headers)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        page = get_swagger_ui_html(
            openapi_url="openapi.json",
            title="beltsort API",
            swagger_js_url="docs/static/swagger-ui-bundle.js",
            swagger_css_url="docs/static/swagger-ui.css",
            swagger_favicon_url="docs/static/favicon.png",
            swagger_ui_parameters={"validatorUrl": None},
        )
        page.headers["Content-Security-Policy"] = _UNFRAMED
        return page
