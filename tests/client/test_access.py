import hashlib
import logging
import traceback

import pytest

from beltsort.client import ApiError, Unreachable
from tests.client.network import closed_port

SECRET = "belt_not-for-any-log"


def test_a_token_is_sent_and_never_shown(connect, serve, caplog):
    digest = hashlib.sha256(SECRET.encode()).hexdigest()
    server = serve(f'[tokens.ana]\nrole = "operator"\nsha256 = "{digest}"\n')
    caplog.set_level(logging.DEBUG)
    # As read from a file.
    with connect(server.url, SECRET + "\n") as client:
        job = client.submit([2, 1]).id
        assert next(client.events(job)).actor == "ana"
        assert (client.me().name, client.me().role) == ("ana", "operator")
    with connect(server.url, SECRET + "x") as client, pytest.raises(ApiError) as refusal:
        client.arms()
    assert refusal.value.problem.code == "unauthorized"
    assert "/v1/jobs" in caplog.text
    assert SECRET not in caplog.text + server.log.read_text() + repr(refusal.value)


@pytest.mark.parametrize(
    ("url", "token", "error"),
    [
        ("http://{}", SECRET, Unreachable),
        ("http://{}", f"{SECRET}\nmore", ValueError),
        ("http://{}", f"{SECRET}é", ValueError),
        (f"http://ana:{SECRET}@{{}}", None, ValueError),
        (f"http://{{}}/?token={SECRET}", None, ValueError),
        (f"http://{{}}{SECRET}", None, ValueError),
        ("{}", SECRET, ValueError),
    ],
)
def test_no_error_quotes_a_token(connect, url, token, error):
    with (
        closed_port() as closed,
        pytest.raises(error) as failure,
        connect(url.format(closed.removeprefix("http://")), token, retry_seconds=0) as client,
    ):
        client.arms()
    assert SECRET not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_takes_no_proxy_from_the_environment(connect, lab, monkeypatch, host):
    with closed_port() as proxy:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name.upper(), raising=False)
            monkeypatch.setenv(name, "" if name == "no_proxy" else proxy)
        with connect(f"http://{host}:{lab.port}", retry_seconds=0) as client:
            assert client.arm("quick").name == "quick"


def test_a_reverse_proxys_path_is_kept(connect, relay):
    with connect(f"{relay.url}/lab") as client, pytest.raises(ApiError):
        client.arm("quick")
    assert relay.seen == ["GET /lab/v1/arms/quick"]


@pytest.mark.parametrize("file", ["missing.pem", __file__], ids=["missing", "no certificate"])
def test_a_bad_file_of_authorities_is_named(connect, monkeypatch, file):
    monkeypatch.setenv("SSL_CERT_FILE", file)
    with pytest.raises(OSError, match="SSL_CERT_FILE"):
        connect("https://localhost")
