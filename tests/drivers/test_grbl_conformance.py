import pytest

from beltsort.drivers.conformance import DriverConformance, Rig
from beltsort.emulator.endpoint import PtyEndpoint, TcpEndpoint
from tests.drivers.grbl_bench import driver_for, example, quick_arm


class GrblRig(Rig):
    def __init__(self, endpoint):
        self.endpoint = endpoint
        self.driver = driver_for(endpoint)

    def belt(self):
        return self.endpoint.arm.belt.samples

    def hold(self):
        self.endpoint.hold()

    def midway(self):
        return self.endpoint.arm.moving

    def pointed_at(self):
        return self.endpoint.arm.gantry.over

    def release(self):
        self.endpoint.release()


class TestGrblDriver(DriverConformance):
    @pytest.fixture(
        params=[
            pytest.param((PtyEndpoint, "grbl.toml"), id="pty"),
            pytest.param((TcpEndpoint, "grblhal.toml"), id="tcp", marks=pytest.mark.slow),
        ]
    )
    async def rig(self, request):
        serve, name = request.param
        async with serve(quick_arm(example(name) | {"point": "G0 X{center}"})) as endpoint:
            yield GrblRig(endpoint)
