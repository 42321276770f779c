"""The emulator's terminal: it shows each move, and lets you do what a person at the arm could."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from typing import Any

from beltsort.drivers.lines import LineSplitter
from beltsort.drivers.tables import table_text
from beltsort.emulator.endpoint import Endpoint
from beltsort.emulator.grbl import GrblArm
from beltsort.emulator.interface import SoftwareArm
from beltsort.emulator.loading import Loader
from beltsort.emulator.serial import SerialArm
from beltsort.errors import quoted

# A longer belt is shown only when asked for.
_SHOWN_SLOTS = 32


class Console:
    """Shows what happens to `inner`, which is the endpoint's `arm` without its faulty link.

    Standard output gets only the configuration, since it is often sent to a file.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        arm: SoftwareArm,
        inner: SerialArm | GrblArm,
        loader: Loader,
        sensors: Mapping[str, Endpoint],
    ) -> None:
        self._endpoint = endpoint
        self._loader = loader
        self._sensors = sensors
        self._belt = belt = inner.belt
        self._gantry = inner.gantry if isinstance(inner, GrblArm) else None
        self._moves_shown = self._mishaps_shown = 0
        self._ended = asyncio.Event()
        # Each P stands for a position.
        self._words: dict[str, tuple[str, Callable[..., object]]] = {
            "belt": ("show the belt", self._show_belt),
            "samples": ("show the id and the height at each position", self._show_samples),
            "load": ("put a fresh batch on the belt", lambda: self._load("as_listed")),
            "shuffle": ("put it on in another order", lambda: self._load("shuffled")),
            "other": ("put another tray on", lambda: self._load("another_tray")),
            "drop P": ("take a sample off the belt", belt.drop),
            "swap P P": ("let two samples change places", belt.swap),
            "smudge P": ("make a label unreadable", belt.smudge),
            "jam": ("jam the arm", lambda: endpoint.act(arm.jam)),
            "stop": ("press the arm's stop button", lambda: endpoint.act(arm.press_stop)),
            "reboot": ("cut the arm's power for a moment", lambda: endpoint.act(arm.reboot)),
            "hangup": ("pull the cable and plug it back in", endpoint.hang_up),
            "hold": ("keep motion from ending", endpoint.hold),
            "release": ("let motion end again", endpoint.release),
            "quit": ("end the emulator, as Ctrl-C does", self._ended.set),
        }
        if isinstance(inner, SerialArm):
            self._words["swap"] = ("fit a blank board", lambda: endpoint.act(inner.swap_board))
        else:
            self._words["clear"] = ("put the gripper's samples back unturned", inner.gantry.clear)

    async def run(self, name: str, table: Mapping[str, Any]) -> None:
        """Print the arm's table with our ports, and serve until `quit` or a signal comes."""
        loop = asyncio.get_running_loop()
        if sys.platform != "win32":
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, self._ended.set)
            # Or reading the terminal would suspend an emulator that runs in the background.
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        self._endpoint.on_change = self._show_moves
        async with self._endpoint, AsyncExitStack() as stack:
            for kind, sensor in self._sensors.items():
                await stack.enter_async_context(sensor)
                table = {**table, kind: table[kind] | {"port": sensor.address}}
            print(table_text(name, {**table, "port": self._endpoint.address}), flush=True)
            _say(f"emulating an arm on {self._endpoint.address}; type `help` for what you can do")
            threading.Thread(target=self._listen, args=[loop], daemon=True).start()
            await self._ended.wait()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        lines = LineSplitter(200)
        # Not `sys.stdin`, whose lock this thread would still hold when the interpreter exits.
        with suppress(OSError, RuntimeError):
            while data := os.read(0, 1024):
                for line in lines.feed(data):
                    loop.call_soon_threadsafe(self._obey, line.decode(errors="replace").strip())

    def _obey(self, line: str) -> None:
        word, *places = line.split() or [""]
        form = " ".join([word, *"P" * len(places)])
        if word == "help":
            _say("\n".join(f"{form:9} {does}" for form, (does, _) in self._words.items()))
        elif form not in self._words:
            _say(f"unknown word {quoted(line)}; use one of {', '.join(self._words)}")
        elif not all(p.isdecimal() and 1 <= int(p) <= self._belt.slots for p in places):
            _say(f"a position is a number from 1 to {self._belt.slots}")
        else:
            self._words[form][1](*map(int, places))
            _say(f"ok: {line}")

    def _load(self, how: str) -> None:
        self._loader.load(how)
        self._moves_shown = 0

    def _show_samples(self) -> None:
        for position in range(1, self._belt.slots + 1):
            if not (sample := self._belt.lying(position)).empty:
                _say(f"{position}: {sample.id or 'no label'}, {sample.height}")

    def _show_moves(self) -> None:
        for a, b in self._belt.moves[self._moves_shown :]:
            belt = f": {self._labels()}" if self._belt.slots <= _SHOWN_SLOTS else ""
            _say(f"reversed {a} to {b}{belt}")
        self._moves_shown = len(self._belt.moves)
        if self._gantry is not None:
            for mishap in self._gantry.mishaps[self._mishaps_shown :]:
                _say(f"MISHAP {mishap}")
            self._mishaps_shown = len(self._gantry.mishaps)

    def _show_belt(self) -> None:
        _say(self._labels())
        if self._gantry is not None and self._gantry.held:
            _say("positions {} to {} are in the gripper".format(*self._gantry.held))

    def _labels(self) -> str:
        return " ".join(map(str, self._belt.samples))


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
