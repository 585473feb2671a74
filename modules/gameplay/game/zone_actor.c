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
#include "level/load.h"
#include "table/schema.h"
#include "view/rounds.h"
#include "zone/sight.h"
#include "zone/zone.h"

/* The spawn's argument is this, the walls, the game's own, and the level's name with its zero. It
 * may be for another node, whose exports have other indexes, so it names the pathfinder. */
typedef struct {
    alignas(max_align_t) tyd_zone_def def; /* with no pointers */
    char pathfinder[TYD_NAME_MAX + 1];
    size_t level_size;
} zone_plan;

/* Gives a definition that points into the argument. False if that is not a plan. */
static bool read_plan(const tyd_ctx *ctx, tyd_zone_def *def) {
    tyd_reader reader = tyd_reader_of(tyd_start_argument(ctx));
    const zone_plan *plan = tyd_read_bytes(&reader, sizeof *plan).data;
    if (!plan || plan->def.walls.count > TYD_WALLS_MAX) return false;
    *def = plan->def;
    size_t walls_size = def->walls.count * sizeof(tyd_wall);
    if (def->argument.size > reader.left || plan->level_size > reader.left ||
        reader.left != walls_size + def->argument.size + plan->level_size)
        return false;
    def->walls.items = tyd_read_bytes(&reader, walls_size).data;
    def->argument = tyd_read_bytes(&reader, def->argument.size);
    def->level = plan->level_size > 0 ? tyd_read_bytes(&reader, plan->level_size).data : NULL;
    def->pathfinder = plan->pathfinder[0] ? plan->pathfinder : NULL;
    return !def->level || def->level[plan->level_size - 1] == '\0';
}

static tyd_zone_def without_pointers(tyd_zone_def def) {
    def.name = def.pathfinder = def.level = NULL;
    def.argument.data = def.walls.items = NULL;
    return def;
}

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
    if (!zone_def_resolve(&plan.def) || def->argument.size > TYD_BODY_MAX ||
        (def->argument.size > 0 && !def->argument.data))
        return TYD_INVALID;
    if (!find_pathfinder(ctx, def->pathfinder, &(uint32_t){0})) return TYD_NOT_FOUND;
    name_copy(plan.pathfinder, def->pathfinder);
    plan.def = without_pointers(plan.def);
    plan.level_size = def->level ? strlen(def->level) + 1 : 0;

    tyd_bytes walls = tyd_bytes_of(def->walls.items, def->walls.count * sizeof(tyd_wall));
    size_t size = sizeof plan + walls.size + def->argument.size + plan.level_size;
    if (size > TYD_BODY_MAX) return TYD_INVALID;
    tyd_writer writer = tyd_writer_of(malloc(size), size);
    if (!writer.data) return TYD_NO_MEMORY;
    tyd_write_bytes(&writer, TYD_BODY(plan));
    tyd_write_bytes(&writer, walls);
    tyd_write_bytes(&writer, def->argument);
    tyd_write_bytes(&writer, tyd_bytes_of(def->level, plan.level_size));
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
    tyd_zone_def def;
    return read_plan(ctx, &def) ? def.argument : TYD_NO_BODY;
}

static bool has_level(const tyd_ctx *ctx) {
    tyd_zone_def def;
    return read_plan(ctx, &def) && level_is_named(&def);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    struct managed_zone *self = state;
    tyd_zone_def def;
    if (!read_plan(ctx, &def)) {
        tyd_log(ctx, TYD_LOG_WARNING, "make a zone with tyd_zone_spawn, not tyd_spawn");
        return TYD_INVALID;
    }
    uint32_t pathfinder;
    if (!find_pathfinder(ctx, def.pathfinder, &pathfinder)) return TYD_NOT_FOUND;
    const struct level *level = NULL;
    if (level_is_named(&def)) TYD_TRY(level_load(ctx, &def, &level));
    def = without_pointers(def);
    zone_start(&self->zone, tyd_self(ctx), &def, pathfinder, &ai_zone_observer);
    struct game_core *core = tyd_module_state(ctx);
    if (level) zone_take_level(&self->zone, level, &core->searches);
    manager_start(self);
    rounds_start(ctx, state);
    return TYD_OK;
}

static void stop(tyd_ctx *ctx, void *state) {
    zone_stop(ctx, state);
}

static tyd_status on_ready(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

const tyd_actor_def zone_actor = {
    .name = TYD_ZONE_TYPE,
    .state_size = sizeof(struct viewed_zone),
    .on_start = start,
    .start_needs_stack = has_level,
    .start_awaits = true,
    .on_stop = stop,
    .on_inspect = inspect_zone,
    .on_undelivered = game_on_undelivered,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_ADMIT, .fn = passage_on_admit, .min_size = offsetof(pass_order, argument)},
        {.opcode = OP_READY, .fn = on_ready}, {.opcode = OP_CROWD_TURN, .fn = sight_on_crowd_turn},
        {.opcode = OP_VIEW_ROUND, .fn = rounds_on_round},
        {.opcode = OP_VIEW_SLICE, .fn = rounds_on_slice},
        {.opcode = OP_RETRY_NUDGE, .fn = drive_on_retry, .size = sizeof(tyd_actor)},
        {.opcode = OP_ROUSE, .fn = manager_on_rouse, .size = sizeof(pace)},
        {.opcode = OP_BATCH, .fn = manager_on_batch, .size = sizeof(pace)}),
};
