"""Open the service's port, with its TLS and room for many connections."""

import socket
import ssl
import sys
from contextlib import suppress

from beltsort.api.connections import PIECE_BYTES
from beltsort.config import Settings, Tls
from beltsort.errors import SetupError


def tls_context(files: Tls | None) -> ssl.SSLContext | None:
    if files is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        # With no password given, OpenSSL would wait for one at the terminal.
        context.load_cert_chain(files.certificate, files.key, password="")
    except OSError as error:
        raise SetupError(
            f"tls: can't use {files.certificate} with {files.key} ({error.strerror}); "
            "they must be a matching pair of PEM files, and the key must have no password"
        ) from None
    return context


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except (OSError, UnicodeError, TypeError) as error:
        raise SetupError(
            f"can't listen on {settings.host}:{settings.port} ({error}); "
            "choose another --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # The system would otherwise hold megabytes for each reader, and hide a slow one's progress.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * PIECE_BYTES)
    return listener


def raise_file_limit() -> int:
    """Return how many files may be open. The usual 1,024 would leave room for few long polls."""
    wanted = 65_536
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    if hard != resource.RLIM_INFINITY:
        wanted = min(hard, wanted)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
