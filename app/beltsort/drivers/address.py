"""Where a device is connected: a serial port or a TCP bridge."""

import os
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

SOCKET = "socket://"


def _checked(port: str) -> str:
    if port.startswith(SOCKET):
        with suppress(ValueError):
            url = urlsplit(port)
            if url.hostname and url.port and "@" not in url.netloc:
                return f"{SOCKET}{url.netloc}"
    elif port.strip() and port.isprintable() and "://" not in port:
        return port
    raise ValueError("must be a device path, a COM name or socket://HOST:PORT")


Address = Annotated[str, AfterValidator(_checked)]
Baud = Annotated[int, Field(gt=0, le=12_000_000)]


def endpoint_of(port: str) -> str:
    """Return the same text for two spellings of one port, such as a device and a link to it."""
    if not port.startswith(SOCKET):
        return os.path.normcase(os.path.realpath(port))
    url = urlsplit(port)
    return f"{'127.0.0.1' if url.hostname == 'localhost' else url.hostname}:{url.port}"
