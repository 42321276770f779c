/* The arm's side of the serial protocol, version 1. A port implements board.h, calls arm_boot
 * once, and then calls arm_poll at least every millisecond. */
#ifndef ARM_H
#define ARM_H

#include "frame.h"
#include "inbox.h"
#include "record.h"

typedef struct {
    /* The belt's length, and the most samples in one move. */
    uint16_t slots, reach;
    /* At least 32. More spreads the wear, up to 1,024. */
    uint16_t storage_bytes;
    /* Left out on an arm with no sensors. It starts to bring them over a position, with the lift
     * up, under the rules of board.h. The arm is homed, and the range has been checked. */
    void (*point)(uint16_t position);
} ArmLimits;

typedef enum { MODE_UNHOMED, MODE_HOMING, MODE_IDLE, MODE_MOVING, MODE_HALTED, MODE_POINTING } Mode;
typedef enum { RESULT_OK, RESULT_MODE, RESULT_SEQUENCE, RESULT_RANGE, RESULT_SYNTAX } Result;

/* Public only so that a port can reserve it without allocation. */
typedef struct {
    ArmLimits limits;
    Mode mode;
    /* Where the last POINT led, or 0 if the arm has homed or moved since. */
    uint16_t target;
    Ring ring;
    FrameReader reader;
    Inbox inbox;
    /* The command in hand, until its report is written. */
    Command command;
    Result result;
    bool owes_reply, owes_notice;
    Frame report;
    uint8_t report_sent;
} Arm;

void arm_boot(Arm *arm, ArmLimits limits);
/* False if there is nothing to do until time passes or the UART or an input changes. */
bool arm_poll(Arm *arm);

#endif
