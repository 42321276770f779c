"""An arm in memory. It keeps its own belt, and really reverses it."""

import asyncio
import json
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from beltsort.drivers.abilities import Seen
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
from beltsort.drivers.trays import another_tray, made_up_tray, tray_from, tray_rows
from beltsort.jobs.pointing import pointing_seconds
from beltsort.planning import Belt
from beltsort.planning.timing import START

_EMPTY = Seen(empty=True)
# How long pointing takes on an arm with no `timing`, as a share of a move.
_POINTING_SHARE = 0.1


class SimulatedOptions(DriverOptions):
    auto_resume: bool = True
    turns_gaps: bool = True
    # For each move, unless the arm has a `timing`.
    move_seconds: float = Field(default=0.05, ge=0, le=86_400)
    # Each job jams at this move, once.
    jam_at_move: int | None = Field(default=None, ge=1)
    slots: int | None = Field(default=None, ge=1, le=2**31 - 1)
    reach: int | None = Field(default=None, ge=2, le=2**31 - 1)
    # A JSON line for each belt loaded and each move made. With it, the belt survives a restart.
    journal: Path | None = None
    # The rest acts only with a `scanner` or a `gauge` table. `seed` picks orders and trays.
    load: Literal["as_listed", "shuffled", "another_tray"] = "as_listed"
    seed: int = 0
    # Once in each job, this move loses its first sample, or leaves its first two swapped.
    drop_at_move: int | None = Field(default=None, ge=1)
    swap_at_move: int | None = Field(default=None, ge=1)
    # The origins whose labels can't be read.
    smudge: tuple[int, ...] = ()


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
        # The position that the carriage is over.
        self._place = sum(START) / 2
        self._broken = False
        # The job whose run it has begun, and the mishaps that have befallen that job.
        self._job = ""
        self._befallen: set[str] = set()
        # With sensors: the job whose tray is on the belt, and its samples by origin.
        self._loaded: str | None = None
        self._tray: list[Seen] = []
        self._halted: str | None = None
        self._halting = asyncio.Event()

    def belt(self) -> list[int]:
        """Return the origins as they lie."""
        return list(self._belt.origins())

    async def open(self) -> ArmInfo:
        options = self.options
        if options.journal and self._run is None and self._loaded is None:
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
        if run.job != self._job:
            self._job, self._befallen = run.job, set()
        if (run.id, run.moves_done) == (self._run, self._moves_done):
            return
        # A tray that the arm can see lies as it does, whatever the job believes.
        belt = self.belt() if self._loaded == run.job else run.belt
        if belt is None:
            raise NotStarted("the simulator was given no belt to load")
        await asyncio.to_thread(self._enter, {"run": run.id, "move": run.moves_done, "belt": belt})

    async def load_tray(
        self, job: str, samples: Sequence[Seen] | int, belt: Sequence[int] | None
    ) -> None:
        if belt or job != self._loaded:
            await asyncio.to_thread(self._load, job, samples, belt)

    async def point(self, position: int) -> None:
        self._require_free()
        if not self.still_allowed():
            raise NotStarted("the host was held up for too long, so the arm did not point")
        if not 1 <= position <= (self.options.slots or position):
            raise NotStarted(f"position {position} is not on the belt")
        timing, place = self.options.timing, self._place
        self._place = position
        await self._wait(
            pointing_seconds(timing, [position], place)
            if timing
            else self.options.move_seconds * _POINTING_SHARE
        )
        self._require_free()

    async def read(self, first: int, last: int) -> list[Seen]:
        seen = []
        for origin in self._belt.origins()[first - 1 : last]:
            sample = self._tray[origin - 1] if origin <= len(self._tray) else _EMPTY
            seen.append(replace(sample, id=None) if origin in self.options.smudge else sample)
        return seen + [_EMPTY] * (last - first + 1 - len(seen))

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
        if self._tray and self._befalls("drop_at_move", move):
            self._enter({"dropped": self.belt()[move.a - 1]})
        if self._tray and self._befalls("swap_at_move", move):
            belt = self.belt()
            belt[move.a - 1], belt[move.a] = belt[move.a], belt[move.a - 1]
            self._enter({"run": move.run, "move": move.number, "belt": belt})

    async def recall(self, run: Run) -> Recall:
        if run.id == self._run and self._moves_done == run.moves_done + 1:
            return Recall.DONE
        if run.id == self._run and self._moves_done == run.moves_done:
            return Recall.IN_DOUBT if self._broken else Recall.NOT_STARTED
        # With no journal, `begin` lays the belt out anew, just as the store has it.
        return Recall.ELSEWHERE if self.options.journal else Recall.NOT_STARTED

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
        if self._befalls("jam_at_move", move):
            self._halted = "the simulator jammed, as it is set up to do for practice"
        else:
            await self._wait(seconds)
        if self._halted:
            raise MoveInDoubt(self._halted)

    async def _wait(self, seconds: float) -> None:
        """Let a motion take its time, unless a halt ends it."""
        if seconds:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._halting.wait()

    def _befalls(self, mishap: str, move: Move) -> bool:
        """Whether the option `mishap` names this move, for the first time in this job."""
        if move.number != getattr(self.options, mishap) or mishap in self._befallen:
            return False
        self._befallen.add(mishap)
        return True

    def _load(self, job: str, samples: Sequence[Seen] | int, as_said: Sequence[int] | None) -> None:
        options = self.options
        tray = made_up_tray(samples, options.seed) if isinstance(samples, int) else samples
        if options.load == "another_tray" and not as_said:
            tray = another_tray(len(tray), options.seed)
        belt = list(range(1, len(tray) + 1))
        if options.load == "shuffled":
            random.Random(options.seed).shuffle(belt)
        entry: dict[str, Any] = {"run": None, "move": 0, "belt": as_said or belt}
        if job == self._job and not as_said and len(belt) == len(self._belt):
            # It was restarted with no journal, and `begin` has laid this job's belt out again.
            entry = {"run": self._run, "move": self._moves_done, "belt": self.belt()}
        self._enter(entry | {"job": job, "tray": tray_rows(tray)})

    def _enter(self, entry: dict[str, Any]) -> None:
        self._apply(entry)
        if self.options.journal:
            with self.options.journal.open("a") as journal:
                journal.write(json.dumps(entry, default=list) + "\n")

    def _apply(self, entry: dict[str, Any]) -> None:
        if "dropped" in entry:
            self._tray[entry["dropped"] - 1] = _EMPTY
            return
        if "tray" in entry:
            self._loaded, self._tray = entry["job"], tray_from(entry["tray"])
        if "belt" in entry:
            self._belt, self._broken = Belt(entry["belt"]), False
            self._last_move = START
        else:
            self._last_move = tuple(entry["reverse"])
            self._place = sum(self._last_move) / 2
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
