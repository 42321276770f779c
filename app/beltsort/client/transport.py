"""Send a request, and send it again only where a second copy can do no harm.

Reads, keyed submits and stops are `repeatable`. A second copy of any other action could undo what
someone did in between, so those are sent again only while no connection was made.
"""

import math
import ssl
import time
from collections.abc import Mapping

import httpx

from beltsort import __version__
from beltsort.client.addresses import is_local, service_address
from beltsort.client.answers import error_in
from beltsort.client.errors import ApiError, Unreachable
from beltsort.client.options import query_texts

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_CONNECT_SECONDS = 3


class Transport:
    """Holds the connections to one service, and applies the rules for repeats."""

    def __init__(self, url: str, token: str | None, timeout: float, retry_seconds: float) -> None:
        address = service_address(url)
        self._timeout = timeout
        self._retry_seconds = retry_seconds
        headers = {"User-Agent": f"beltsort/{__version__}"}
        if token:
            headers["Authorization"] = f"Bearer {header_text(token, 'token')}"
        # A stop must not wait for a free connection, nor an action meet one that is being closed.
        limits = httpx.Limits(max_connections=None, keepalive_expiry=2)
        # Loading the authorities is slow, and plain HTTP needs none.
        secure = address.scheme == "https"
        verify = _authorities() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._http = httpx.Client(
            base_url=address,
            headers=headers,
            limits=limits,
            verify=verify,
            # Given a transport, httpx leaves the environment's proxies out.
            transport=httpx.HTTPTransport(verify, limits=limits) if is_local(address) else None,
        )

    def close(self) -> None:
        self._http.close()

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
    ) -> httpx.Response:
        """Return a successful answer. No repeat begins later than `within` seconds from now."""
        silence = self._timeout if timeout is None else timeout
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
                return self._attempt(request)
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
            time.sleep(pause)

    def _attempt(self, request: httpx.Request) -> httpx.Response:
        try:
            response = self._http.send(request)
        except httpx.RequestError as error:
            if isinstance(error, httpx.RemoteProtocolError):
                # Its text may quote the peer, and a peer may echo the token.
                cause = "the connection broke off, or does not speak HTTP"
            else:
                cause = str(error).rstrip(".") or type(error).__name__
            message = f"No answer from {request.url.netloc.decode()}: {cause}."
            raise Unreachable(message, not isinstance(error, _NEVER_LEFT)) from None
        if not response.is_success:
            raise error_in(response)
        return response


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
