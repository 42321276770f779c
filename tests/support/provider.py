"""A stand-in for an OpenID Connect provider, which can sign anything, hang and change its keys."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives.asymmetric import ec


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


class Provider(ThreadingHTTPServer):
    """Its token endpoint keeps what it was sent in `grants`, and answers with `tokens`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key, self.tokens, self.grants, self.requests = new_key(), {}, [], 0
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client may have left while it hung."""

    def config(self, extra=""):
        return (
            f"[oidc]\nissuer = '{self.issuer}'\nclient_id = 'beltsort'\n{extra}\n"
            "roles = { operators = 'operator', staff = 'viewer' }\n"
        )

    def token(self, seconds=600, key=None, algorithm="ES256", **claims):
        """A claim that is None is left out."""
        usual = {"iss": self.issuer, "aud": "beltsort", "sub": "u-1", "groups": ["operators"]}
        claims = usual | {"exp": int(time.time() + seconds)} | claims
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, None if algorithm == "none" else key or self.key, algorithm)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        if self.path == "/jwks_uri":
            key = jwt.algorithms.ECAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            return self._answer({"keys": [{"kty": "unheard-of"}, key]})
        names = ("jwks_uri", "authorization_endpoint", "token_endpoint")
        endpoints = {name: f"{provider.issuer}/{name}" for name in names}
        return self._answer({"issuer": provider.issuer} | endpoints)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.grants.append(form | {"authorization": self.headers["Authorization"]})
        self._answer(self.server.tokens)

    def _answer(self, value):
        self.server.requests += 1
        self.server.answering.wait()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass
