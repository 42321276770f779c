from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.emulator import Bench
from tests.support.server import Server


@pytest.fixture
def bench():
    with Bench() as bench:
        yield bench


@pytest.fixture
def hosts(tmp_path):
    """Starts a host for each configuration, all at once."""
    with ExitStack() as stack, ThreadPoolExecutor() as threads:

        def start(database, *configs):
            servers = [
                Server(tmp_path / f"host{number}", config, database=database)
                for number, config in enumerate(configs)
            ]
            for server in servers:
                stack.callback(server.close)
            return list(threads.map(Server.start, servers))

        yield start
