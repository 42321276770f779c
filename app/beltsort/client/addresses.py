"""Where a request goes: the service's URL, and the paths below it."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from urllib.parse import quote

import httpx


def service_address(url: str) -> httpx.URL:
    """Check the URL. The errors never quote it, in case someone has put a token there."""
    with suppress(httpx.InvalidURL, UnicodeError):
        address = httpx.URL(url)
        # The resolver would raise this later, on an empty or overlong part.
        address.raw_host.decode().encode("idna")
        if address.userinfo or address.query or address.fragment:
            raise ValueError("The service's URL takes no password or query. Give a token apart.")
        port_fits = address.port is None or 0 < address.port < 2**16
        if address.scheme in ("http", "https") and address.host and port_fits:
            return address
    raise ValueError("The service's URL must be like http://HOST:PORT or https://HOST.")


def is_local(address: httpx.URL) -> bool:
    try:
        ip = ip_address(address.host)
    except ValueError:
        return address.host.rstrip(".").rpartition(".")[2] == "localhost"
    return ip.is_unspecified or ((isinstance(ip, IPv6Address) and ip.ipv4_mapped) or ip).is_loopback


def job_path(job: str, part: str = "") -> str:
    return f"/v1/jobs/{_segment(job, 'the id of a job')}/{part}".removesuffix("/")


def arm_path(arm: str, part: str = "") -> str:
    return f"/v1/arms/{_segment(arm, 'the name of an arm')}/{part}".removesuffix("/")


def events_path(job: str | None, query: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """Prefer the job's own route, which tells an unknown job from one with no such events."""
    if job is not None and query.get("arm") is not None:
        raise ValueError("Give either a job or an arm.")
    if job is not None and query.get("since") is None and query.get("wait") is None:
        return job_path(job, "events"), dict(query)
    return "/v1/events", {**query, "job": job}


def _segment(name: str, what: str) -> str:
    # These would lead to another route. Escaping is no help: servers undo it before they route.
    if name in ("", ".", "..") or "/" in name:
        raise ValueError(f"{name[:40]!r} is not {what}.")
    return quote(name, safe="")
