"""Who the caller is. It stands in front of all routes, so a new one needs a known caller."""

import hashlib
import hmac
import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from beltsort.api.problems import problem_response
from beltsort.config import Settings, is_loopback
from beltsort.errors import Refusal
from beltsort.jobs.model import Actor

if TYPE_CHECKING:
    from beltsort.api.oidc import Provider

_OPEN_PATHS = ("/", "/health", "/ready", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/dashboard/", "/docs/")
_STOPPING = re.compile(r"/v1/arms/[^/]+/stop")
_FORWARDING = frozenset(
    b"forwarded via x-forwarded-for x-forwarded-host x-forwarded-proto x-forwarded-port "
    b"x-forwarded-server x-forwarded-prefix x-real-ip x-client-ip true-client-ip "
    b"cf-connecting-ip".split()
)


def is_open(method: str, path: str) -> bool:
    """Whether it is served to a caller who is not known."""
    is_page = path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)
    return path == "/sign-in" or (is_page and method in ("GET", "HEAD"))


class UnknownKey(Refusal):
    """No key that is known has signed the token. The provider may have a new one."""

    def __init__(self) -> None:
        super().__init__("unauthorized", "The token is not signed by a known key. Sign in again.")


class Access:
    """Refuses a request, or puts its `Actor` in `scope["actor"]`.

    A token may be withdrawn or run out at any time, so a stream calls `scope["still_allowed"]`.
    """

    def __init__(
        self, app: ASGIApp, settings: Settings, provider: "Provider | None" = None
    ) -> None:
        self._provider = provider
        self._app = app
        self._settings = settings
        self._local = Actor(name="local", assumed_local=settings.assume_local_peers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: dict[bytes, bytes] = dict(scope["headers"])
        try:
            try:
                scope["actor"] = self._admit(scope, headers)
            except UnknownKey:
                assert self._provider
                await self._provider.refresh()
                scope["actor"] = self._admit(scope, headers)
            if "\0" in scope["path"]:
                raise Refusal("not_found", "No path holds a NUL. See /docs.")
        except Refusal as refusal:
            return await problem_response(refusal)(scope, receive, send)
        # A copy, or the scope would refer to itself and have to wait for the collector.
        scope["still_allowed"] = partial(self._allows, dict(scope), headers)
        if scope["method"] == "HEAD":
            # A copy, so that the server still knows to leave the body out.
            scope = {**scope, "method": "GET", "headers_only": True}
        return await self._app(scope, receive, send)

    def _admit(self, scope: Scope, headers: dict[bytes, bytes]) -> Actor | None:
        if not self._settings.knows_callers:
            self._require_local(scope, headers)
        if b"origin" in headers or b"sec-fetch-site" in headers:
            self._require_own_page(scope, headers)
        return self._actor(scope, headers) if self._settings.knows_callers else self._local

    def _allows(self, scope: Scope, headers: dict[bytes, bytes]) -> bool:
        try:
            self._admit(scope, headers)
        except Refusal:
            return False
        return True

    def _require_local(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        # A connection that was reset has no peer any more. Only a local one can reach loopback.
        peer = scope.get("client") or scope.get("server")
        if not (self._settings.assume_local_peers or (peer and is_loopback(peer[0]))):
            fault = "comes from another machine"
        elif not _is_loopback_host(headers.get(b"host", b"")):
            fault = "names a Host other than localhost"
        # nginx long spoke HTTP/1.0 by default, and added no header.
        elif not _FORWARDING.isdisjoint(headers) or scope["http_version"] == "1.0":
            fault = "comes through a proxy, or in HTTP/1.0 as from one"
        else:
            return
        raise Refusal(
            "not_local",
            f"The request {fault}, and with no tokens only local ones are served. "
            "Make a token with `beltsort token`.",
        )

    def _require_own_page(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        # Pages can't set either header, so both are the browser's own word.
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        site = headers.get(b"sec-fetch-site")
        host = headers.get(b"host", b"").decode("latin-1").lower()
        if origin in self._settings.cors_origins or site == b"same-origin":
            return
        if origin:
            allowed = site is None and origin in (f"http://{host}", f"https://{host}")
        else:
            link = headers.get(b"sec-fetch-mode") == b"navigate" and scope["method"] == "GET"
            allowed = site == b"none" or link
        if not allowed:
            raise Refusal("forbidden", "The request is from another site. Add it to cors_origins.")

    def _actor(self, scope: Scope, headers: dict[bytes, bytes]) -> Actor | None:
        if is_open(scope["method"], scope["path"]):
            return None
        scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not secret.strip():
            raise Refusal("unauthorized", "Send a token as `Authorization: Bearer TOKEN`.")
        digest = hashlib.sha256(secret.strip()).hexdigest()
        tokens = self._settings.tokens
        names = [name for name in tokens if hmac.compare_digest(digest, tokens[name].sha256)]
        if not names and self._provider and secret.count(b".") == 2:
            stopping = scope["method"] == "POST" and bool(_STOPPING.fullmatch(scope["path"]))
            return self._provider.actor(secret.strip().decode("latin-1"), stopping=stopping)
        if not names:
            raise Refusal("unauthorized", "The token is not known. Check it, or ask for a new one.")
        token = tokens[names[0]]
        return Actor(name=names[0], role=token.role, may_stop=token.may_stop)


class Cors(CORSMiddleware):
    def preflight_response(self, request_headers: Headers) -> Response:
        response = super().preflight_response(request_headers)
        if response.status_code == 200:
            return response
        detail = f"{bytes(response.body).decode()}. Check cors_origins, and what the page sends."
        return problem_response(Refusal("forbidden", detail))


@lru_cache(maxsize=64)
def _is_loopback_host(host: bytes) -> bool:
    try:
        name = urlsplit(f"//{host.decode()}").hostname or ""
    except ValueError:
        return False
    return b"@" not in host and is_loopback(name)
