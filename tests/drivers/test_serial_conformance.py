import pytest

from beltsort.drivers.conformance import DriverConformance, Rig
from beltsort.drivers.registry import build_driver
from beltsort.emulator.belt import Belt
from beltsort.emulator.endpoint import PtyEndpoint, TcpEndpoint
from beltsort.emulator.serial import SerialArm


class SerialRig(Rig):
    remembers = True

    def __init__(self, endpoint):
        self.endpoint = endpoint
        table = {"port": endpoint.address, "reply_seconds": 0.02, "silence_seconds": 30}
        self.driver = build_driver("bench", {"driver": "serial", **table})

    def belt(self):
        return self.endpoint.arm.belt.samples

    def hold(self):
        self.endpoint.hold()

    def midway(self):
        return self.endpoint.arm.mode in ("moving", "pointing")

    def pointed_at(self):
        return self.endpoint.arm.at

    def release(self):
        self.endpoint.release()


class TestSerialDriver(DriverConformance):
    @pytest.fixture(params=[PtyEndpoint, TcpEndpoint])
    async def rig(self, request):
        arm = SerialArm(Belt(8), move_seconds=0.002, home_seconds=0.002)
        async with request.param(arm) as endpoint:
            yield SerialRig(endpoint)
