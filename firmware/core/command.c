#include "command.h"

#include <string.h>

enum { MOST_FIELDS = 6 };

typedef struct {
    const uint8_t *text;
    uint8_t length;
} Field;

static const struct {
    const char *word;
    uint8_t fields;
} GRAMMAR[] = {
    [VERB_STATUS] = {"STATUS", 2},   [VERB_HOME] = {"HOME", 2}, [VERB_BEGIN] = {"BEGIN", 4},
    [VERB_REVERSE] = {"REVERSE", 6}, [VERB_STOP] = {"STOP", 2}, [VERB_RESET] = {"RESET", 2},
    [VERB_POINT] = {"POINT", 3},
};

/* How many fields there are, though only the first MOST_FIELDS are kept. */
static uint8_t split(Field *fields, const uint8_t *payload, uint8_t length) {
    uint8_t count = 0, start = 0;
    for (uint8_t at = 0; at <= length; at++) {
        if (at < length && payload[at] != ' ') continue;
        if (count < MOST_FIELDS) fields[count] = (Field){payload + start, (uint8_t)(at - start)};
        count++;
        start = at + 1;
    }
    return count;
}

static bool within(uint8_t character, uint8_t first, uint8_t last) {
    return first <= character && character <= last;
}

static bool equals(Field field, const char *word) {
    return field.length == strlen(word) && memcmp(field.text, word, field.length) == 0;
}

static bool read_tag(Field field, char *tag) {
    if (!field.length || field.length > TAG_BYTES || equals(field, "0")) return false;
    for (uint8_t i = 0; i < field.length; i++) {
        uint8_t c = field.text[i];
        if (!within(c, '0', '9') && !within(c, 'a', 'z') && !within(c, 'A', 'Z')) return false;
        tag[i] = (char)c;
    }
    return true;
}

static bool read_run(Field field, uint8_t *run) {
    if (field.length != 2 * RUN_BYTES) return false;
    for (uint8_t i = 0; i < field.length; i++) {
        uint8_t c = field.text[i];
        if (!within(c, '0', '9') && !within(c, 'a', 'f')) return false;
        run[i / 2] = (uint8_t)(run[i / 2] << 4 | (c <= '9' ? c - '0' : c - 'a' + 10));
    }
    return true;
}

static bool read_number(Field field, uint32_t *number) {
    *number = 0;
    for (uint8_t i = 0; i < field.length; i++) {
        if (!within(field.text[i], '0', '9')) return false;
        uint8_t digit = field.text[i] - '0';
        /* A number that wrapped around could name a real move or position. */
        if (*number > UINT32_MAX / 10 || *number * 10 > UINT32_MAX - digit) return false;
        *number = *number * 10 + digit;
    }
    return field.length > 0;
}

static bool read_position(Field field, uint16_t *position) {
    uint32_t number;
    if (!read_number(field, &number)) return false;
    *position = number > UINT16_MAX ? 0 : (uint16_t)number;
    return true;
}

static bool read_arguments(Command *command, const Field *fields, uint8_t count) {
    if (count == 2) return true;
    if (count == 3) return read_position(fields[2], &command->a);
    if (!read_run(fields[2], command->run) || !read_number(fields[3], &command->move)) return false;
    if (count == 4) return true;
    return read_position(fields[4], &command->a) && read_position(fields[5], &command->b);
}

bool command_parse(Command *command, const uint8_t *payload, uint8_t length) {
    Field fields[MOST_FIELDS];
    uint8_t count = split(fields, payload, length);
    *command = (Command){.verb = VERB_MALFORMED};
    if (!read_tag(fields[0], command->tag)) return false;
    for (uint8_t verb = 0; verb < VERB_MALFORMED; verb++) {
        if (count == GRAMMAR[verb].fields && equals(fields[1], GRAMMAR[verb].word) &&
            read_arguments(command, fields, count))
            command->verb = verb;
    }
    return true;
}
