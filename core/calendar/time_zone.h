/* One time zone, read from a TZif file (RFC 8536). libc can't serve: it takes a zone only through
 * the variable TZ, which no thread may change. */
#pragma once

#include <tickyard/status.h>

#include "calendar/time_zone_rule.h"

/* Zero is UTC. */
typedef struct {
    time_zone_period *periods; /* in order */
    size_t period_count;
    time_zone_rule rule; /* after the last of those */
} time_zone;

/* TYD_INVALID, TYD_NO_MEMORY, and TYD_UNSUPPORTED if the file counts leap seconds. */
tyd_status time_zone_parse(time_zone *self, tyd_bytes file);
void time_zone_free(time_zone *self);

time_zone_period time_zone_period_at(const time_zone *self, int64_t time);

/* The first time at which the zone's clocks show `local` or later. */
int64_t time_zone_time_of(const time_zone *self, int64_t local);
