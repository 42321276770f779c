"""A software arm on a thread of its own, for tests and benchmarks that drive real processes."""

import asyncio
import inspect
import threading

from beltsort.emulator.belt import Belt
from beltsort.emulator.endpoint import PtyEndpoint, TcpEndpoint
from beltsort.emulator.faults import Faults, FaultyArm
from beltsort.emulator.serial import SerialArm
from tests.support.tools import eventually


class Bench:
    """The arm `bench`, on a pty under the symlink `link`, or else on a TCP port."""

    def __init__(self, link=None, *, slots=12, reach=None, move_seconds=0.002, faults=None):
        self.arm = SerialArm(
            Belt(slots), reach=reach, move_seconds=move_seconds, home_seconds=move_seconds
        )
        self.link = FaultyArm(self.arm, faults or Faults())
        self.endpoint = PtyEndpoint(self.link, link) if link else TcpEndpoint(self.link)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.link.hang_up = lambda: self._loop.call_soon(self.endpoint.hang_up)

    def __enter__(self):
        self._thread.start()
        self.do(self.endpoint.__aenter__)
        return self

    def __exit__(self, *_):
        self.do(self.endpoint.__aexit__)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def config(self, **options):
        options = {"reply_seconds": 0.05, "silence_seconds": 20} | options
        lines = (f"{key} = {str(value).lower()}\n" for key, value in options.items())
        port = self.endpoint.address
        return f"[arms.bench]\ndriver = 'serial'\nport = '{port}'\n{''.join(lines)}"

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
