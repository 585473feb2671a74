/* Prints what happens in a scenario: as JSON Lines, or in words. */
#pragma once

#include "sim/roll.h"

typedef struct {
    bool prints_json;
    int id_width;
    bool is_open;
    bool shows_heights;
    roll names;
} timeline;

/* Once the units have their actors. */
void timeline_open(timeline *self, tyd_ctx *ctx, const scenario *story);
void timeline_close(timeline *self);

void timeline_event(timeline *self, tyd_ctx *ctx, const tyd_unit_event *event);
void timeline_threat(const timeline *self, tyd_ctx *ctx, tyd_actor monster);
void timeline_rules(const timeline *self, tyd_ctx *ctx, tyd_actor monster);
void timeline_stat(const timeline *self, tyd_time at, tyd_actor id, const tyd_unit *unit,
                   const char *stat);
