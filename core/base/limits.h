/* One table of every limit: its configuration key, default and range. */
#pragma once

#include <tickyard/runtime.h>

typedef struct {
    const char *key; /* in a configuration, where a duration is in milliseconds */
    size_t offset;   /* of its int64_t in tyd_limits */
    bool is_duration;
    int64_t fallback;
    int64_t min;
    int64_t max; /* TYD_FOREVER for a timeout that can be switched off */
} limit_info;

/* NULL past the last. */
const limit_info *limit_at(size_t index);

static inline int64_t *limit_field(tyd_limits *limits, const limit_info *info) {
    return (int64_t *)(void *)((char *)limits + info->offset);
}

/* Replaces zeros with defaults, and checks each value. */
tyd_status limits_resolve(tyd_limits *limits, tyd_error *error);
