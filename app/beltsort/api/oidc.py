"""An OpenID Connect provider: its keys, and whom a token that it has signed stands for."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
import jwt
from cachetools import TTLCache

from beltsort.api.access import UnknownKey
from beltsort.config import RESERVED_ACTORS, Oidc, is_loopback, is_secure
from beltsort.errors import Refusal, SetupError
from beltsort.jobs.model import ARM, Actor
from beltsort.jobs.roles import ROLES, role_may

log = logging.getLogger(__name__)

# For so long after a sign-in has run out, it still stops an arm.
SHIFT_SECONDS = 12 * 3600
# A key that the provider has withdrawn is refused after at most this long.
KEYS_SECONDS = 300.0
# However many unknown keys turn up, the provider is left alone for this long between two fetches.
_REST_SECONDS = 1
_ANSWER_SECONDS = 5
# The provider's clock may be this far ahead.
_LEEWAY_SECONDS = 60
# None with a shared secret, since a public key could then be passed off as one.
_ALGORITHMS = [
    "EdDSA",
    *(kind + bits for kind in ("RS", "PS", "ES") for bits in ("256", "384", "512")),
]
_ENDPOINTS = ("jwks_uri", "authorization_endpoint", "token_endpoint")

Json = dict[str, Any]


class Provider:
    """Checks tokens against keys in memory, so that a known caller never waits for the provider."""

    def __init__(self, table: Oidc) -> None:
        self.table = table
        self.endpoints: dict[str, str] = {}
        self._keys: list[jwt.PyJWK] = []
        # Those that were current within a shift, which are still good for a stop.
        self._recent_keys: TTLCache[str, jwt.PyJWK] = TTLCache(64, SHIFT_SECONDS)
        self._wanted, self._fetched = asyncio.Event(), asyncio.Event()
        self._failing = False
        local = is_loopback(urlsplit(table.issuer).hostname or "")
        try:
            self._http = httpx.AsyncClient(trust_env=not local, verify=httpx.create_ssl_context())
        except OSError as error:
            raise SetupError(f"oidc: can't load SSL_CERT_FILE: {error}") from None

    def actor(self, token: str, *, stopping: bool = False) -> Actor:
        """With `stopping`, a token that has lately run out gives an actor who can do only that."""
        audience = self.table.audience or self.table.client_id
        try:
            claims, current = self.claims(token, audience), True
        except UnknownKey:
            if not stopping:
                raise
            claims, current = self.claims(token, audience, [*self._recent_keys.values()]), False
        age = time.time() - claims["exp"]
        if not age < (SHIFT_SECONDS if stopping else 0):
            raise Refusal("unauthorized", "The sign-in has run out. Sign in again.")
        name, role = _name_in(claims), self._role_in(claims)
        if role is None:
            raise Refusal("forbidden", f"{name} is in no group that has a role here. Ask for one.")
        may_stop = role_may(role, "stop")
        if may_stop and not (current and age < 0):
            role = "viewer"
        identity = json.dumps([claims["iss"], claims["sub"]])
        return Actor(name=name, role=role, may_stop=may_stop, identity=identity)

    def claims(self, token: str, audience: str, keys: list[jwt.PyJWK] | None = None) -> Json:
        """Check all but whether the token has run out."""
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") not in _ALGORITHMS:
                raise jwt.InvalidAlgorithmError("Its algorithm is not one with a public key")
            # Some providers name no key, so each is tried.
            for key in self._keys if keys is None else keys:
                with suppress(jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
                    claims = jwt.decode(
                        token,
                        key,
                        algorithms=_ALGORITHMS,
                        audience=audience,
                        issuer=[self.table.issuer],
                        leeway=_LEEWAY_SECONDS,
                        options={"require": ["exp", "sub"], "verify_exp": False},
                    )
                    return claims | {"exp": float(claims["exp"])}
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
            raise Refusal("unauthorized", f"The token is not valid: {str(error)[:100]}.") from None
        raise UnknownKey

    async def refresh(self) -> None:
        """Have the keys and endpoints fetched anew, and wait a little for them."""
        self._wanted.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._fetched.wait(), _REST_SECONDS + 2)
        if not self.endpoints:
            raise Refusal(
                "busy", "The sign-in provider can't be reached. Try again, or use a token."
            )

    async def follow(self) -> None:
        """Fetch the keys now, at intervals, and when `refresh` asks."""
        while True:
            self._wanted.clear()
            try:
                await self._fetch()
                self._failing = False
            except (Refusal, jwt.PyJWTError, LookupError, ValueError, TypeError) as error:
                if not self._failing:
                    log.warning("can't fetch the keys of %s: %s", self.table.issuer, error)
                self._failing = True
            self._fetched.set()
            self._fetched.clear()
            await asyncio.sleep(_REST_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    self._wanted.wait(), KEYS_SECONDS / (30 if self._failing else 1)
                )

    async def ask(self, method: str, url: str, **options: Any) -> Json:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                response = await self._http.request(method, url, **options)
            if method == "POST" and response.is_client_error:
                said = response.text[:200] or response.status_code
                raise Refusal("unauthorized", f"The provider refused the sign-in: {said}")
            return dict(response.raise_for_status().json())
        except (httpx.HTTPError, TimeoutError, ValueError, TypeError) as error:
            cause = str(error).partition("\n")[0] or "no answer"
            raise Refusal("busy", f"The sign-in provider failed ({cause}). Try again.") from None

    async def _fetch(self) -> None:
        issuer = self.table.issuer
        found = await self.ask("GET", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
        if found["issuer"] != issuer:
            raise ValueError(f"it calls itself {found['issuer']!r}, so set that as oidc.issuer")
        endpoints = {name: found[name] for name in _ENDPOINTS if name in found}
        if not all(map(is_secure, endpoints.values())):
            raise ValueError("it has an endpoint that is not https")
        listed = (await self.ask("GET", endpoints["jwks_uri"]))["keys"]
        keys = {}
        for each in listed:
            # A set may also hold keys for encryption, and kinds that PyJWT does not know.
            with suppress(jwt.PyJWTError):
                if each.get("use", "sig") == "sig" and each.get("kty") != "oct":
                    keys[json.dumps(each)] = jwt.PyJWK(each)
        self.endpoints, self._keys = endpoints, [*keys.values()]
        self._recent_keys.update(keys)

    def _role_in(self, claims: Json) -> str | None:
        """Return the highest role of the groups. Their claim may be nested, as `a.b` is."""
        groups: Any = claims
        name = self.table.groups_claim
        for step in [name] if name in claims else name.split("."):
            groups = groups.get(step) if isinstance(groups, dict) else None
        groups = groups if isinstance(groups, list) else [groups]
        roles = [role for group, role in self.table.roles.items() if group in groups]
        return max(roles, key=list(ROLES).index, default=None)


def _name_in(claims: Json) -> str:
    given = str(claims.get("preferred_username") or claims["sub"])[:200]
    name = "".join(letter if letter.isprintable() else "?" for letter in given)
    # A reading under the arm's name would count as that of its sensors.
    return f"{name} (signed in)" if name in (*RESERVED_ACTORS, ARM.name) else name
