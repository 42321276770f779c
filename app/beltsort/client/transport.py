"""Send a request, and send it again only where a second copy can do no harm.

Reads, keyed submits and stops are `repeatable`. A second copy of any other action could undo what
someone did in between, so those are sent again only while no connection was made.
"""

import math
import ssl
import time
from collections.abc import Mapping
from typing import Any

import httpx

from beltsort import __version__
from beltsort.client.addresses import is_local, service_address
from beltsort.client.answers import error_in
from beltsort.client.errors import ApiError, Unreachable
from beltsort.client.options import query_texts
from beltsort.client.steps import Pause, Steps

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_CONNECT_SECONDS = 3


def http_settings(url: str, token: str | None, direct: type) -> dict[str, Any]:
    """Return the arguments for either of httpx's clients. `direct` is its class of transport."""
    address = service_address(url)
    headers = {"User-Agent": f"beltsort/{__version__}"}
    if token:
        headers["Authorization"] = f"Bearer {header_text(token, 'token')}"
    # A stop must not wait for a free connection, nor an action meet one that is being closed.
    limits = httpx.Limits(max_connections=None, keepalive_expiry=2)
    # Loading the authorities is slow, and plain HTTP needs none.
    secure = address.scheme == "https"
    verify = _authorities() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return {
        "base_url": address,
        "headers": headers,
        "limits": limits,
        "verify": verify,
        # Given a transport, httpx leaves the environment's proxies out.
        "transport": direct(verify, limits=limits) if is_local(address) else None,
    }


class Transport:
    """Builds the requests for one service, and applies the rules for repeats."""

    def __init__(
        self, http: httpx.Client | httpx.AsyncClient, timeout: float, retry_seconds: float
    ) -> None:
        self._http = http
        self.timeout = timeout
        self._retry_seconds = retry_seconds

    def send(
        self,
        method: str,
        path: str,
        *,
        repeatable: bool,
        query: Mapping[str, object] | None = None,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        within: float = math.inf,
    ) -> Steps[httpx.Response]:
        """Return a successful answer. No repeat begins later than `within` seconds from now."""
        silence = self.timeout if timeout is None else timeout
        request = self._http.build_request(
            method,
            path,
            params=query_texts(query or {}),
            content=body,
            headers=headers,
            timeout=httpx.Timeout(silence, connect=min(silence, _CONNECT_SECONDS)),
        )
        deadline, backoff, arrived = time.monotonic() + within, 0.05, False
        while True:
            try:
                return _successful(request, (yield request))
            except (ApiError, Unreachable) as error:
                if not may_pass(error):
                    raise
                # A 503 counts too: a store can fail after it has committed.
                arrived = arrived or isinstance(error, ApiError) or error.may_have_arrived
                if isinstance(error, Unreachable):
                    error.may_have_arrived = arrived
                # From the first failure, so that a long upload gets its repeats too.
                deadline = min(deadline, time.monotonic() + self._retry_seconds)
                pause, backoff = pause_after(error, backoff), min(2 * backoff, 1)
                if (arrived and not repeatable) or time.monotonic() + pause > deadline:
                    raise
            yield Pause(pause)


def _successful(
    request: httpx.Request, outcome: httpx.Response | httpx.RequestError
) -> httpx.Response:
    if isinstance(outcome, httpx.Response):
        if outcome.is_success or (
            outcome.status_code == 304 and "if-none-match" in request.headers
        ):
            return outcome
        raise error_in(outcome)
    if isinstance(outcome, httpx.RemoteProtocolError):
        # Its text may quote the peer, and a peer may echo the token.
        cause = "the connection broke off, or does not speak HTTP"
    else:
        cause = str(outcome).rstrip(".") or type(outcome).__name__
    message = f"No answer from {request.url.netloc.decode()}: {cause}."
    raise Unreachable(message, not isinstance(outcome, _NEVER_LEFT))


def _authorities() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        # The error names neither the file nor the variable.
        raise type(error)(error.errno, f"Can't load SSL_CERT_FILE: {error.strerror}") from None


def may_pass(error: ApiError | Unreachable) -> bool:
    return isinstance(error, Unreachable) or error.problem.status == 503


def pause_after(error: Exception | None, least: float) -> float:
    return max(least, error.retry_after or 0) if isinstance(error, ApiError) else least


def header_text(value: str, what: str) -> str:
    """Check a header's value here, because httpx's own error would quote a token."""
    value = value.strip()
    if not (value and value.isascii() and value.isprintable()):
        raise ValueError(f"The {what} must be one line of ASCII text.")
    return value
