"""Debian's glewlwyd, a real OpenID Connect provider, on loopback and with a store of its own."""

import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.tools import eventually, require

PASSWORD = "correct horse"
CLIENT_SECRET = "the-secret-of-the-client"
_SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_SHARED = Path("/usr/share/glewlwyd")
_CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="http://localhost:{port}"
login_url="login.html"
api_prefix="api"
log_mode="console"
log_level="INFO"
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
hash_algorithm="SHA512"
static_files_path="{folder}/webapp/"
static_files_mime_types=(
  {{extension=".html" mime_type="text/html"}},
  {{extension=".json" mime_type="application/json"}},
  {{extension=".css" mime_type="text/css"}},
  {{extension=".js" mime_type="application/javascript"}}
)
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
database={{type="sqlite3" path="{folder}/store.db"}}
"""


class Glewlwyd:
    """It insists on PKCE. Its name is localhost, so it is another site than 127.0.0.1."""

    def __init__(self, admin, process):
        self._admin, self.process = admin, process
        self.issuer = f"{admin.base_url}oidc"
        # The account that the package's schema comes with.
        self._send("POST", "auth/", username="admin", password="password")
        users = admin.get("mod/user/database").json()
        users["parameters"]["data-format"]["groups"] = {
            "multiple": True,
            "read": True,
            "write": True,
        }
        self._send("PUT", "mod/user/database", **users)
        self._send("PUT", "mod/user/database/reset")
        self._send("POST", "mod/plugin/", **self._plugin(3600))

    def renew_key(self, token_seconds):
        self._send("PUT", "mod/plugin/oidc", **self._plugin(token_seconds))
        self._send("PUT", "mod/plugin/oidc/reset")

    def add_user(self, name, *groups):
        self._send(
            "POST", "user/", username=name, password=PASSWORD, scope=["openid"], groups=groups
        )

    def add_client(self, redirect_uri):
        self._send(
            "POST",
            "client/",
            client_id="beltsort",
            name="beltsort",
            confidential=True,
            password=CLIENT_SECRET,
            redirect_uri=[redirect_uri],
            authorization_type=["code", "refresh_token"],
            token_endpoint_auth_method=["client_secret_basic"],
            scope=[],
        )

    def _plugin(self, token_seconds):
        key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        claims = {"groups": "groups", "preferred_username": "username"}
        parameters = {
            "iss": self.issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": key.private_bytes(pem, *plain).decode(),
            "cert": public.decode(),
            "jwks-show": True,
            "access-token-duration": token_seconds,
            "refresh-token-duration": 3600,
            "code-duration": 600,
            "auth-type-code-enabled": True,
            "auth-type-refresh-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "allowed-scope": ["openid"],
            "claims": [
                {"name": name, "user-property": field, "type": "string", "mandatory": True}
                for name, field in claims.items()
            ],
        }
        return {"module": "oidc", "name": "oidc", "parameters": parameters}

    def _send(self, method, path, **body):
        response = self._admin.request(method, path, json=body or None)
        assert response.is_success, f"{path}: {response.status_code} {response.text}"


@contextmanager
def glewlwyd(folder):
    program = require("glewlwyd")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with closing(sqlite3.connect(folder / "store.db")) as store:
        store.executescript(_SCHEMA.read_text())
    # It serves no links, of which the package's pages have several.
    pages = folder / "webapp"
    shutil.copytree(
        _SHARED / "webapp", pages, ignore=shutil.ignore_patterns("config.json", "*.map", "fonts")
    )
    shutil.copy(_SHARED / "templates/config.json", pages)
    (config := folder / "glewlwyd.conf").write_text(_CONFIG.format(port=port, folder=folder))
    with (
        (folder / "glewlwyd.log").open("wb") as log,
        subprocess.Popen([program, f"--config-file={config}"], stdout=log, stderr=log) as process,
        httpx.Client(
            base_url=f"http://localhost:{port}/api/", trust_env=False, timeout=60
        ) as admin,
    ):

        def listens():
            assert process.poll() is None, (folder / "glewlwyd.log").read_text()
            with suppress(httpx.TransportError):
                return admin.get("auth/")

        try:
            eventually(listens)
            yield Glewlwyd(admin, process)
        finally:
            process.kill()
