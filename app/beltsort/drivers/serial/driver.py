"""The driver for an arm that speaks docs/protocol.md."""

import asyncio
import secrets

from pydantic import Field

from beltsort.drivers.interface import (
    ArmInfo,
    ArmOffline,
    Condition,
    Driver,
    Move,
    MoveInDoubt,
    NotStarted,
    Recall,
    Run,
)
from beltsort.drivers.port import Port, PortOptions
from beltsort.drivers.serial.conversation import TAGS, Conversation
from beltsort.drivers.serial.evidence import accepted, explain_doubt, judge
from beltsort.drivers.serial.frames import LONGEST_LINE, VERSION, Mode, Outcome, Record, Report

_STOPPED = "the arm was told to stop"
_LACKS_POINT = "the arm has a sensor, but its firmware lacks POINT; update the firmware"
_WHY_NOT = {
    Mode.UNHOMED: "the arm is not homed; it was reset or has restarted",
    Mode.HOMING: "the arm is still homing",
    Mode.MOVING: "the arm is still moving",
    Mode.POINTING: "the arm is still pointing",
    Mode.HALTED: "the arm is halted by a stop or a jam",
}
# However long this process was held up, the arm gets this many chances before it counts as silent.
_FEWEST_TRIES = 3


class SerialOptions(PortOptions):
    # Before a command is sent again. The protocol gives the arm half a second.
    reply_seconds: float = Field(default=0.6, ge=0.005, le=60)
    # Without a reply, before the arm is offline.
    silence_seconds: float = Field(default=4, gt=0, le=600)
    # How long to ask a board that may be booting, before it is left in silence. 0 skips both.
    boot_seconds: float = Field(default=2, ge=0, le=600)


class SerialDriver(Driver[SerialOptions]):
    """Sends numbered moves, and believes only the arm's own record of what became of them."""

    Options = SerialOptions

    def __init__(self, name: str, options: SerialOptions) -> None:
        super().__init__(name, options)
        self._port = Port(options, lambda line: self._talk.receive(line), longest_line=LONGEST_LINE)
        self._talk = Conversation(secrets.randbelow(TAGS))
        self._sent_at = 0.0
        self._size = (0, 0)
        # Our own latch: the arm forgets a halt when it loses power.
        self._halted = False
        self._halts = 0
        # The run that the arm's record was last known to hold.
        self._run: str | None = None

    async def open(self) -> ArmInfo:
        return await self._connect(halt=False)

    async def open_halted(self) -> ArmInfo:
        return await self._connect(halt=True)

    async def _connect(self, *, halt: bool) -> ArmInfo:
        self._talk = Conversation(secrets.randbelow(TAGS))
        await self._port.open()
        self._halted |= halt
        self._send(self._talk.stop() if self._halted else self._talk.ask("STATUS"))
        if self.options.boot_seconds and not await self._wait(self.options.boot_seconds):
            await self._port.let_boot()
        report = await self._reply()
        if self.options.sensor_tables and report.at is None and not self._halted:
            raise ArmOffline(_LACKS_POINT)
        self._size = (report.slots, report.reach)
        return ArmInfo(
            slots=report.slots,
            reach=report.reach,
            description=f"protocol version {VERSION} on {self._port.address}; "
            f"mode {report.mode}; record {report.record}",
        )

    async def poll(self) -> Condition:
        report = await self._ask("STATUS")
        if (report.slots, report.reach) != self._size:
            raise ArmOffline("the arm's slots or reach have changed; connecting anew")
        halted = None
        if report.mode is Mode.HALTED:
            halted = _STOPPED if self._halted else _WHY_NOT[Mode.HALTED]
        elif self._halted:
            # It has restarted and forgotten the stop. The service must not think it confirmed.
            self._send(self._talk.stop())
        return Condition(
            homed=report.mode in (Mode.IDLE, Mode.MOVING, Mode.POINTING),
            halted=halted,
        )

    async def home(self) -> None:
        self._refuse_if_halted()
        report = await self._at_rest(await self._ask("HOME"))
        self._refuse_if_halted()
        if report.mode is not Mode.IDLE:
            raise NotStarted(f"homing did not finish: {_WHY_NOT[report.mode]}")

    async def begin(self, run: Run) -> None:
        self._refuse_if_halted()
        # A run is written only once. Writing it on a board that lacks it would hide a swap.
        known = run.id == self._run
        report = await self._ask("STATUS" if known else f"BEGIN {run.id} {run.moves_done}")
        self._refuse_if_halted()
        if report.mode is not Mode.IDLE:
            raise NotStarted(_WHY_NOT[report.mode])
        if report.record != Record(run.id, run.moves_done, Outcome.DONE):
            raise NotStarted(
                f"the arm's record ({report.record}) does not show run {run.id} "
                f"with {run.moves_done} moves done"
            )
        self._run = run.id

    async def reverse(self, move: Move) -> None:
        self._refuse_if_halted()
        first = last = await self._ask(f"REVERSE {move.run} {move.number} {move.a} {move.b}")
        if not accepted(first.record, move.run, move.number):
            # Another copy may be on the link and yet be accepted. A later command comes after it.
            last = await self._ask("STATUS")
        last = await self._at_rest(last)
        verdict = judge(first.record, last.record, move.run, move.number)
        if verdict in (Recall.IN_DOUBT, Recall.ELSEWHERE):
            raise MoveInDoubt(explain_doubt(last.record, move.run, move.number))
        if verdict is Recall.NOT_STARTED:
            self._refuse_if_halted()
            if not self.still_allowed():
                raise NotStarted("the host was held up for too long to send the move again")
            if first.result == "range":
                raise NotStarted(
                    f"positions {move.a} to {move.b} are beyond the arm's "
                    f"{last.slots} slots or its reach of {last.reach}"
                )
            raise NotStarted(_WHY_NOT.get(last.mode, f"the arm refused the move: {first.result}"))

    async def point(self, position: int) -> None:
        self._refuse_if_halted()
        if not self.still_allowed():
            raise NotStarted("the host was held up for too long, so the arm did not point")
        first = await self._ask(f"POINT {position}")
        # After a refusal another copy may be on the link, and yet be accepted.
        last = await self._at_rest(first if first.result == "ok" else await self._ask("STATUS"))
        self._refuse_if_halted()
        if first.result == "syntax":
            raise NotStarted(_LACKS_POINT)
        if first.result == "range":
            raise NotStarted(f"position {position} is beyond the arm's {last.slots} slots")
        if (last.mode, last.at) != (Mode.IDLE, position):
            raise NotStarted(_WHY_NOT.get(last.mode, f"the arm did not reach position {position}"))

    async def recall(self, run: Run) -> Recall:
        first = await self._ask("STATUS")
        last = await self._at_rest(first)
        if last.record.run == run.id:
            self._run = run.id
        return judge(first.record, last.record, run.id, run.moves_done + 1)

    async def halt(self) -> None:
        self._halted = True
        self._halts += 1
        self._send(self._talk.stop())
        await self._reply()

    async def reset(self) -> None:
        halts = self._halts
        if self._talk.stopping:
            await self._reply()
        if not self.still_allowed():
            raise NotStarted("the reset came too late, and was dropped")
        report = await self._ask("RESET") if halts == self._halts else None
        if report is None or halts != self._halts:
            raise NotStarted("the arm was told to stop again")
        if report.mode is Mode.HALTED:
            raise NotStarted(
                "the arm stays halted, because its stop input is held or the reset was lost"
            )
        self._halted = False

    async def find_problems(self) -> list[str]:
        # No position is 0, so this never moves the arm.
        lacks_point = self.options.sensor_tables and (await self._ask("POINT 0")).result == "syntax"
        return [_LACKS_POINT] if lacks_point else []

    async def close(self) -> None:
        await self._port.close()

    def _refuse_if_halted(self) -> None:
        if self._halted:
            raise NotStarted(_STOPPED)

    async def _at_rest(self, report: Report) -> Report:
        while report.mode in (Mode.HOMING, Mode.MOVING, Mode.POINTING):
            # The arm's own report of the change may be lost, so ask in any case.
            await self._port.until(
                lambda: self._talk.prompted or self._talk.reply is not report,  # noqa: B023
                self.options.reply_seconds / 2,
            )
            report = await self._ask("STATUS")
        return report

    async def _ask(self, command: str) -> Report:
        self._send(self._talk.ask(command))
        return await self._reply()

    def _send(self, frame: bytes) -> None:
        if frame:
            self._sent_at = asyncio.get_running_loop().time()
            self._port.write(frame)

    async def _reply(self) -> Report:
        """Return the reply to the latest command, which is a STOP if `halt` has cut in."""
        if (reply := await self._wait(self.options.silence_seconds)) is None:
            raise ArmOffline(self._explain_silence())
        return reply

    async def _wait(self, seconds: float) -> Report | None:
        """Resend the latest command until its reply comes. Return None if none does in time."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        tries = 1
        while (reply := self._talk.reply) is None:
            sent_at = self._sent_at
            patience = sent_at + self.options.reply_seconds - clock()
            # An arm that answers STOP wrongly is told again, for as long as a silent one.
            if await self._port.until(lambda: self._talk.reply, patience):
                continue
            if tries >= _FEWEST_TRIES and clock() >= deadline:
                return None
            tries += 1
            # Of two calls that wait for the same STOP, only one resends it.
            if self._sent_at == sent_at:
                self.retries += 1
                self._send(self._talk.again(may_move=self.still_allowed()))
        return reply

    def _explain_silence(self) -> str:
        address = self._port.address
        if self._talk.misfit:
            return f"{address}: {self._talk.misfit}"
        if self._talk.damaged:
            return f"{address} sends only noise; check the baud rate, the cable and the firmware"
        return f"port {address} is silent; check the arm's power, its firmware and the baud rate"
