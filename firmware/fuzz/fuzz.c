/* A libFuzzer target for the whole core. Its input is the line, except that the characters in
 * `play` stand for events. It fails on motion that no intact, accepted command asked for. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "arm.h"
#include "board.h"
#include "witness.h"

enum { SLOTS = 12, REACH = 8, STORAGE_BYTES = 4 * SLOT_BYTES, MOST_INPUT = 1024 };

static Arm arm;
static uint8_t storage[STORAGE_BYTES];
/* Bytes on their way, and how far the arm has read and the last line began. */
static char line[8 * MOST_INPUT];
static size_t sent, heard, line_start;

static struct {
    bool homed, homing, driving, stop_input, write_fails;
    Motion motion;
    unsigned busy, stops;
    /* The last move made, if no other run has been stored since. */
    Record moved;
} bench;

static Record stored_record(void) {
    Ring ring;
    ring_open(&ring, STORAGE_BYTES);
    return ring.record;
}

static void drive(bool homing) {
    assert(!bench.driving && !bench.stop_input);
    bench.driving = true;
    bench.homing = homing;
    bench.motion = MOTION_BUSY;
}

void board_home(void) {
    assert(witness_asked_home());
    drive(true);
}

void board_reverse(uint16_t a, uint16_t b) {
    Record record = stored_record();
    assert(bench.homed && !bench.busy && !record.done);
    assert(witness_asked_reverse(&record, a, b));
    assert(1 <= a && a < b && b <= SLOTS && b - a + 1 <= REACH);
    assert(memcmp(record.run, bench.moved.run, RUN_BYTES) || record.move > bench.moved.move);
    bench.moved = record;
    drive(false);
}

static void point(uint16_t position) {
    assert(bench.homed && witness_asked_point(position));
    assert(1 <= position && position <= SLOTS);
    drive(false);
}

Motion board_poll(void) {
    assert(bench.driving);
    if (bench.motion == MOTION_JAMMED) witness_halt();
    if (bench.motion == MOTION_DONE) {
        bench.homed |= bench.homing;
        bench.driving = false;
    }
    return bench.motion;
}

void board_halt(void) {
    bench.driving = bench.homed = false;
}

bool board_stop_input(void) {
    if (bench.stop_input) witness_halt();
    return bench.stop_input;
}

bool board_storage_busy(void) {
    return bench.busy;
}

uint8_t board_storage_read(uint16_t address) {
    assert(!bench.busy);
    return storage[address];
}

void board_storage_write(uint16_t address, uint8_t value) {
    assert(!bench.busy);
    storage[address] = bench.write_fails ? (uint8_t)(value + address + 1) : value;
    bench.write_fails = false;
    if (memcmp(stored_record().run, bench.moved.run, RUN_BYTES)) bench.moved.move = 0;
    bench.busy = 2;
}

bool board_uart_read(uint8_t *byte) {
    if (heard == sent) return false;
    *byte = (uint8_t)line[heard++];
    witness_hear(*byte);
    return true;
}

bool board_uart_write(uint8_t byte) {
    assert(byte == '\n' || (byte >= ' ' && byte <= '~'));
    return true;
}

static void poll_times(int count) {
    while (count--) {
        if (bench.busy) bench.busy--;
        arm_poll(&arm);
        if (bench.stop_input || bench.stops != witness_stops()) assert(!bench.driving);
        bench.stops = witness_stops();
    }
}

static void boot(void) {
    bench.busy = 0;
    board_halt();
    witness_boot();
    arm_boot(&arm, (ArmLimits){SLOTS, REACH, STORAGE_BYTES, point});
}

static void play(char input) {
    switch (input) {
    case '$': /* End the line with the right CRC, which the fuzzer would seldom find. */
        sent += (size_t)sprintf(line + sent, "*%04X",
                                witness_crc(line + line_start, sent - line_start));
        play('\n');
        break;
    case '.':
        poll_times(1);
        break;
    case '~':
        poll_times(50);
        break;
    case '=':
        bench.motion = MOTION_DONE;
        break;
    case '%':
        bench.motion = MOTION_JAMMED;
        break;
    case '!':
        bench.stop_input = !bench.stop_input;
        break;
    case '?':
        bench.write_fails = true;
        break;
    case '@':
        boot();
        break;
    default:
        line[sent++] = input;
        if (input == '\n') line_start = sent;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    if (size > MOST_INPUT) return 0;
    memset(&bench, 0, sizeof bench);
    memset(storage, 0xFF, sizeof storage);
    sent = heard = line_start = 0;
    bench.stops = witness_stops();
    boot();
    while (size--)
        play((char)*input++);
    poll_times(100);
    return 0;
}
