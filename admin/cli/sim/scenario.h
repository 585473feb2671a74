/* A scenario: tables, units, and what happens to them when. */
#pragma once

#include <string.h>
#include <tickyard/game.h>

#include "common/input/words.h"
#include "config.h"
#include "document.h"

typedef struct {
    const char *id;
    int line;
    const char *monster; /* or NULL */
    tyd_point at;
    double height;
    double sight;
    int64_t hp; /* 0 for the default */
    tyd_stat *stats;
    size_t stat_count;
    tyd_actor actor; /* once it runs */
} scenario_unit;

/* One of the scenario's units, or an add that it has called. */
typedef struct {
    const scenario_unit *unit; /* or NULL */
    uint32_t add;              /* which, from 1; or 0 */
} unit_ref;

typedef enum {
    DO_APPLY,
    DO_REMOVE,
    DO_DISPEL,
    DO_DAMAGE,
    DO_HEAL,
    DO_REVIVE,
    DO_LEAVE,
    DO_STAT,
    DO_THREAT,
    DO_TAUNT,
    DO_MOVE,
    DO_WALK,
    DO_EXPLAIN,
    DO_USE,
    DO_INTERRUPT
} verb;

typedef struct {
    tyd_time at;
    size_t position; /* in the file */
    int line;
    verb action;
    unit_ref from;
    unit_ref to;
    unit_ref on;
    const char *name; /* of a buff, a skill, a dispel's type or a stat */
    int64_t amount;
    int64_t count;
    tyd_duration duration;
    tyd_point point;
    tyd_duration every;
    int64_t times;
    bool is_repeat; /* of the same step, at an earlier time */
} scenario_step;

enum { SCENARIO_TABLES_MAX = 3 };

/* Its texts are those of the document that it was read from. */
typedef struct {
    const char *path;
    uint64_t seed;
    tyd_time until;
    config modules;
    tyd_zone_def zone;
    tyd_table_source tables[SCENARIO_TABLES_MAX];
    size_t table_count;
    scenario_unit *units;
    size_t unit_count;
    word_index units_by_id;
    scenario_step *steps; /* in order of time */
    size_t step_count;
} scenario;

static inline bool scenario_has_mesh(const scenario *self) {
    const char *dot = self->zone.level ? strrchr(self->zone.level, '.') : NULL;
    return dot && words_match(dot, ".obj");
}
