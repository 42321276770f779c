/* Homing, pointing and the reversal, each a list of actions done one after another. */
#include "mechanics.h"

#include "board.h"
#include "gripper.h"
#include "safety.h"
#include "stepper.h"

typedef enum { FIND_SWITCH, LEAVE_SWITCH, TRAVEL, CLOSE, OPEN } Kind;

typedef struct {
    uint8_t kind, axis;
    int16_t target;
} Action;

static const int16_t LENGTHS[AXES] = {
    [CARRIAGE] = (SLOTS - 1) * PITCH_STEPS,
    [SPAN] = (REACH - 2) * PITCH_STEPS,
    [LIFT] = LIFT_STEPS,
    [WRIST] = HALF_TURN_STEPS,
};

static Action actions[3 * AXES];
static uint8_t planned, begun;
static int16_t positions[AXES];
static bool holding;

static void plan_anew(void) {
    planned = begun = 0;
    holding = false;
}

static void plan(Kind kind, Axis axis, int16_t target) {
    actions[planned++] = (Action){kind, axis, target};
}

void board_home(void) {
    /* The lift goes first, so that the others move clear of the samples. */
    static const Axis order[AXES] = {LIFT, WRIST, SPAN, CARRIAGE};
    plan_anew();
    for (uint8_t i = 0; i < AXES; i++) {
        plan(FIND_SWITCH, order[i], 0);
        plan(LEAVE_SWITCH, order[i], 0);
        plan(TRAVEL, order[i], 0);
    }
}

void mechanics_point(uint16_t position) {
    /* The lift is up whenever the arm is idle. */
    plan_anew();
    plan(TRAVEL, CARRIAGE, (int16_t)((position - 1) * PITCH_STEPS));
}

void board_reverse(uint16_t a, uint16_t b) {
    plan_anew();
    plan(TRAVEL, CARRIAGE, (int16_t)((a + b - 2) * (PITCH_STEPS / 2)));
    plan(TRAVEL, SPAN, (int16_t)((b - a - 1) * PITCH_STEPS));
    plan(TRAVEL, LIFT, LIFT_STEPS);
    plan(CLOSE, 0, 0);
    plan(TRAVEL, LIFT, 0);
    /* The jaws are the same either way round, so the wrist turns back on every other move. */
    plan(TRAVEL, WRIST, HALF_TURN_STEPS - positions[WRIST]);
    plan(TRAVEL, LIFT, LIFT_STEPS);
    plan(OPEN, 0, 0);
    plan(TRAVEL, LIFT, 0);
}

static void begin(const Action *action) {
    Axis axis = action->axis;
    switch (action->kind) {
    case FIND_SWITCH:
        stepper_seek(axis, true, (uint16_t)LENGTHS[axis] + 3 * REST_STEPS);
        break;
    case LEAVE_SWITCH:
        stepper_seek(axis, false, REST_STEPS);
        positions[axis] = -REST_STEPS;
        break;
    case TRAVEL:
        stepper_travel(axis, action->target - positions[axis]);
        positions[axis] = action->target;
        break;
    default:
        holding = action->kind == CLOSE;
        gripper_drive(holding);
    }
}

static Motion follow(const Action *action) {
    if (action->kind == CLOSE || action->kind == OPEN) return gripper_poll();
    return gripper_is(holding) ? stepper_poll() : MOTION_JAMMED;
}

Motion board_poll(void) {
    Motion motion = begun ? follow(&actions[begun - 1]) : MOTION_DONE;
    if (motion != MOTION_DONE || begun == planned) return motion;
    /* This also keeps the arm still while a halt's samples are in the gripper. */
    if (!gripper_is(holding) || safety_tripped()) return MOTION_JAMMED;
    begin(&actions[begun++]);
    return MOTION_BUSY;
}

void board_halt(void) {
    stepper_halt();
    gripper_halt();
}
