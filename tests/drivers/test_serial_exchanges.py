"""The driver on a real socket, against a script of commands and replies. Leftovers fail."""

import asyncio

import pytest

from beltsort.drivers import ArmOffline, Move, MoveInDoubt, NotStarted, Recall, Run
from beltsort.drivers.lines import LineSplitter
from beltsort.drivers.serial import SerialDriver, SerialOptions
from beltsort.drivers.serial.frames import BLANK_RUN, decode, encode
from beltsort.emulator.endpoint import TcpEndpoint

pytestmark = pytest.mark.anyio

RUN = "9f3c0a1b22d4e5f6"
MOVE = Move(run=RUN, number=8, a=2, b=5)
REVERSE = f"REVERSE {RUN} 8 2 5"


def report(text, tag="{tag}", size="12 8"):
    result, mode, *record = text.split()
    record = " ".join(record) if len(record) == 3 else f"{RUN} {' '.join(record)}"
    return f"{tag} {result} 1 {mode} {record} {size}"


GREETING = [report("ok idle 7 done")]


class Script:
    """Each step is a command and what the arm then sends. Resent copies don't count as steps."""

    def __init__(self):
        self.steps = []
        self.strays = []
        self.tags = set()
        self.lines = LineSplitter(200)

    def expect(self, command, *replies):
        self.steps.append((command, replies))

    def due(self):
        return None

    def advance(self, now):
        return b""

    def receive(self, data, now):
        sent = b""
        for payload in filter(None, map(decode, self.lines.feed(data))):
            tag, _, command = payload.partition(" ")
            if self.steps and self.steps[0][0] == command:
                for reply in self.steps.pop(0)[1]:
                    sent += reply if isinstance(reply, bytes) else encode(reply.format(tag=tag))
            elif tag not in self.tags:
                self.strays.append(command)
            self.tags.add(tag)
        return sent

    async def played(self):
        async with asyncio.timeout(30):
            while self.steps:
                await asyncio.sleep(0.001)


@pytest.fixture
def arm():
    return Script()


@pytest.fixture
async def connect(arm):
    """By default the driver is too patient to resend or poll within a test."""
    drivers = []

    async def connect(greeting=GREETING, **options):
        options = {"reply_seconds": 60, "silence_seconds": 60} | options
        drivers.append(SerialDriver("bench", SerialOptions(port=endpoint.address, **options)))
        arm.expect("STATUS", *greeting)
        await drivers[-1].open()
        return drivers[-1]

    async with TcpEndpoint(arm) as endpoint:
        yield connect
        for driver in drivers:
            await driver.close()
    assert (arm.steps, arm.strays) == ([], [])


async def test_a_move_ends_at_the_arms_prompt_and_a_fresh_status(arm, connect):
    driver = await connect()
    arm.expect(REVERSE, report("ok moving 8 started"), report("ok idle 8 done", tag="0"))
    arm.expect("STATUS", report("ok moving 8 started"), report("ok idle 8 done", tag="0"))
    arm.expect("STATUS", report("ok idle 8 done"))
    await asyncio.wait_for(driver.reverse(MOVE), 20)


async def test_a_lost_command_is_resent_and_a_lost_prompt_is_made_up_for(arm, connect):
    driver = await connect(reply_seconds=0.02)
    arm.expect(REVERSE)
    arm.expect(REVERSE, report("ok moving 8 started"))
    arm.expect("STATUS", report("ok idle 8 done"))
    await driver.reverse(MOVE)
    assert driver.retries >= 1


async def test_noise_and_stale_replies_do_no_harm(arm, connect):
    driver = await connect()
    stale = report("ok idle 7 done", tag="old")
    arm.expect(REVERSE, b"\x00\xff" * 5000, stale, b"a ok 1 id", *[report("ok idle 8 done")] * 2)
    await driver.reverse(MOVE)


async def test_a_refusal_is_not_believed_while_a_copy_may_be_on_the_link(arm, connect):
    driver = await connect()
    arm.expect(REVERSE, report("mode homing 7 done"), report("ok moving 8 started"))
    arm.expect("STATUS", report("ok idle 8 done"))
    await driver.reverse(MOVE)


@pytest.mark.parametrize(
    ("refusal", "later", "error", "words"),
    [
        ("mode unhomed 7 done", "unhomed 7 done", NotStarted, "not homed"),
        ("range idle 7 done", "idle 7 done", NotStarted, "reach of 8"),
        ("sequence idle 3 done", "idle 3 done", MoveInDoubt, "does not fit"),
        (f"ok idle {BLANK_RUN} 0 done", f"idle {BLANK_RUN} 0 done", MoveInDoubt, "swapped"),
    ],
)
async def test_a_later_reply_settles_a_refusal(arm, connect, refusal, later, error, words):
    driver = await connect()
    arm.expect(REVERSE, report(refusal))
    arm.expect("STATUS", report(f"ok {later}"))
    with pytest.raises(error, match=words):
        await driver.reverse(MOVE)


@pytest.mark.parametrize(("record", "error"), [("7 done", NotStarted), ("8 broken", MoveInDoubt)])
async def test_a_halt_cuts_in_while_a_reply_is_awaited(arm, connect, record, error):
    driver = await connect()
    arm.expect(REVERSE)
    move = asyncio.create_task(driver.reverse(MOVE))
    await arm.played()
    arm.expect("STOP", report(f"ok halted {record}"))
    if error is NotStarted:
        arm.expect("STATUS", report(f"ok halted {record}"))
    await driver.halt()
    with pytest.raises(error):
        await move


async def test_stop_goes_out_before_the_first_await(arm, connect):
    driver = await connect()
    arm.expect("STOP")
    halt = asyncio.create_task(driver.halt())
    await asyncio.sleep(0)
    halt.cancel()
    await arm.played()


async def test_stop_is_repeated_until_the_arm_is_halted(arm, connect):
    driver = await connect(reply_seconds=0.02)
    arm.expect("STOP")
    arm.expect("STOP", report("ok idle 7 done"))
    arm.expect("STOP", report("ok halted 7 done"))
    await driver.halt()


async def test_a_halt_outlasts_the_link_and_the_arms_restart(arm, connect):
    driver = await connect()
    await driver.close()
    with pytest.raises(ArmOffline):
        await driver.halt()
    arm.expect("STOP", report("ok halted 7 done"))
    await driver.open()
    arm.expect("STATUS", report("ok unhomed 7 done"))
    arm.expect("STOP", report("ok halted 7 done"))
    assert (await driver.poll()).halted is None
    assert (await driver.poll()).halted
    with pytest.raises(NotStarted):
        await driver.home()


async def test_an_unanswered_reset_is_never_repeated(arm, connect):
    driver = await connect(reply_seconds=0.02)
    arm.expect("RESET")
    arm.expect("STATUS", report("ok halted 7 done"))
    with pytest.raises(NotStarted, match="stays halted"):
        await driver.reset()


async def test_an_arm_that_restarts_while_homing_is_not_homed_again(arm, connect):
    driver = await connect()
    arm.expect("HOME", report("ok homing 7 done"), report("ok unhomed 7 done", tag="0"))
    arm.expect("STATUS", report("ok unhomed 7 done"))
    with pytest.raises(NotStarted, match="homing did not finish"):
        await driver.home()


async def test_recall_waits_and_a_resumed_run_is_not_written_on_a_new_board(arm, connect):
    driver = await connect()
    arm.expect("STATUS", report("ok moving 8 started"), report("ok idle 8 done", tag="0"))
    arm.expect("STATUS", report("ok idle 8 done"))
    assert await driver.recall(Run(id=RUN, moves_done=7)) is Recall.DONE
    arm.expect("STATUS", report(f"ok idle {BLANK_RUN} 0 done"))
    with pytest.raises(NotStarted, match="blank"):
        await driver.begin(Run(id=RUN, moves_done=8))


async def test_another_size_of_arm_means_connecting_anew(arm, connect):
    driver = await connect()
    arm.expect("STATUS", report("ok unhomed 7 done", size="96 96"))
    with pytest.raises(ArmOffline, match="slots or reach"):
        await driver.poll()


@pytest.mark.parametrize(
    ("greeting", "cause"),
    [
        ([], "is silent"),
        ([b"\xf0\x9c\n"], "only noise; check the baud rate"),
        (["{tag} ok 2 whatever comes next"], "protocol version 2"),
        (["{tag} STATUS"], "is no report"),
        ([report("ok idle 7 done", size="0 0")], "is no report"),
        ([report("ok idle 7 done", size=f"{2**31} 8")], "is no report"),
    ],
)
async def test_an_arm_that_cannot_be_understood_is_offline(connect, greeting, cause):
    with pytest.raises(ArmOffline, match=cause):
        await connect(greeting, reply_seconds=0.05, silence_seconds=0.3, boot_seconds=0)
