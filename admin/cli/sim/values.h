/* A scenario's values. Each call complains of one that is wrong, and gives 0 or NULL for it. */
#pragma once

#include "sim/scenario.h"

/* Ten years. */
#define SCENARIO_MS_MAX INT64_C(315360000000)

/* With `places` 3, in thousandths, and so are the bounds. */
int64_t read_number(const document *file, const cJSON *member, int places, int64_t min,
                    int64_t max);

static inline tyd_duration read_ms(const document *file, const cJSON *member, int64_t min) {
    return TYD_MS(read_number(file, member, 0, min, SCENARIO_MS_MAX));
}

/* In the units of a zone, to a thousandth. */
double read_length(const document *file, const cJSON *member, tyd_fixed min);

/* One that is inside the scenario's zone. */
tyd_point read_point(const document *file, const cJSON *member, const scenario *story);

const char *read_name(const document *file, const cJSON *member);

/* Such as "lich", or for the second add that it calls, "lich.2". */
unit_ref read_unit_id(const document *file, const cJSON *member, const scenario *story);

/* Whether its key, in any case, is in a list such as "a|b". */
static inline bool is_among(const cJSON *member, const char *keys) {
    return list_position(keys, span_of(member->string)) >= 0;
}

/* Whether a member is a note: its key is "comment" or "note", or starts with #, _, $ or a slash. */
bool is_note(const cJSON *member);
