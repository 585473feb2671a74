/* Matches Lua's patterns, and pays for it from the budget. */
#pragma once

#include "vm/vm.h"

enum { PATTERN_CAPTURES_MAX = 32 };

struct capture {
    const char *start;
    const char *end; /* NULL if it captures a position */
};

/* Both texts are Lua's strings, so a NUL follows each. */
struct match {
    lua_State *L;
    const char *subject, *subject_end;
    const char *pattern, *pattern_end; /* with no anchor at its start */

    const char *start, *end; /* of what has matched */
    int capture_count;
    uint32_t unfinished; /* a bit for each capture */
    struct capture captures[PATTERN_CAPTURES_MAX];
};

/* Finds the first match that starts at `from`, or unless `is_anchored`, after it. One that ends at
 * `last_end` doesn't count. A fault in the pattern is an error once matching reaches it. */
bool pattern_search(struct match *self, const char *from, bool is_anchored, const char *last_end);

/* From 0. With no captures, the first is the whole match. */
void pattern_push_capture(const struct match *self, int index);

/* Returns how many: at least the whole match. */
int pattern_push_captures(const struct match *self);
