"""The dashboard's way through the provider's code flow. The service keeps nothing of it.

The page holds the flow's secrets, and the service adds the client's own, which no page may see.
"""

import base64
import hashlib
import secrets
import time
from typing import TYPE_CHECKING
from urllib.parse import quote_plus, urlencode

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError

from beltsort.api.access import UnknownKey
from beltsort.api.requests import short_body
from beltsort.errors import Refusal, invalid
from beltsort.work.pacing import RequestLimit

if TYPE_CHECKING:
    from beltsort.api.oidc import Json, Provider

_MOST_SIGN_INS = 16
_PRIVATE = {"Cache-Control": "no-store"}


class _Grant(BaseModel):
    """The code that the provider sent back, or else a refresh token."""

    code: str = ""
    code_verifier: str = ""
    redirect_uri: str = ""
    refresh_token: str = ""


def add_sign_in(app: FastAPI, provider: "Provider | None") -> None:
    places = RequestLimit(_MOST_SIGN_INS, "sign-ins")

    @app.get("/sign-in", include_in_schema=False)
    async def begin(redirect_uri: str) -> Response:
        return JSONResponse(provider and await _begin(provider, redirect_uri), headers=_PRIVATE)

    @app.post("/sign-in", include_in_schema=False)
    async def finish(request: Request) -> Response:
        if provider is None:
            raise Refusal("not_found", "No sign-in provider is configured. Use a token.")
        try:
            grant = _Grant.model_validate_json(await short_body(request))
        except ValidationError:
            raise invalid("The sign-in can't be read. Begin it again.") from None
        await places.take()
        return JSONResponse(await _finish(provider, grant), headers=_PRIVATE)


async def _begin(provider: "Provider", redirect_uri: str) -> "Json":
    state, verifier = secrets.token_urlsafe(), secrets.token_urlsafe()
    query = {
        "response_type": "code",
        "client_id": provider.table.client_id,
        "redirect_uri": redirect_uri,
        "scope": " ".join(dict.fromkeys(["openid", *provider.table.scopes])),
        "state": state,
        "code_challenge": _challenge(verifier),
        "code_challenge_method": "S256",
        # This ties the token to the verifier even where the provider ignores the challenge.
        "nonce": _challenge(verifier),
    }
    endpoint = await _endpoint(provider, "authorization_endpoint")
    url = f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"
    return {"url": url, "state": state, "code_verifier": verifier}


async def _finish(provider: "Provider", grant: _Grant) -> "Json":
    table = provider.table
    form = grant.model_dump(exclude_defaults=True) | {"client_id": table.client_id}
    form["grant_type"] = "authorization_code" if grant.code else "refresh_token"
    secret = table.client_secret and table.client_secret.get_secret_value()
    auth = (quote_plus(table.client_id), quote_plus(secret)) if secret else None
    url = await _endpoint(provider, "token_endpoint")
    given = await provider.ask("POST", url, data=form, auth=auth)
    try:
        return _checked(provider, grant, given)
    except UnknownKey:
        await provider.refresh()
        return _checked(provider, grant, given)


def _checked(provider: "Provider", grant: _Grant, given: "Json") -> "Json":
    table, id_token = provider.table, str(given.get("id_token"))
    nonce = grant.code and provider.claims(id_token, table.client_id).get("nonce")
    if grant.code and nonce != _challenge(grant.code_verifier):
        raise Refusal("unauthorized", "This sign-in was not begun here. Begin it again.")
    # An ID token is always for the client, so only an access token can be for another audience.
    audience = table.audience or table.client_id
    token = id_token if audience == table.client_id else str(given.get("access_token"))
    provider.actor(token)
    return {
        "token": token,
        "seconds": provider.claims(token, audience)["exp"] - time.time(),
        "refresh_token": given.get("refresh_token") or grant.refresh_token,
    }


async def _endpoint(provider: "Provider", name: str) -> str:
    if not provider.endpoints:
        await provider.refresh()
    if name not in provider.endpoints:
        raise Refusal("not_found", f"The provider has no {name}. Use a token.")
    return provider.endpoints[name]


def _challenge(verifier: str) -> str:
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
