/* Commands are carried out in order, and no report is written while the record is: a report tells
 * only what would survive a power cut. STOP alone jumps the queue. It halts the arm as it arrives,
 * and its report follows in its turn. */
#include "arm.h"

#include <string.h>

#include "board.h"

/* So that a flood can't keep arm_poll from the stop input and the motion. */
enum { BYTES_PER_POLL = 32 };

static const char *const MODES[] = {"unhomed", "homing", "idle", "moving", "halted", "pointing"};
static const char *const RESULTS[] = {"ok", "mode", "sequence", "range", "syntax"};

static void halt(Arm *arm) {
    board_halt();
    arm->mode = MODE_HALTED;
    /* Whoever sent them had not seen this halt. A held stop input cancels them on every poll. */
    inbox_cancel_resets(&arm->inbox);
}

static void halt_unasked(Arm *arm) {
    if (arm->mode != MODE_HALTED) arm->owes_notice = true;
    halt(arm);
}

static void store(Arm *arm, const uint8_t *run, uint32_t move, bool done) {
    Record record = {.move = move, .done = done};
    memcpy(record.run, run, RUN_BYTES);
    ring_write(&arm->ring, &record);
}

static bool in_own_run(const Arm *arm) {
    return memcmp(arm->command.run, arm->ring.record.run, RUN_BYTES) == 0;
}

static Result home(Arm *arm) {
    if (arm->mode == MODE_HOMING || arm->mode == MODE_IDLE) return RESULT_OK;
    if (arm->mode != MODE_UNHOMED) return RESULT_MODE;
    arm->mode = MODE_HOMING;
    arm->target = 0;
    board_home();
    return RESULT_OK;
}

static Result begin(Arm *arm) {
    if (arm->mode != MODE_IDLE) return RESULT_MODE;
    if (!in_own_run(arm)) store(arm, arm->command.run, arm->command.move, true);
    return RESULT_OK;
}

static Result reverse(Arm *arm) {
    const Command *command = &arm->command;
    const Record *record = &arm->ring.record;
    if (in_own_run(arm) && command->move == record->move) return RESULT_OK;
    if (arm->mode != MODE_IDLE) return RESULT_MODE;
    if (!in_own_run(arm) || !record->done || !command->move || command->move - 1 != record->move)
        return RESULT_SEQUENCE;
    if (!command->a || command->a >= command->b || command->b > arm->limits.slots ||
        command->b - command->a >= arm->limits.reach)
        return RESULT_RANGE;
    arm->mode = MODE_MOVING;
    arm->target = 0;
    store(arm, command->run, command->move, false);
    return RESULT_OK;
}

static Result point(Arm *arm) {
    uint16_t position = arm->command.a;
    if (!arm->limits.point) return RESULT_SYNTAX;
    if (arm->mode != MODE_IDLE && arm->mode != MODE_POINTING) return RESULT_MODE;
    if (position && position == arm->target) return RESULT_OK;
    if (arm->mode != MODE_IDLE) return RESULT_MODE;
    if (!position || position > arm->limits.slots) return RESULT_RANGE;
    arm->mode = MODE_POINTING;
    arm->target = position;
    arm->limits.point(position);
    return RESULT_OK;
}

static Result reset(Arm *arm) {
    if (arm->mode == MODE_HALTED) arm->mode = MODE_UNHOMED;
    return RESULT_OK;
}

static Result obey(Arm *arm) {
    switch (arm->command.verb) {
    case VERB_STATUS:
    case VERB_STOP:
        return RESULT_OK;
    case VERB_HOME:
        return home(arm);
    case VERB_BEGIN:
        return begin(arm);
    case VERB_REVERSE:
        return reverse(arm);
    case VERB_RESET:
        return reset(arm);
    case VERB_POINT:
        return point(arm);
    default:
        return RESULT_SYNTAX;
    }
}

/* Whether bytes may be left unread. */
static bool listen(Arm *arm) {
    for (uint8_t count = 0; count < BYTES_PER_POLL; count++) {
        uint8_t byte;
        Command command;
        if (!board_uart_read(&byte)) return false;
        uint8_t length = frame_read(&arm->reader, byte);
        if (!length || !command_parse(&command, arm->reader.line, length)) continue;
        if (command.verb == VERB_STOP) halt(arm);
        inbox_add(&arm->inbox, &command);
    }
    return true;
}

static void become_idle(Arm *arm) {
    arm->mode = MODE_IDLE;
    arm->owes_notice = true;
}

static void follow_motion(Arm *arm) {
    bool at_rest = arm->mode == MODE_UNHOMED || arm->mode == MODE_IDLE || arm->mode == MODE_HALTED;
    if (at_rest || arm->ring.writing) return;
    Motion motion = board_poll();
    if (motion == MOTION_BUSY) return;
    if (motion != MOTION_DONE)
        halt_unasked(arm);
    else if (arm->mode != MODE_MOVING)
        become_idle(arm);
    else
        store(arm, arm->ring.record.run, arm->ring.record.move, true);
}

static void follow_write(Arm *arm) {
    Write state = ring_poll(&arm->ring);
    if (state == WRITE_FAILED) {
        halt_unasked(arm);
        if (arm->command.verb == VERB_BEGIN || arm->command.verb == VERB_REVERSE)
            arm->result = RESULT_MODE;
    }
    if (state != WRITE_STORED || arm->mode != MODE_MOVING) return;
    if (arm->ring.record.done)
        become_idle(arm);
    else
        board_reverse(arm->command.a, arm->command.b);
}

static void write_report(Arm *arm, const char *tag, Result result) {
    const Record *record = &arm->ring.record;
    Frame *frame = &arm->report;
    frame_begin(frame);
    frame_word(frame, tag);
    frame_word(frame, RESULTS[result]);
    frame_word(frame, "1");
    frame_word(frame, MODES[arm->mode]);
    frame_hex(frame, record->run, RUN_BYTES);
    frame_number(frame, record->move);
    frame_word(frame, record->done ? "done" : arm->mode == MODE_MOVING ? "started" : "broken");
    frame_number(frame, arm->limits.slots);
    frame_number(frame, arm->limits.reach);
    if (arm->limits.point) frame_number(frame, arm->mode == MODE_IDLE ? arm->target : 0);
    frame_end(frame);
    arm->report_sent = 0;
}

/* Whether all of the last report is out. */
static bool send_report(Arm *arm) {
    for (; arm->report_sent < arm->report.length; arm->report_sent++)
        if (!board_uart_write(arm->report.bytes[arm->report_sent])) return false;
    return true;
}

void arm_boot(Arm *arm, ArmLimits limits) {
    memset(arm, 0, sizeof *arm);
    arm->limits = limits;
    arm->mode = MODE_UNHOMED;
    /* A reset that leaves the power on does not end a write. */
    while (board_storage_busy()) {
    }
    ring_open(&arm->ring, limits.storage_bytes);
}

bool arm_poll(Arm *arm) {
    bool unread = listen(arm);
    if (board_stop_input()) halt_unasked(arm);
    follow_motion(arm);
    follow_write(arm);
    if (!send_report(arm) || arm->ring.writing) return unread;

    if (arm->owes_reply) {
        write_report(arm, arm->command.tag, arm->result);
        arm->owes_reply = false;
    } else if (arm->owes_notice) {
        write_report(arm, "0", RESULT_OK);
        arm->owes_notice = false;
    } else if (inbox_take(&arm->inbox, &arm->command)) {
        arm->result = obey(arm);
        arm->owes_reply = true;
    } else {
        return unread;
    }
    return true;
}
