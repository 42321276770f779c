/* Reads the line a second time, with none of the core's code, to know what was really asked. */
#ifndef WITNESS_H
#define WITNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record.h"

unsigned witness_crc(const char *text, size_t length);
void witness_boot(void);
void witness_hear(uint8_t byte);
/* A stop or a jam: whatever was asked before it no longer counts. */
void witness_halt(void);
/* Whether an intact command asked for this since the last halt. It then counts as used. */
bool witness_asked_home(void);
bool witness_asked_point(unsigned position);
bool witness_asked_reverse(const Record *record, unsigned a, unsigned b);
/* How many intact STOP commands there have been. */
unsigned witness_stops(void);

#endif
