"""Framing and the host's rules, with no I/O."""

import pytest

from beltsort.drivers import Recall
from beltsort.drivers.serial.conversation import SPOILER, Conversation
from beltsort.drivers.serial.evidence import judge
from beltsort.drivers.serial.frames import Mode, Outcome, Record, decode, encode
from beltsort.emulator.belt import Belt
from beltsort.emulator.serial import SerialArm

RUN = "9f3c0a1b22d4e5f6"


def report(tag, mode="idle", more=""):
    return encode(f"{tag} ok 1 {mode} {RUN} 7 done 96 48{more}").strip()


@pytest.fixture
def talk():
    talk = Conversation(0)
    talk.ask("STATUS")
    talk.receive(report("00000001"))
    return talk


def test_the_checksum_is_ccitt_false():
    assert encode("123456789") == b"\n123456789*29B1\n"
    assert decode(b"123456789*29B1") == "123456789"


def test_every_flipped_bit_and_every_cut_is_noticed():
    line = report("a7")
    for at in range(len(line)):
        assert decode(line[:at]) is None
        for bit in range(8):
            assert decode(line[:at] + bytes([line[at] ^ 1 << bit]) + line[at + 1 :]) is None


def test_a_frame_holds_120_bytes():
    assert len(encode("x" * 113)) == 120
    assert decode(encode("x" * 113).strip())
    assert decode(encode("x" * 114).strip()) is None


def test_only_the_reply_to_the_latest_command_counts(talk):
    assert talk.ask("HOME") == encode("00000002 HOME")
    for line in (report("00000001"), report("0"), b"\xfe boot", report("00000002")[:-1]):
        talk.receive(line)
        assert talk.reply is None
    talk.receive(report("00000002", "homing", more=" later fields"))
    talk.receive(report("00000002", "idle"))
    assert (talk.reply.mode, talk.reply.slots, talk.reply.reach) == (Mode.HOMING, 96, 48)


def test_an_unasked_report_prompts_only_if_it_came_after_the_reply(talk):
    talk.ask("STATUS")
    talk.receive(report("0"))
    talk.receive(report("00000002", "moving"))
    assert not talk.prompted
    talk.receive(report("0"))
    assert talk.prompted
    assert talk.reply.mode is Mode.MOVING


def test_all_but_reset_is_sent_again(talk):
    assert talk.ask(f"REVERSE {RUN} 8 1 2") == talk.again()
    assert talk.ask("RESET") == encode("00000003 RESET")
    assert talk.again() == talk.again() == encode("00000004 STATUS")


def test_stop_ends_all_other_sending_until_the_arm_is_halted(talk):
    talk.ask(f"REVERSE {RUN} 8 1 2")
    assert talk.stop() == encode("00000003 STOP")
    assert talk.ask("STATUS") == b""
    talk.receive(report("00000003", "moving"))
    assert talk.reply is None
    assert talk.again() == encode("00000003 STOP")
    talk.receive(report("00000003", "halted"))
    assert talk.ask("STATUS") == encode("00000004 STATUS")


def test_tags_wrap_without_becoming_the_unasked_one():
    assert Conversation(16**8 - 1).ask("STATUS") == SPOILER + encode("00000000 STATUS")


def test_connecting_never_completes_what_a_killed_host_left_on_the_link():
    left = encode("old HOME")
    for cut in range(len(left)):
        arm = SerialArm(Belt(4))
        arm.receive(left[:cut], 0)
        assert b"00000001 ok 1 unhomed" in arm.receive(Conversation(0).ask("STATUS"), 0)


@pytest.mark.parametrize(
    ("first", "last", "verdict"),
    [
        ("R 7 done", "R 7 done", Recall.NOT_STARTED),
        ("R 8 done", "R 8 done", Recall.DONE),
        ("R 8 started", "R 8 done", Recall.DONE),
        ("R 7 done", "R 8 done", Recall.DONE),
        ("R 8 started", "R 8 broken", Recall.IN_DOUBT),
        ("R 8 started", "R 8 started", Recall.IN_DOUBT),
        ("R 8 started", "R 7 done", Recall.ELSEWHERE),
        ("R 7 broken", "R 7 broken", Recall.ELSEWHERE),
        ("R 6 done", "R 6 done", Recall.ELSEWHERE),
        ("R 9 done", "R 9 done", Recall.ELSEWHERE),
        ("X 7 done", "X 7 done", Recall.ELSEWHERE),
        ("X 8 done", "X 8 done", Recall.ELSEWHERE),
        ("X 7 done", "R 8 done", Recall.ELSEWHERE),
    ],
)
def test_what_the_record_says_of_move_8(first, last, verdict):
    records = [Record(run, int(n), Outcome(end)) for run, n, end in (first.split(), last.split())]
    assert judge(*records, "R", 8) is verdict
