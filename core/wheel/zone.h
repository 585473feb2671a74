/* One time zone, read from a TZif file (RFC 8536). libc can't serve: it takes a zone only through
 * the variable TZ, which no thread may change. */
#pragma once

#include <tickyard/status.h>

#include "wheel/zone_rule.h"

/* Zero is UTC. */
typedef struct {
    zone_period *periods; /* in order */
    size_t period_count;
    zone_rule rule; /* after the last of those */
} zone;

/* TYD_INVALID, TYD_NO_MEMORY, and TYD_UNSUPPORTED if the file counts leap seconds. */
tyd_status zone_parse(zone *self, tyd_bytes file);
void zone_free(zone *self);

zone_period zone_period_at(const zone *self, int64_t time);

/* The first time at which the zone's clocks show `local` or later. */
int64_t zone_time_of(const zone *self, int64_t local);
