/* What a builder fills in. The core calls these from arm_boot and arm_poll, never from an
 * interrupt. None may wait: time spent here delays STOP. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { MOTION_BUSY, MOTION_DONE, MOTION_JAMMED } Motion;

/* Start homing. With samples in the gripper, stay still and report a jam. */
void board_home(void);
/* Start reversing positions a to b. The arm is homed, and the range has been checked. */
void board_reverse(uint16_t a, uint16_t b);
/* Carry the motion on. MOTION_DONE means that it has ended, with any samples down and let go. */
Motion board_poll(void);
/* End all motion at once and leave the gripper as it is. Also called when nothing moves. */
void board_halt(void);
/* Whether the stop input is active, or has been since the last call. */
bool board_stop_input(void);

/* Memory that survives power loss. The core neither reads nor writes while it is busy. */
bool board_storage_busy(void);
uint8_t board_storage_read(uint16_t address);
void board_storage_write(uint16_t address, uint8_t value);

/* Take the next received byte, if there is one. */
bool board_uart_read(uint8_t *byte);
/* Queue a byte for sending, if there is room. */
bool board_uart_write(uint8_t byte);

#endif
