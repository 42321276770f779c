#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <avr/wdt.h>

#include "arm.h"
#include "clock.h"
#include "gripper.h"
#include "mechanics.h"
#include "safety.h"
#include "stepper.h"
#include "uart.h"

static Arm arm;

int main(void) {
    /* After a watchdog reset, this flag would keep forcing the watchdog on. The old ATmegaBOOT
     * loader waits too long to get here, so the board needs Optiboot. */
    MCUSR = 0;
    wdt_enable(WDTO_120MS);
    gripper_init();
    stepper_init();
    safety_init();
    clock_init();
    uart_init();
    set_sleep_mode(SLEEP_MODE_IDLE);
    sei();
    ArmLimits limits = {
        .slots = SLOTS, .reach = REACH, .storage_bytes = E2END + 1, .point = mechanics_point};
    arm_boot(&arm, limits);
    for (;;) {
        wdt_reset();
        /* Whatever slips in just before the sleep waits a millisecond at most, for the clock. */
        if (!arm_poll(&arm)) sleep_mode();
    }
}
