"""Tokens from a provider. The browser's way in is tested against a real one, with the dashboard."""

import base64
import hashlib
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.belts import refused, simulator
from tests.support.provider import Provider, new_key
from tests.support.server import Server
from tests.support.tools import eventually

ARMS = "".join(map(simulator, ["sim", "locked", "late"]))
TOKEN = f"[tokens.fitter]\nrole = 'operator'\nsha256 = '{hashlib.sha256(b'a.b.c').hexdigest()}'\n"


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    config = ARMS + TOKEN + provider.config("client_secret = 'hush'")
    with Server(tmp_path_factory.mktemp("server"), config) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


def ask(server, token, path="/v1/me", **body):
    method = "POST" if path.endswith(("stop", "reset")) else "GET"
    headers = {"Authorization": f"Bearer {token}"}
    return server.http.request(method, path, headers=headers, json=body or None)


@pytest.mark.parametrize(
    ("claims", "name", "role"),
    [
        ({"preferred_username": "shift-a"}, "shift-a", "operator"),
        ({"groups": ["others", "staff"], "aud": ["lims", "beltsort"]}, "u-1", "viewer"),
        ({"groups": ["staff", "operators"]}, "u-1", "operator"),
        ({"groups": "staff", "preferred_username": "a\nb\0\ud800"}, "a?b??", "viewer"),
        ({"preferred_username": "service"}, "service (signed in)", "operator"),
        ({"preferred_username": "the arm"}, "the arm (signed in)", "operator"),
    ],
)
def test_groups_give_the_highest_of_their_roles(server, provider, claims, name, role):
    caller = ask(server, provider.token(**claims)).json()
    assert (caller["name"], caller["role"]) == (name, role)


@pytest.mark.parametrize("groups", [None, [], ["others"], "operators-2", {"operators": 1}, [[]]])
def test_someone_in_no_listed_group_gets_nothing(server, provider, groups):
    for path in ("/v1/arms", "/v1/arms/sim/stop"):
        refused(ask(server, provider.token(groups=groups), path), 403, "forbidden", "no group")


@pytest.mark.parametrize(
    "fault",
    [
        {"key": new_key()},
        {"algorithm": "none"},
        {"algorithm": "HS256", "key": "hush" * 8},
        {"iss": "http://127.0.0.1"},
        {"iss": None},
        {"aud": "lims"},
        {"aud": None},
        {"sub": None},
        {"exp": None},
        {"exp": "soon"},
        {"seconds": -13 * 3600},
        {"nbf": int(time.time()) + 3600},
    ],
    ids=lambda fault: "-".join(fault),
)
def test_a_faulty_token_can_not_even_stop(server, provider, fault):
    refused(ask(server, provider.token(**fault), "/v1/arms/sim/stop"), 401, "unauthorized")


def test_a_lock_out_belongs_to_the_subject_and_not_to_the_name(server, provider):
    owner = provider.token(preferred_username="fitter")
    held = ask(server, owner, "/v1/arms/locked/stop", lock=True).json()["stopped"]
    for namesake in ("a.b.c", provider.token(preferred_username="fitter", sub="u-2")):
        refused(ask(server, namesake, "/v1/arms/locked/reset", stop=held["id"]), 409, "locked_out")
    renamed = provider.token(preferred_username="another")
    assert ask(server, renamed, "/v1/arms/locked/reset", stop=held["id"]).status_code == 200


def test_a_sign_in_that_ran_out_still_stops_and_does_nothing_else(server, provider):
    late = provider.token(-8 * 3600)
    stopped = ask(server, late, "/v1/arms/late/stop", lock=True).json()["stopped"]
    assert [(each["actor"], each["locked"]) for each in stopped["requests"]] == [("u-1", False)]
    for token in (late, provider.token(-2)):
        for path in ("/v1/arms/late/reset", "/v1/arms", "/v1/me"):
            refused(ask(server, token, path), 401, "unauthorized", "run out")
    watcher = provider.token(-60, groups=["staff"])
    refused(ask(server, watcher, "/v1/arms/late/stop"), 403, "forbidden")


def test_a_new_key_is_followed_and_a_withdrawn_one_only_stops(server, provider):
    old = provider.token()
    assert ask(server, old).status_code == 200
    provider.key = new_key()
    assert ask(server, provider.token()).status_code == 200
    refused(ask(server, old), 401, "unauthorized")
    assert ask(server, old, "/v1/arms/late/stop").status_code == 200


def test_the_code_is_redeemed_with_the_verifier_that_began_it(server, provider):
    begun = server.get("/sign-in", redirect_uri="http://localhost/")
    query = httpx.URL(begun["url"]).params
    digest = hashlib.sha256(begun["code_verifier"].encode()).digest()
    assert base64.urlsafe_b64decode(query["code_challenge"] + "=") == digest
    assert "hush" not in str(begun)
    provider.tokens = {"id_token": provider.token(nonce=query["nonce"]), "refresh_token": "r"}
    server.post("/sign-in", 401, code="c", code_verifier="another's")
    given = server.post("/sign-in", code="c", code_verifier=begun["code_verifier"])
    assert provider.grants[-1]["code_verifier"] == begun["code_verifier"]
    assert base64.b64decode(provider.grants[-1]["authorization"][6:]) == b"beltsort:hush"
    assert ask(server, given["token"]).json()["role"] == "operator"
    provider.tokens = {"id_token": provider.token(groups=[])}
    server.post("/sign-in", 403, refresh_token=given["refresh_token"])


@pytest.mark.slow
def test_a_provider_that_hangs_holds_up_no_known_caller(serve):
    with Provider() as provider, ThreadPoolExecutor(8) as threads:
        provider.answering.clear()
        server = serve(ARMS + TOKEN + provider.config())
        assert ask(server, "a.b.c", "/v1/arms/sim/stop").status_code == 200
        refused(ask(server, provider.token()), 503, "busy", "provider")
        provider.answering.set()
        eventually(lambda: ask(server, provider.token()).status_code == 200)

        provider.answering.clear()
        before = provider.requests
        strangers = [threads.submit(ask, server, provider.token(key=new_key())) for _ in range(8)]
        eventually(lambda: provider.requests > before)
        for token in ("a.b.c", provider.token(), provider.token(-60)):
            assert ask(server, token, "/v1/arms/sim/stop").json()["confirmed"]
        assert [each.result().status_code for each in strangers] == [401] * 8
        assert provider.requests <= before + 2


def test_a_provider_alone_ends_the_access_without_tokens(serve, provider):
    server = serve(TOKEN + provider.config("audience = 'api'\ngroups_claim = 'realm.roles'"))
    server.config.write_text(server.config.read_text().replace(TOKEN, ""))
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: ask(server, "a.b.c").status_code == 401)
    refused(server.http.get("/v1/arms"), 401, "unauthorized")
    claims = {"realm": {"roles": ["staff"]}}
    refused(ask(server, provider.token(**claims)), 401, "unauthorized", "Audience")
    provider.tokens = {"access_token": provider.token(aud="api", **claims)}
    assert (
        ask(server, server.post("/sign-in", refresh_token="r")["token"]).json()["role"] == "viewer"
    )
