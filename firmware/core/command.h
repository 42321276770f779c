#ifndef COMMAND_H
#define COMMAND_H

#include <stdbool.h>
#include <stdint.h>

#include "record.h"

#define TAG_BYTES 8

typedef enum {
    VERB_STATUS,
    VERB_HOME,
    VERB_BEGIN,
    VERB_REVERSE,
    VERB_STOP,
    VERB_RESET,
    VERB_POINT,
    VERB_MALFORMED
} Verb;

typedef struct {
    char tag[TAG_BYTES + 1];
    uint8_t verb;
    uint8_t run[RUN_BYTES];
    uint32_t move;
    /* 0, which is off every belt, stands for a position too large to hold. POINT has only a. */
    uint16_t a, b;
} Command;

/* False if the payload has no tag to answer to. Any other fault gives VERB_MALFORMED. */
bool command_parse(Command *command, const uint8_t *payload, uint8_t length);

#endif
