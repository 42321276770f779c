"""Find out how long a request lay unread, as it does while its host is frozen or busy."""

import asyncio
import socket
import struct
import sys

# `tcpi_last_data_recv`, in milliseconds.
_SINCE_LAST_DATA = struct.Struct("52xI")
# Linux counts it in ticks of up to 10 ms. A request must never seem older than it is.
_MARGIN_SECONDS = 0.02


def seconds_unread(transport: asyncio.BaseTransport) -> float:
    """Return the age of the connection's newest bytes. It is 0 except on Linux."""
    if sys.platform != "linux":
        return 0
    peer = transport.get_extra_info("socket")
    info = peer.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_DATA.size)
    milliseconds: int = _SINCE_LAST_DATA.unpack(info)[0]
    return max(0, milliseconds / 1000 - _MARGIN_SECONDS)
