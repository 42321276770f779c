#ifndef MECHANICS_H
#define MECHANICS_H

#include <stdint.h>

/* Start to bring the middle of the carriage, where the sensors are, over a position. */
void mechanics_point(uint16_t position);

#endif
