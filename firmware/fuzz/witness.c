#include "witness.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ASKED = 256, LONGEST_LINE = 118 };

static char line[4096], asked[MOST_ASKED][LONGEST_LINE + 1];
static size_t length, asked_count;
static unsigned stops;

unsigned witness_crc(const char *text, size_t count) {
    unsigned crc = 0xFFFF;
    while (count--) {
        unsigned mixed = crc >> 8 ^ (uint8_t)*text++;
        mixed ^= mixed >> 4;
        crc = (crc << 8 ^ mixed << 12 ^ mixed << 5 ^ mixed) & 0xFFFF;
    }
    return crc;
}

void witness_halt(void) {
    asked_count = 0;
}

void witness_boot(void) {
    length = 0;
    witness_halt();
}

unsigned witness_stops(void) {
    return stops;
}

static void note_command(void) {
    static regex_t grammar;
    if (!grammar.re_nsub &&
        regcomp(&grammar,
                "^[A-Za-z0-9]{1,8} (STOP|HOME|POINT [0-9]+|REVERSE [0-9a-f]{16}( [0-9]+){3})$",
                REG_EXTENDED | REG_NOSUB))
        abort();
    if (strncmp(line, "0 ", 2) == 0 || regexec(&grammar, line, 0, NULL, 0)) return;
    const char *command = strchr(line, ' ') + 1;
    if (strcmp(command, "STOP") == 0) {
        stops++;
        witness_halt();
    } else if (asked_count < MOST_ASKED) {
        strcpy(asked[asked_count++], command);
    }
}

void witness_hear(uint8_t byte) {
    if (byte != '\n') {
        if (length < sizeof line) line[length++] = (char)byte;
        return;
    }
    size_t end = length - (length && line[length - 1] == '\r');
    length = 0;
    if (end < 6 || end > LONGEST_LINE || memchr(line, 0, end)) return;
    char trailer[6];
    snprintf(trailer, sizeof trailer, "*%04X", witness_crc(line, end - 5));
    if (memcmp(line + end - 5, trailer, 5)) return;
    line[end - 5] = '\0';
    note_command();
}

bool witness_asked_home(void) {
    for (size_t i = 0; i < asked_count; i++) {
        if (strcmp(asked[i], "HOME")) continue;
        asked[i][0] = '\0';
        return true;
    }
    return false;
}

bool witness_asked_point(unsigned position) {
    for (size_t i = 0; i < asked_count; i++) {
        if (strncmp(asked[i], "POINT", 5) || strtoull(asked[i] + 5, NULL, 10) != position) continue;
        asked[i][0] = '\0';
        return true;
    }
    return false;
}

bool witness_asked_reverse(const Record *record, unsigned a, unsigned b) {
    unsigned long long run = 0;
    for (int i = 0; i < RUN_BYTES; i++)
        run = run << 8 | record->run[i];
    for (size_t i = 0; i < asked_count; i++) {
        if (strncmp(asked[i], "REVERSE", 7)) continue;
        char *rest = asked[i] + 7;
        /* strtoull saturates, so an overlong number matches nothing. */
        if (strtoull(rest, &rest, 16) != run || strtoull(rest, &rest, 10) != record->move ||
            strtoull(rest, &rest, 10) != a || strtoull(rest, &rest, 10) != b)
            continue;
        asked[i][0] = '\0';
        return true;
    }
    return false;
}
