"""`beltsort certificate`."""

import json
import os
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID, uuid4

import typer

from beltsort.cli.sila import UUID_OID
from beltsort.errors import SetupError, quoted

if TYPE_CHECKING:
    from cryptography import x509

# Apple's systems accept no more.
_DAYS = 825
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def certificate(
    hosts: Annotated[
        list[str],
        typer.Argument(metavar="HOST...", help="The names or addresses that clients will use."),
    ],
    certificate: Annotated[Path, typer.Option(help="The file to write.")] = Path("beltsort.crt"),
    key: Annotated[Path, typer.Option(help="The file for its secret key.")] = Path("beltsort.key"),
    sila: Annotated[
        bool, typer.Option("--sila", help="Make it for `beltsort sila`, as SiLA 2 describes.")
    ] = False,
    uuid: Annotated[
        UUID | None, typer.Option(help="Like --sila, and keep this UUID, as for a renewal.")
    ] = None,
) -> None:
    """Write a self-signed certificate and its key, and print the lines for the configuration."""
    if taken := [path for path in (certificate, key) if path.exists()]:
        raise SetupError(f"{taken[0]} exists; move it away, or name another file")
    uuid = uuid or (uuid4() if sila else None)
    public, secret = _self_signed(hosts, uuid)
    with open(key, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(secret)
    try:
        with certificate.open("xb") as file:
            file.write(public)
    except OSError:
        key.unlink()
        raise
    if uuid:
        print(f"Wrote {certificate} and {key}, good for {_DAYS} days, for the SiLA server {uuid}.")
        return
    print(
        f"Wrote {certificate} and {key}, good for {_DAYS} days. Have each client trust the first, "
        "as with SSL_CERT_FILE.\nAdd these lines to the configuration, and restart the service:",
        file=sys.stderr,
    )
    print("\n[tls]")
    for name, path in (("certificate", certificate), ("key", key)):
        print(name, "=", json.dumps(str(path.absolute()), ensure_ascii=False))


def _self_signed(hosts: list[str], sila_server: UUID | None) -> tuple[bytes, bytes]:
    """Return a certificate for the hosts and for this machine, and its key, as PEM."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    names = [_name(host) for host in dict.fromkeys((*hosts, *_THIS_MACHINE))]
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    common_name = "SiLA2" if sila_server else str(names[0].value)[:64]
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    # A client's clock may be behind.
    start = now - timedelta(days=1)
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + timedelta(days=_DAYS))
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        # Whoever trusts it must not thereby trust its key to vouch for other sites.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
    )
    if sila_server:
        oid, text = x509.ObjectIdentifier(UUID_OID), str(sila_server).encode()
        builder = builder.add_extension(x509.UnrecognizedExtension(oid, text), critical=False)
    signed = builder.sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return signed.public_bytes(pem), secret


def _name(host: str) -> "x509.GeneralName":
    from cryptography import x509

    with suppress(ValueError):
        return x509.IPAddress(ip_address(host))
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*", host, re.ASCII):
        raise SetupError(
            f"{quoted(host)} is no host; give one such as bench.lab.example or 10.0.0.7"
        )
    return x509.DNSName(host)
