import pytest

from tests.delivery.receiver import DIRECT, Receiver


@pytest.fixture
def receiver(monkeypatch):
    # Servers inherit these, so that no proxy of this machine stands between them and the receiver.
    for name, value in DIRECT.items():
        monkeypatch.setenv(name, value)
    with Receiver() as receiver:
        yield receiver
