/* Spawns, starts and stops zones, and routes their messages. */
#include "game/zone_actor.h"

#include "ai/drive.h"
#include "ai/life.h"
#include "ai/manager.h"
#include "game/inspect.h"
#include "game/passage.h"
#include "game/state.h"
#include "game/unit_actor.h"
#include "table/schema.h"
#include "zone/zone.h"

typedef struct {
    tyd_zone_def def;
    uint32_t pathfinder;
} zone_argument;

/* Each core starts from its own number, so that they don't all fill the first. */
static uint32_t next_core(tyd_ctx *ctx) {
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    struct game_core *core = outer.bits ? tyd_module_state(ctx) : NULL;
    tyd_module_leave(ctx, outer);
    return (tyd_core_index(ctx) + (core ? core->zones_placed++ : 0)) % tyd_core_count(ctx);
}

tyd_status tyd_zone_spawn(tyd_ctx *ctx, const tyd_zone_def *given, tyd_actor *zone) {
    if (zone) zone->bits = 0;
    if (!given) return TYD_INVALID;
    zone_argument argument = {.def = *given, .pathfinder = NO_PATHFINDER};
    tyd_zone_def *def = &argument.def;
    if (!zone_def_resolve(def)) return TYD_INVALID;
    if (def->pathfinder &&
        !export_index(ctx, PATHFINDER_EXPORT, def->pathfinder, &argument.pathfinder))
        return TYD_NOT_FOUND;
    tyd_spawn_def spawn = {.type = TYD_ZONE_TYPE,
                           .name = def->name,
                           .place = def->place,
                           .core = def->core,
                           .key = def->key,
                           .argument = TYD_BODY(argument),
                           .by_load = def->by_load};
    if (def->place == TYD_USUAL_PLACE && def->core == 0) {
        spawn.place = TYD_ON_CORE;
        spawn.core = next_core(ctx);
        spawn.by_load = true;
    }
    def->name = def->pathfinder = NULL;
    return tyd_spawn(ctx, &spawn, zone);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    struct managed_zone *self = state;
    tyd_bytes given = tyd_start_argument(ctx);
    if (given.size != sizeof(zone_argument)) {
        tyd_log(ctx, TYD_LOG_WARNING, "make a zone with tyd_zone_spawn, not tyd_spawn");
        return TYD_INVALID;
    }
    const zone_argument *argument = given.data;
    zone_start(&self->zone, tyd_self(ctx), &argument->def, argument->pathfinder, &ai_zone_observer);
    manager_start(self);
    return TYD_OK;
}

static void stop(tyd_ctx *ctx, void *state) {
    zone_stop(ctx, state);
}

const tyd_actor_def zone_actor = {
    .name = TYD_ZONE_TYPE,
    .state_size = sizeof(struct managed_zone),
    .on_start = start,
    .on_stop = stop,
    .on_inspect = inspect_zone,
    .on_undelivered = game_on_undelivered,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_ADMIT, .fn = passage_on_admit, .min_size = offsetof(pass_order, argument)},
        {.opcode = OP_RETRY_NUDGE, .fn = drive_on_retry, .size = sizeof(tyd_actor)},
        {.opcode = OP_ROUSE, .fn = manager_on_rouse, .size = sizeof(pace)},
        {.opcode = OP_BATCH, .fn = manager_on_batch, .size = sizeof(pace)}),
};
