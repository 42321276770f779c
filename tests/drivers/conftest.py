from contextlib import ExitStack, contextmanager

import pytest

from tests.support.server import Server


class SharedLab:
    """A bench and its server, which the next test takes over if the last left its arm idle."""

    def __init__(self, folders):
        self._folders = folders
        self._stack = ExitStack()
        self._parts = None

    @contextmanager
    def lend(self, make_bench, arm):
        if self._parts is None:
            folder = self._folders.mktemp("lab")
            bench = self._stack.enter_context(make_bench(folder))
            self._parts = bench, self._stack.enter_context(Server(folder, bench.config()))
        bench, server = self._parts
        server.until_arm(arm, "idle")
        yield bench, server
        bench.release()
        if server.process.poll() is not None or server.get(f"/v1/arms/{arm}")["state"] != "idle":
            self.close()

    def close(self):
        self._parts = None
        self._stack.close()


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    lab = SharedLab(tmp_path_factory)
    yield lab
    lab.close()


@pytest.fixture
def server(lab):
    """The server of the test module's own `lab`."""
    return lab[1]
