/* Prints what happens in a scenario: as JSON Lines, or in words. */
#pragma once

#include "sim/scenario.h"

typedef struct {
    bool prints_json;
    int id_width;
    size_t count;
    const scenario_unit **by_actor;
} timeline;

/* Once the units have their actors. */
void timeline_open(timeline *self, const scenario *story);
void timeline_close(timeline *self);

void timeline_event(const timeline *self, const tyd_unit_event *event);
void timeline_threat(const timeline *self, tyd_ctx *ctx, tyd_actor monster);
void timeline_stat(const timeline *self, tyd_time at, tyd_actor id, const tyd_unit *unit,
                   const char *stat);
