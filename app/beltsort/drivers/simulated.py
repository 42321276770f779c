"""An arm in memory. It keeps its own belt, and really reverses it."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from beltsort.drivers.interface import (
    ArmInfo,
    ArmOffline,
    Condition,
    Driver,
    DriverOptions,
    Move,
    MoveInDoubt,
    NotStarted,
    Recall,
    Run,
)
from beltsort.planning import Belt
from beltsort.planning.timing import START


class SimulatedOptions(DriverOptions):
    auto_resume: bool = True
    # For each move, unless the arm has a `timing`.
    move_seconds: float = Field(default=0.05, ge=0, le=86_400)
    # Each job jams at this move, once.
    jam_at_move: int | None = Field(default=None, ge=1)
    slots: int | None = Field(default=None, ge=1, le=2**31 - 1)
    reach: int | None = Field(default=None, ge=2, le=2**31 - 1)
    # A JSON line for each belt loaded and each move made. With it, the belt survives a restart.
    journal: Path | None = None


class SimulatedDriver(Driver[SimulatedOptions]):
    """Loads each job's belt by itself, and takes as long over a move as its options say."""

    Options = SimulatedOptions
    hardware = False

    def __init__(self, name: str, options: SimulatedOptions) -> None:
        super().__init__(name, options)
        self._belt = Belt([])
        self._run: str | None = None
        self._moves_done = 0
        self._last_move = START
        self._broken = False
        self._spared = False
        self._halted: str | None = None
        self._halting = asyncio.Event()

    def belt(self) -> list[int]:
        """Return the origins as they lie."""
        return list(self._belt.origins())

    async def open(self) -> ArmInfo:
        options = self.options
        if options.journal and self._run is None:
            try:
                await asyncio.to_thread(self._read_journal, options.journal)
            except (OSError, ValueError, KeyError) as error:
                raise ArmOffline(f"its journal can't be used: {error}") from error
        return ArmInfo(
            slots=options.slots,
            reach=options.reach,
            move_seconds=options.move_seconds,
            description="a simulated arm",
        )

    async def poll(self) -> Condition:
        return Condition(homed=True, halted=self._halted)

    async def home(self) -> None:
        self._require_free()

    async def begin(self, run: Run) -> None:
        self._require_free()
        if (run.id, run.moves_done) == (self._run, self._moves_done):
            return
        if run.belt is None:
            raise NotStarted("the simulator was given no belt to load")
        entry = {"run": run.id, "move": run.moves_done, "belt": run.belt}
        await asyncio.to_thread(self._enter, entry)

    async def reverse(self, move: Move) -> None:
        self._require_free()
        if (move.run, move.number) != (self._run, self._moves_done + 1) or self._broken:
            raise NotStarted(f"move {move.number} is out of sequence")
        if move.b - move.a >= (self.options.reach or move.b):
            raise NotStarted(f"move {move.number} is out of reach")
        try:
            await self._travel(move)
        except BaseException:
            self._broken = True
            raise
        self._enter({"run": move.run, "move": move.number, "reverse": [move.a, move.b]})

    async def recall(self, run: Run) -> Recall:
        if run.id == self._run and self._moves_done == run.moves_done + 1:
            return Recall.DONE
        if run.id == self._run and self._moves_done == run.moves_done:
            return Recall.IN_DOUBT if self._broken else Recall.NOT_STARTED
        # With no journal, `begin` lays the belt out anew, just as the store has it.
        return Recall.IN_DOUBT if self.options.journal else Recall.NOT_STARTED

    async def halt(self) -> None:
        self._halted = self._halted or "the simulator was stopped"
        self._halting.set()

    async def reset(self) -> None:
        self._halted = None
        self._halting.clear()

    async def close(self) -> None:
        """It holds nothing open."""

    def _require_free(self) -> None:
        if self._halted:
            raise NotStarted(self._halted)

    async def _travel(self, move: Move) -> None:
        seconds = self.options.move_seconds
        if timing := self.options.timing:
            seconds = timing.seconds([(move.a, move.b)], after=self._last_move)
        if move.number == self.options.jam_at_move and not self._spared:
            self._halted = "the simulator jammed, as `jam_at_move` told it to"
        elif seconds:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._halting.wait()
        if self._halted:
            raise MoveInDoubt(self._halted)

    def _enter(self, entry: dict[str, Any]) -> None:
        self._apply(entry)
        if self.options.journal:
            with self.options.journal.open("a") as journal:
                journal.write(json.dumps(entry, default=list) + "\n")

    def _apply(self, entry: dict[str, Any]) -> None:
        if "belt" in entry:
            # The run that takes up a broken move again must get past it.
            self._spared = self._broken and entry["move"] == self._moves_done
            self._belt, self._broken = Belt(entry["belt"]), False
            self._last_move = START
        else:
            self._last_move = tuple(entry["reverse"])
            self._belt.reverse(*self._last_move)
        self._run, self._moves_done = entry["run"], entry["move"]

    def _read_journal(self, path: Path) -> None:
        with path.open("ab+") as journal:
            journal.seek(0)
            for line in journal:
                if line.endswith(b"\n"):
                    self._apply(json.loads(line))
                else:
                    # A kill cut it short, so it never happened.
                    journal.truncate(journal.tell() - len(line))
