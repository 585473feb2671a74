/* Reads a TZif file, and looks up its offsets. */
#include "calendar/time_zone.h"

#include <stdlib.h>
#include <string.h>

#include "base/civil.h"
#include "common/check.h"

enum { HEADER_SIZE = 44, VERSION_AT = 4, COUNTS_AT = 20, TYPE_SIZE = 6, RULE_MAX = 127 };
enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, CHANGES, TYPES, NAME_BYTES, COUNTS };
enum { OFFSET_MAX = 26 * SECONDS_IN_HOUR };

/* A file has a block with 4-byte times, and from version 2, another with 8-byte times. */
typedef struct {
    size_t counts[COUNTS];
    size_t time_size;
    const uint8_t *times;
    const uint8_t *type_indexes;
    const uint8_t *types;
    const uint8_t *end;
} block;

static int64_t read_signed(const uint8_t *bytes, size_t size) {
    uint64_t value = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | bytes[i];
    return (int64_t)value;
}

static bool find_block(block *self, const uint8_t *at, const uint8_t *end, size_t time_size) {
    if (end - at < HEADER_SIZE || memcmp(at, "TZif", 4) != 0) return false;
    size_t *counts = self->counts;
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = (uint32_t)read_signed(at + COUNTS_AT + 4 * i, 4);
    uint64_t size = HEADER_SIZE + (uint64_t)counts[CHANGES] * (time_size + 1) +
                    (uint64_t)counts[TYPES] * TYPE_SIZE + counts[NAME_BYTES] +
                    (uint64_t)counts[LEAPS] * (time_size + 4) + counts[STANDARD_FLAGS] +
                    counts[UT_FLAGS];
    if (size > (uint64_t)(end - at) || counts[TYPES] == 0) return false;

    self->time_size = time_size;
    self->times = at + HEADER_SIZE;
    self->type_indexes = self->times + counts[CHANGES] * time_size;
    self->types = self->type_indexes + counts[CHANGES];
    self->end = at + size;
    return true;
}

static bool read_offset(const block *from, size_t type, int32_t *offset) {
    if (type >= from->counts[TYPES]) return false;
    *offset = (int32_t)read_signed(from->types + type * TYPE_SIZE, 4);
    return *offset > -OFFSET_MAX && *offset < OFFSET_MAX;
}

/* Leaves the rule at the offset that follows the last change. */
static bool read_periods(time_zone *self, const block *from) {
    size_t type = 0;
    for (size_t i = 0; i < self->period_count; type = from->type_indexes[i++]) {
        time_zone_period *period = &self->periods[i];
        period->end = read_signed(from->times + i * from->time_size, from->time_size);
        if (!read_offset(from, type, &period->offset)) return false;
        if (i > 0 && period->end <= period[-1].end) return false;
    }
    return read_offset(from, type, &self->rule.standard_offset);
}

/* The rule is a line of its own, which may be empty. */
static bool read_rule(time_zone *self, const uint8_t *at, const uint8_t *end) {
    const uint8_t *line_end =
        at < end && *at++ == '\n' ? memchr(at, '\n', (size_t)(end - at)) : NULL;
    if (!line_end || line_end - at > RULE_MAX) return false;
    char text[RULE_MAX + 1] = "";
    memcpy(text, at, (size_t)(line_end - at));
    return line_end == at || time_zone_rule_parse(&self->rule, text);
}

tyd_status time_zone_parse(time_zone *self, tyd_bytes file) {
    *self = (time_zone){0};
    if (file.size < HEADER_SIZE) return TYD_INVALID;
    const uint8_t *start = file.data;
    const uint8_t *end = start + file.size;
    bool is_modern = start[VERSION_AT] != 0;
    block data;
    if (!find_block(&data, start, end, 4)) return TYD_INVALID;
    if (is_modern && !find_block(&data, data.end, end, 8)) return TYD_INVALID;
    if (data.counts[LEAPS] > 0) return TYD_UNSUPPORTED;

    self->periods = calloc(data.counts[CHANGES] + 1, sizeof *self->periods);
    if (!self->periods) return TYD_NO_MEMORY;
    self->period_count = data.counts[CHANGES];
    if (read_periods(self, &data) && (!is_modern || read_rule(self, data.end, end))) return TYD_OK;
    time_zone_free(self);
    return TYD_INVALID;
}

void time_zone_free(time_zone *self) {
    free(self->periods);
    *self = (time_zone){0};
}

time_zone_period time_zone_period_at(const time_zone *self, int64_t time) {
    size_t low = 0;
    for (size_t high = self->period_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->periods[middle].end <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < self->period_count ? self->periods[low] : time_zone_rule_period(&self->rule, time);
}

int64_t time_zone_time_of(const time_zone *self, int64_t local) {
    for (int64_t start = local - OFFSET_MAX;;) {
        time_zone_period period = time_zone_period_at(self, start);
        int64_t time = MAX(start, local - period.offset);
        if (time < period.end) return time;
        start = period.end;
    }
}
