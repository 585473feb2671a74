/* The rule that ends a zone's file, for every year after those listed: a POSIX TZ string such as
 * "CET-1CEST,M3.5.0,M10.5.0/3". Times are seconds from 1970, and offsets seconds east of UTC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A stretch of time with one offset. */
typedef struct {
    int32_t offset;
    int64_t end; /* the next change, or INT64_MAX */
} time_zone_period;

/* When in a year the clocks change. */
typedef struct {
    enum { CHANGE_ON_WEEKDAY, CHANGE_ON_DAY, CHANGE_ON_DAY_WITHOUT_LEAP } kind;
    int32_t month;
    int32_t week; /* 5 is the month's last */
    int32_t day;
    int32_t time; /* on the clocks before the change. It may be days before or after midnight */
} time_zone_change;

typedef struct {
    int32_t standard_offset;
    int32_t summer_offset;
    bool has_summer;
    time_zone_change summer_begins;
    time_zone_change summer_ends;
} time_zone_rule;

/* False if the text is malformed. */
bool time_zone_rule_parse(time_zone_rule *rule, const char *text);

time_zone_period time_zone_rule_period(const time_zone_rule *rule, int64_t time);
