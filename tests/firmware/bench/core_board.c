/* The portable core, compiled for this computer, on mechanics that finish when they are told to. */
#include "arm.h"
#include "bench.h"
#include "board.h"

/* A test sets this for a port that was written with no sensors in mind. */
bool sensorless;

static Arm arm;
static bool driving, finished, uart_free;
static int first, last, received = -1;

static void drive(int a, int b) {
    if (driving) harm("a motion began during another");
    driving = true;
    finished = false;
    first = a;
    last = b;
}

void board_home(void) {
    drive(0, 0);
}

void board_reverse(uint16_t a, uint16_t b) {
    drive(a, b);
    log_reversal(a, b);
}

static void point(uint16_t position) {
    (void)position;
    drive(0, 0);
}

Motion board_poll(void) {
    if (!driving) harm("polled with no motion under way");
    if (jam_input) return MOTION_JAMMED;
    if (!finished) return MOTION_BUSY;
    reverse_belt(first, last);
    driving = false;
    return MOTION_DONE;
}

void board_halt(void) {
    driving = false;
}

bool board_stop_input(void) {
    return stop_input;
}

bool board_storage_busy(void) {
    return storage_busy();
}

uint8_t board_storage_read(uint16_t address) {
    return storage_read(address);
}

void board_storage_write(uint16_t address, uint8_t value) {
    storage_write(address, value);
}

bool board_uart_read(uint8_t *byte) {
    if (received < 0) return false;
    *byte = (uint8_t)received;
    received = -1;
    return true;
}

bool board_uart_write(uint8_t byte) {
    if (!uart_free) return false;
    uart_free = false;
    line_put(byte);
    return true;
}

void board_install(const char *firmware) {
    (void)firmware;
    sensorless = false;
}

void board_power_on(void) {
    driving = false;
    arm_boot(&arm, (ArmLimits){BELT_SLOTS, BELT_REACH, STORAGE_BYTES, sensorless ? 0 : point});
}

void board_tick(void) {
    received = line_take();
    uart_free = true;
    arm_poll(&arm);
    if (driving) moved_at = now;
}

void board_finish_motion(void) {
    finished = true;
    bench_run(TICK_MICROSECONDS);
}
