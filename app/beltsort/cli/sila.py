"""`beltsort sila`."""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from beltsort.cli.remote.connection import LOCAL_URL, Url
from beltsort.errors import SetupError

# Where the standard puts a server's UUID in its certificate.
UUID_OID = "1.3.6.1.4.1.58583"


def sila(
    certificate: Annotated[
        Path, typer.Option(metavar="FILE", help="As from `beltsort certificate --sila`.")
    ],
    key: Annotated[Path, typer.Option(metavar="FILE", help="The certificate's private key.")],
    url: Url = LOCAL_URL,
    host: Annotated[str, typer.Option(help="The address to bind.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to bind.")] = 50052,
    announce: Annotated[
        bool, typer.Option("--announce", help="Let schedulers discover it, by multicast DNS.")
    ] = False,
) -> None:
    """Run a SiLA 2 gateway to the service, for lab schedulers."""
    import asyncio
    import ssl
    from ipaddress import ip_address

    from beltsort.logs import configure_logs

    try:
        from beltsort.sila.server import serve
    except ModuleNotFoundError:
        raise SetupError("the gateway needs an extra: pip install 'beltsort[sila]'") from None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise SetupError(f"cannot use {certificate} with the key {key}: {error}") from None
    # An orderly end would tell callers that their commands were cancelled, while the jobs go on.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: os._exit(0))
    configure_logs("info", "text")
    chain = certificate.read_bytes()
    try:
        public = host != "localhost" and not ip_address(host).is_loopback
        asyncio.run(
            serve(
                url, host, port, public=public, uuid=_uuid(chain, port), chain=chain,
                key=key.read_bytes(), announce=announce,
            )
        )  # fmt: skip
    except ValueError as error:
        raise SetupError(str(error)) from None


def _uuid(chain: bytes, port: int) -> str:
    """Return the certificate's UUID, or else one that follows from this machine and port."""
    import socket
    import uuid

    from cryptography import x509

    for extension in x509.load_pem_x509_certificate(chain).extensions:
        if extension.oid.dotted_string == UUID_OID:
            # Some tools wrap the text in an ASN.1 string.
            return str(uuid.UUID(extension.value.public_bytes()[-36:].decode()))
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"sila://{socket.gethostname()}:{port}"))
