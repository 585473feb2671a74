/* Spawns, starts and stops zones, and routes their messages. */
#include "game/zone_actor.h"

#include <stdalign.h>
#include <stdlib.h>
#include <tickyard/body.h>

#include "ai/drive.h"
#include "ai/life.h"
#include "ai/manager.h"
#include "game/inspect.h"
#include "game/passage.h"
#include "game/state.h"
#include "game/unit_actor.h"
#include "table/schema.h"
#include "view/rounds.h"
#include "zone/sight.h"
#include "zone/zone.h"

/* The spawn's argument is this, and then the game's own. It may be for another node, whose exports
 * have other indexes, so it names the pathfinder. */
typedef struct {
    alignas(max_align_t) tyd_zone_def def; /* with no pointers */
    char pathfinder[TYD_NAME_MAX + 1];
} zone_plan;

/* Each core starts from its own number, so that they don't all fill the first. */
static uint32_t next_core(tyd_ctx *ctx) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    struct game_core *core = outer.bits ? tyd_module_state(ctx) : NULL;
    tyd_module_leave(ctx, outer);
    return (tyd_core_index(ctx) + (core ? core->zones_placed++ : 0)) % tyd_core_count(ctx);
}

static bool find_pathfinder(const tyd_ctx *ctx, const char *name, uint32_t *index) {
    *index = NO_PATHFINDER;
    return !name || export_index(ctx, PATHFINDER_EXPORT, name, index);
}

static tyd_status launch(tyd_ctx *ctx, const tyd_zone_def *def, tyd_bytes argument,
                         tyd_actor *zone) {
    tyd_spawn_def spawn = {.type = TYD_ZONE_TYPE,
                           .name = def->name,
                           .place = def->place,
                           .core = def->core,
                           .key = def->key,
                           .argument = argument,
                           .by_load = def->by_load};
    if (def->place == TYD_USUAL_PLACE && def->core == 0) {
        spawn.place = TYD_ON_CORE;
        spawn.core = next_core(ctx);
        spawn.by_load = true;
    }
    return tyd_spawn(ctx, &spawn, zone);
}

tyd_status tyd_zone_spawn(tyd_ctx *ctx, const tyd_zone_def *def, tyd_actor *zone) {
    if (zone) zone->bits = 0;
    if (!def) return TYD_INVALID;
    zone_plan plan = {.def = *def};
    if (!zone_def_resolve(&plan.def) || def->argument.size > TYD_BODY_MAX - sizeof plan ||
        (def->argument.size > 0 && !def->argument.data))
        return TYD_INVALID;
    if (!find_pathfinder(ctx, def->pathfinder, &(uint32_t){0})) return TYD_NOT_FOUND;
    name_copy(plan.pathfinder, def->pathfinder);
    plan.def.name = plan.def.pathfinder = plan.def.argument.data = NULL;

    size_t size = sizeof plan + def->argument.size;
    tyd_writer writer = tyd_writer_of(malloc(size), size);
    if (!writer.data) return TYD_NO_MEMORY;
    tyd_write_bytes(&writer, TYD_BODY(plan));
    tyd_write_bytes(&writer, def->argument);
    tyd_status status = launch(ctx, def, tyd_written(&writer), zone);
    free(writer.data);
    return status;
}

/* Only one actor can have a name, so of two cores that open a zone at once, one finds it. */
tyd_status tyd_zone_open(tyd_ctx *ctx, const tyd_zone_def *def, tyd_actor *zone) {
    if (zone) zone->bits = 0;
    if (!def || !def->name || !zone) return TYD_INVALID;
    if ((*zone = tyd_find(ctx, def->name)).bits) return TYD_OK;
    tyd_status status = tyd_zone_spawn(ctx, def, zone);
    return status == TYD_EXISTS && (*zone = tyd_find(ctx, def->name)).bits ? TYD_OK : status;
}

tyd_bytes tyd_zone_argument(const tyd_ctx *ctx) {
    tyd_reader reader = tyd_reader_of(tyd_start_argument(ctx));
    return tyd_read_bytes(&reader, sizeof(zone_plan)).data ? tyd_read_bytes(&reader, reader.left)
                                                           : TYD_NO_BODY;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    struct managed_zone *self = state;
    tyd_bytes given = tyd_start_argument(ctx);
    const zone_plan *plan = given.data;
    if (given.size < sizeof *plan || given.size - sizeof *plan != plan->def.argument.size) {
        tyd_log(ctx, TYD_LOG_WARNING, "make a zone with tyd_zone_spawn, not tyd_spawn");
        return TYD_INVALID;
    }
    uint32_t pathfinder;
    if (!find_pathfinder(ctx, plan->pathfinder[0] ? plan->pathfinder : NULL, &pathfinder))
        return TYD_NOT_FOUND;
    zone_start(&self->zone, tyd_self(ctx), &plan->def, pathfinder, &ai_zone_observer);
    manager_start(self);
    rounds_start(ctx, state);
    return TYD_OK;
}

static void stop(tyd_ctx *ctx, void *state) {
    zone_stop(ctx, state);
}

const tyd_actor_def zone_actor = {
    .name = TYD_ZONE_TYPE,
    .state_size = sizeof(struct viewed_zone),
    .on_start = start,
    .on_stop = stop,
    .on_inspect = inspect_zone,
    .on_undelivered = game_on_undelivered,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_ADMIT, .fn = passage_on_admit, .min_size = offsetof(pass_order, argument)},
        {.opcode = OP_CROWD_TURN, .fn = sight_on_crowd_turn},
        {.opcode = OP_VIEW_ROUND, .fn = rounds_on_round},
        {.opcode = OP_VIEW_SLICE, .fn = rounds_on_slice},
        {.opcode = OP_RETRY_NUDGE, .fn = drive_on_retry, .size = sizeof(tyd_actor)},
        {.opcode = OP_ROUSE, .fn = manager_on_rouse, .size = sizeof(pace)},
        {.opcode = OP_BATCH, .fn = manager_on_batch, .size = sizeof(pace)}),
};
