import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltsort.drivers.grbl.replies import Ack, Alarm, Banner, Status, Text, parse_reply

HOME = (-1.0, -1.0, -1.0)
ZERO = (0.0, 0.0, 0.0)


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        (b"ok", Ack()),
        (b"error:22", Ack(22)),
        (b"ALARM:1", Alarm(1)),
        (b"Grbl 1.1h ['$' for help]", Banner()),
        (b"GrblHAL 1.1f ['$' or '$HELP' for help]", Banner()),
        (b"<Idle|MPos:-1.0\x00\xfeGrbl 1.1h ['$' for help]", Banner()),
        (b"1h ['$' for help]", Banner()),
        (
            b"<Alarm|MPos:0.000,0.000,0.000|FS:0,0|WCO:0.000,0.000,0.000>",
            Status("Alarm", machine=ZERO, offset=ZERO),
        ),
        (b"<Home|MPos:-1.000,-1.000,-1.000|FS:0,0|Ov:100,100,100>", Status("Home", machine=HOME)),
        (b"<Hold:0|FS:0,0|Pn:X|WPos:-1.000,-1.000,-1.000>", Status("Hold", 0, work=HOME)),
        (
            b"<Idle|MPos:0.000,0.000,0.000|Bf:100,1023|FS:0,0|Ov:100,100,100|A:|TLR:0>",
            Status("Idle", machine=ZERO),
        ),
        (
            b"<Alarm:2|MPos:0.000,0.000,0.000|FS:0,0|WCS:G54|A:|H:1|FW:grblHAL|$C:1>",
            Status("Alarm", 2, machine=ZERO, needs_reset=True),
        ),
    ],
)
def test_replies(line, reply):
    assert parse_reply(line) == reply


@pytest.mark.parametrize(
    "line",
    [
        b">G54:ok",
        b"okok",
        b"error:",
        b"[MSG:Reset to continue]",
        b"[FIRMWARE:grblHAL]",
        b"<Idle,MPos:0.000,0.000,0.000,WPos:0.000,0.000,0.000>",
        b"<Idle|FS:0,0>",
        b"<Idle|MPos:-1.000,-1.000,-1.0",
        b"<Idle|MPos:nan,inf,1e3>",
        b"<Idle|MPos:1,2,3|MPos:4,5,6>",
        b"<Idle|MPos:1,2,3|WPos:4,5,6>",
        b"<Idle|MPos:1,2,3|WCO:4,5>",
        b"<Idle|MPos:1,2<Run|MPos:1,2,3>",
    ],
)
def test_anything_else_is_only_text(line):
    assert parse_reply(line) == Text(line.decode())


@pytest.mark.parametrize("state", ["Run", "Jog", "Home", "Hold:1", "Hold", "Door:2", "Novel"])
def test_states_that_may_be_in_motion(state):
    assert parse_reply(f"<{state}|MPos:0,0,0>".encode()).moving


@given(st.integers(0, 50), st.binary(max_size=6))
def test_a_report_that_is_cut_short_is_never_an_ok_or_at_another_point(cut, noise):
    whole = b"<Idle|MPos:-21.000,-1.000,-1.000|FS:0,0>"
    reply = parse_reply(whole[: cut + 1] + b"\xff" + noise)
    assert isinstance(reply, Text) or reply == parse_reply(whole)
