"""Whatever happens to storage, the host must never be told that a move which began did not."""

import pytest

from tests.emulator.protocol_suite import BLANK, OTHER, RUN, Host, frame
from tests.firmware.boards import SLOT_BYTES, STORAGE_BYTES, UnoBoard

RING = STORAGE_BYTES // SLOT_BYTES
LIVE = 0x5A
# The record before each kind of write, and after it, as a reboot reports them.
WRITES = {
    "begin": (f"{RUN} 7 done", f"{OTHER} 16909060 done"),
    "started": (f"{RUN} 7 done", f"{RUN} 8 broken"),
    "done": (f"{RUN} 8 broken", f"{RUN} 8 done"),
}


def record(host):
    return host.ask("STATUS").split(" ", 2)[2]


def begin_runs(host, count):
    for number in range(count):
        run = f"{number + 1:02x}" * 8
        host.expect(f"BEGIN {run} {number}", f"ok idle {run} {number} done")


def live_slots(board):
    return [slot for slot in range(RING) if board.storage[slot * SLOT_BYTES] == LIVE]


def prepare(host, write, image):
    """Boot from `image` and go up to the write. Gives the function that sets it off."""
    board = host.board
    board.restore(image)
    if isinstance(board, UnoBoard):
        board.gripper_closed = False
    host.home()
    if write == "done":
        host.ask(f"REVERSE {RUN} 8 1 2")
        return board.finish_motion
    command = f"BEGIN {OTHER} 16909060" if write == "begin" else f"REVERSE {RUN} 8 1 2"
    return lambda: host.replies(frame(f"w {command}"))


def used_storage(host):
    """With move 7 done, and an old record in every other slot."""
    host.home()
    begin_runs(host, RING + 1)
    host.ask(f"BEGIN {RUN} 7")
    return bytes(host.board.storage)


def count_writes(host, write, image):
    set_off = prepare(host, write, image)
    before = host.board.writes
    set_off()
    return host.board.writes - before


def tear(host, write, image, byte, garbage):
    board = host.board
    set_off = prepare(host, write, image)
    board.cut_at, board.garbage = board.writes + byte, garbage
    moved_at = board.moved_at
    set_off()
    assert not board.powered
    assert write == "done" or board.moved_at == moved_at
    board.cut_power()


@pytest.mark.parametrize("write", WRITES)
def test_a_power_cut_at_every_byte_of_a_write(host, board, write):
    image = used_storage(host)
    before, after = WRITES[write]
    count = count_writes(host, write, image)
    assert count >= 13
    values = (0x00, LIVE) if isinstance(board, UnoBoard) else range(256)
    for byte in range(1, count + 1):
        for garbage in values:
            tear(host, write, image, byte, garbage)
            # The last byte but one is the mark, which completes the new record.
            complete = byte == count or (byte == count - 1 and garbage == LIVE)
            assert record(host) == (after if complete else before), (byte, garbage)


def test_the_first_write_of_all_may_be_torn(core):
    host, blank = Host(core), bytes(core.storage)
    count = count_writes(host, "begin", blank)
    assert count >= 13
    for byte in range(1, count + 1):
        tear(host, "begin", blank, byte, 0x00)
        assert record(host) == BLANK
        host.home()
        host.expect(f"BEGIN {RUN} 3", f"ok idle {RUN} 3 done")


def test_slots_rotate_and_the_counter_wraps(host, board):
    """Each write loses power before it can retire the old slot, so the counter has to decide."""
    host.home()
    host.ask(f"BEGIN {OTHER} 0")
    for number in range(1, 2 * RING + 10):
        old = (number - 1) % RING
        run = f"{number:016x}"
        host.ask(f"BEGIN {run} {number}")
        assert live_slots(board) == [number % RING]
        board.storage[old * SLOT_BYTES] = LIVE
        board.cut_power()
        host.home()
        assert record(host) == f"{run} {number} done"


def test_the_wear_is_what_the_life_in_the_docs_assumes(core):
    host = Host(core)
    host.reach("idle")
    before = list(core.wear)
    for number in range(8, 8 + 320):
        host.ask(f"REVERSE {RUN} {number} 1 2")
        core.finish_motion()
    assert record(host) == f"{RUN} 327 done"
    wear = [now - then for now, then in zip(core.wear, before, strict=True)]
    assert max(wear) == 320 / 16
    assert max(sum(wear[page : page + 4]) for page in range(0, STORAGE_BYTES, 4)) <= 320 * 5 / 32


@pytest.mark.parametrize("mode", ["moving", "idle"])
def test_a_faded_record_uncovers_no_older_one(host, board, mode):
    used_storage(host)
    host.ask(f"REVERSE {RUN} 8 1 2")
    if mode == "idle":
        board.finish_motion()
    image = bytes(board.storage)
    start = live_slots(board)[0] * SLOT_BYTES
    faded = [
        image[:start] + fill * SLOT_BYTES + image[start + SLOT_BYTES :] for fill in (b"\0", b"\xff")
    ]
    for at in range(start, start + SLOT_BYTES):
        faded += [image[:at] + bytes([image[at] ^ 1 << bit]) + image[at + 1 :] for bit in range(8)]
    for damaged in faded:
        board.restore(damaged)
        assert record(host) == BLANK


@pytest.mark.parametrize("write", WRITES)
def test_a_worn_cell_halts_the_arm_and_the_report_stays_true(host, board, write):
    image = used_storage(host)
    set_off = prepare(host, write, image)
    wear = list(board.wear)
    set_off()
    cells = [cell for cell in range(STORAGE_BYTES) if board.wear[cell] != wear[cell]]
    assert len(cells) >= 13
    for cell in cells:
        set_off = prepare(host, write, image)
        (old,) = live_slots(board)
        board.worn[cell] = True
        moved_at = board.moved_at
        set_off()
        board.finish_motion()
        truth = WRITES[write][cell == old * SLOT_BYTES]
        host.expect("STATUS", f"ok halted {truth}")
        assert write == "done" or board.moved_at == moved_at
        board.cut_power()
        assert record(host) == truth
        board.worn[cell] = False


def test_nothing_moves_while_an_old_slot_cannot_be_retired(host, board):
    host.reach("idle")
    board.worn[live_slots(board)[0] * SLOT_BYTES] = True
    host.expect(f"BEGIN {OTHER} 0", f"mode halted {OTHER} 0 done")
    host.ask("RESET")
    host.home()
    host.expect(f"REVERSE {OTHER} 1 1 2", f"mode halted {OTHER} 0 done")
    host.expect_reversals()


@pytest.mark.parametrize("fill", [0x00, LIVE])
def test_another_programs_data_counts_as_blank(host, board, fill):
    board.restore(bytes([fill]) * STORAGE_BYTES)
    assert record(host) == BLANK
    state = host.reach("idle")
    board.power_cycle()
    assert record(host) == state.removeprefix("idle ")


def test_the_move_number_does_not_wrap(host, board):
    last = 2**32 - 1
    host.home()
    host.expect(f"BEGIN {RUN} {last}", f"ok idle {RUN} {last} done")
    host.expect(f"REVERSE {RUN} 0 1 2", f"sequence idle {RUN} {last} done")
    host.expect(f"REVERSE {RUN} {last + 1} 1 2", f"syntax idle {RUN} {last} done")
