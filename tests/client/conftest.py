import pytest

from beltsort.client import Client
from tests.client.blocking import BlockingAsyncClient
from tests.client.network import Relay
from tests.support.belts import simulator
from tests.support.server import Server

# Tests share this server, so each that leaves an arm stopped or busy has an arm to itself.
ARMS = "".join(
    [
        simulator("quick"),
        simulator("paced", move_seconds=0.02),
        simulator("stuck", move_seconds=3000, move_timeout_seconds=6000),
        simulator("jams", jam_at_move=3),
        simulator("spills", jam_at_move=3),
        simulator("halted"),
        simulator("relayed"),
        simulator("feed"),
        simulator("followed", move_seconds=0.6, require_check=True),
        simulator("short", reach=3),
        simulator("scanned", require_check=True),
        simulator("waits", require_check=True),
        simulator("traced", jam_at_move=1),
    ]
)


@pytest.fixture(scope="session", params=[Client, BlockingAsyncClient], ids=["sync", "async"])
def connect(request):
    """Each test runs with both clients."""
    return request.param


@pytest.fixture(scope="session")
def lab(tmp_path_factory, connect):
    with Server(tmp_path_factory.mktemp("lab"), ARMS) as server:
        yield server


@pytest.fixture
def client(lab, connect):
    with connect(lab.url) as client:
        yield client


@pytest.fixture
def relay(lab):
    with Relay(lab) as relay:
        yield relay.listen()


@pytest.fixture
def relayed(relay, connect):
    with connect(relay.url) as client:
        yield client
