/* The stage with the game module, whose director hears every unit's events. */
#pragma once

#include <tickyard/game.h>

#include "sim/stage.h"

extern struct world {
    tyd_unit_event *events;
    size_t event_count;
    /* What the effect "script" does. */
    tyd_buff_hook *on_apply;
    tyd_buff_hook *on_tick;
    tyd_buff_hook *on_end;
    void (*on_damage)(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage);
    size_t thoughts;  /* of the brain "counter" */
    int64_t argument; /* that the last unit to start with one had. Below 0 it fails the start */
} world;

/* A unit awaits for 10 s. */
enum { OP_NAP = 3001 };

/* With this table of buffs, and a log that is kept. */
void open_world(uint32_t cores, const char *buffs);
void open_world_within(const tyd_limits *limits, uint32_t cores, const char *buffs);
void close_world(void);

tyd_status load_table(const char *name, const char *text);

/* Each runs everything at that instant. */
tyd_actor spawn_unit(tyd_actor spawner, tyd_unit_def def);
#define UNIT(...) spawn_unit(stage.director, (tyd_unit_def){__VA_ARGS__})
void apply(tyd_actor unit, const char *buff, tyd_actor source);
tyd_actor spawn_zone(tyd_zone_def def);
#define ZONE(...) spawn_zone((tyd_zone_def){.place = TYD_ON_CORE, __VA_ARGS__})
#define NOBODY ((tyd_actor){0})

/* The test holds the only thread, so it may keep this between steps. The unit is on core 0. */
const tyd_unit *peek(tyd_actor unit);

/* Of the unit's first buff with this name; zero if it has none. */
tyd_buff buff_of(tyd_actor unit, const char *name);

size_t count_events(uint16_t event);
const tyd_unit_event *last_event(uint16_t event);
