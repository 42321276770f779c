"""An example driver. Its "arm" takes a while over each move, and then writes it in a logbook.

Put the calls to your own hardware where this one waits and writes. The arm has no memory of
runs, so `recall` is left alone, and a crash in mid-move is for a person to resolve.
"""

import asyncio
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from beltsort.drivers import (
    ArmInfo,
    ArmOffline,
    Condition,
    Driver,
    DriverOptions,
    Move,
    MoveInDoubt,
    NotStarted,
    Run,
)


class LogbookOptions(DriverOptions):
    file: Path
    slots: int = Field(default=96, ge=2)
    reach: int = Field(default=12, ge=2)
    move_seconds: float = Field(default=0.1, ge=0)


class LogbookDriver(Driver[LogbookOptions]):
    Options = LogbookOptions

    def __init__(self, name: str, options: LogbookOptions) -> None:
        super().__init__(name, options)
        self._homed = False
        self._halted = asyncio.Event()

    async def open(self) -> ArmInfo:
        self._write("")
        options = self.options
        return ArmInfo(
            slots=options.slots, reach=options.reach, description=f"the logbook {options.file}"
        )

    async def poll(self) -> Condition:
        halted = "it was told to stop" if self._halted.is_set() else None
        return Condition(homed=self._homed, halted=halted)

    async def home(self) -> None:
        self._refuse_if_halted()
        self._homed = True

    async def begin(self, run: Run) -> None:
        self._refuse_if_halted()

    async def reverse(self, move: Move) -> None:
        self._refuse_if_halted()
        await self.travel()
        # From here on samples have been touched, so NotStarted would be a lie.
        if self._halted.is_set():
            raise MoveInDoubt(f"move {move.number} was stopped midway")
        self._write(f"{move.a} {move.b}\n")

    async def travel(self) -> None:
        """Wait until the motion has ended or is halted."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), self.options.move_seconds)

    async def halt(self) -> None:
        self._halted.set()

    async def reset(self) -> None:
        if self._halted.is_set():
            self._homed = False
            self._halted.clear()

    async def close(self) -> None:
        """Nothing stays open between moves."""

    def _refuse_if_halted(self) -> None:
        if self._halted.is_set():
            raise NotStarted("the arm was told to stop")

    def _write(self, text: str) -> None:
        try:
            with self.options.file.open("a") as logbook:
                logbook.write(text)
        except OSError as error:
            raise ArmOffline(f"can't write {self.options.file}: {error.strerror}") from error
