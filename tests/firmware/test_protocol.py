from tests.emulator.protocol_suite import Host, PointingSuite, ProtocolSuite


class TestFirmware(ProtocolSuite, PointingSuite):
    """Runs twice over: `board` is the core on this computer, then the Uno under simavr."""


def test_a_port_with_no_sensors_does_not_know_point(core):
    core.sensorless = True
    core.cut_power()
    host = Host(core)
    state = host.reach("idle")
    host.expect("POINT 3", f"syntax {state}")
    assert host.further_fields == []
