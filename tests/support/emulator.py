"""A software arm on a thread of its own, for tests and benchmarks that drive real processes."""

import asyncio
import inspect
import threading
from decimal import Decimal

from beltsort.drivers import Seen
from beltsort.drivers.sensors.options import GaugeOptions, ScannerOptions
from beltsort.drivers.tables import table_text
from beltsort.emulator.belt import Belt
from beltsort.emulator.endpoint import PtyEndpoint, TcpEndpoint
from beltsort.emulator.faults import Faults, FaultyArm
from beltsort.emulator.sensors import EmulatedSensor
from beltsort.emulator.serial import SerialArm
from tests.support.tools import eventually

SENSORS = {
    "scanner": (ScannerOptions, {"preset": "keyence", "timeout_seconds": 5}),
    "gauge": (GaugeOptions, {"trigger": "?\r", "tolerance": 0.1, "timeout_seconds": 5}),
}


def tray(heights, ids=None):
    """Samples with these heights, and ids from S1 on. None is an empty slot."""
    ids = ids or [f"S{origin}" for origin in range(1, len(heights) + 1)]
    return [
        Seen(empty=True) if height is None else Seen(code, Decimal(str(height)))
        for code, height in zip(ids, heights, strict=True)
    ]


def emulated_sensor(name, arm, read_seconds=0.001, **table):
    """A `scanner` or a `gauge` on `arm`, and its table but for the port."""
    kind, usual = SENSORS[name]
    return EmulatedSensor(kind(**usual | table), arm.view, read_seconds), usual | table


class Bench:
    """The arm `bench`, on a pty under the symlink `link`, or else on a TCP port.

    `sensors` names any of `scanner` and `gauge`, or maps them to keys of their tables.
    """

    def __init__(
        self, link=None, *, slots=12, reach=None, move_seconds=0.002, faults=None, sensors=()
    ):
        self.arm = SerialArm(
            Belt(slots), reach=reach, move_seconds=move_seconds, home_seconds=move_seconds
        )
        self.link = FaultyArm(self.arm, faults or Faults())
        self.endpoint = PtyEndpoint(self.link, link) if link else TcpEndpoint(self.link)
        # Each sensor's endpoint, whose `arm` is the emulated sensor.
        self.sensors, self._tables = {}, {}
        for name in sensors:
            table = sensors[name] if isinstance(sensors, dict) else {}
            sensor, self._tables[name] = emulated_sensor(name, self.arm, **table)
            self.sensors[name] = TcpEndpoint(sensor)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.link.hang_up = lambda: self._loop.call_soon(self.endpoint.hang_up)

    def __enter__(self):
        self._thread.start()
        for endpoint in (self.endpoint, *self.sensors.values()):
            self.do(endpoint.__aenter__)
        return self

    def __exit__(self, *_):
        for endpoint in (self.endpoint, *self.sensors.values()):
            self.do(endpoint.__aexit__)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def config(self, **options):
        options = {"reply_seconds": 0.05, "silence_seconds": 20} | options
        lines = (f"{key} = {str(value).lower()}\n" for key, value in options.items())
        port = self.endpoint.address
        text = f"[arms.bench]\ndriver = 'serial'\nport = '{port}'\n{''.join(lines)}"
        for name, endpoint in self.sensors.items():
            text += table_text("bench", {name: self._tables[name] | {"port": endpoint.address}})
            text += "\n"
        return text

    def load(self, heights, ids=None, shuffle=None):
        """Put samples on the belt, whose other slots are empty. `shuffle` is a seed."""
        self.do(lambda: self.arm.belt.load(tray(heights, ids), shuffle=shuffle))

    def lying(self, count):
        """What truly lies at the first positions."""
        return self.do(lambda: [self.arm.belt.lying(n) for n in range(1, count + 1)])

    def do(self, action, *arguments):
        """Call `action` on the arm's thread."""

        async def call():
            result = action(*arguments)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(call(), self._loop).result(30)

    def befall(self, event):
        """`jam`, `press_stop`, `reboot` or `swap_board`."""
        self.do(self.endpoint.act, getattr(self.arm, event))

    def samples(self, count=None):
        return self.do(lambda: self.arm.belt.samples[:count])

    def moves(self):
        """Every move begun, whether it ended or not."""
        return self.do(lambda: [ends for ends in self.arm.motions if ends])

    def hold(self):
        self.do(self.endpoint.hold)

    def release(self):
        self.do(self.endpoint.release)

    def step_into(self, count):
        """Let a held arm work until it is in the middle of the `count`-th move of its life."""

        def arrived():
            if sum(map(bool, self.arm.motions)) >= count:
                return True
            self.endpoint.step()
            return False

        eventually(lambda: self.do(arrived), 60)

    def start_into_move(self, server, heights, number):
        """Return a new job, which is held in the middle of that move."""
        server.until_arm("bench", "idle")
        job, before = server.submit(heights, arm="bench"), len(self.moves())
        self.hold()
        server.act(job, "start")
        self.step_into(before + number)
        return job
