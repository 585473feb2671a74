/* The module that listens, and whose effect does as the test says. */
#include "game/world.h"

#include <criterion/redirect.h>

enum { OP_HEAR = 3000 };

struct world world;

static tyd_status hear(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    if ((world.event_count & (world.event_count - 1)) == 0) {
        tyd_unit_event *grown = realloc(world.events, (2 * world.event_count + 1) * sizeof *grown);
        if (!grown) abort();
        world.events = grown;
    }
    world.events[world.event_count++] = *(const tyd_unit_event *)msg->body.data;
    return TYD_OK;
}

static tyd_status listen_to_all(tyd_ctx *ctx, void *state) {
    for (int event = TYD_BUFF_APPLIED; event <= TYD_MONSTER_DISMISSED; event++) {
        OK(tyd_subscribe(ctx, tyd_topic_of((uint16_t)event, 0), OP_HEAR));
    }
    return TYD_OK;
}

static void on_apply(tyd_ctx *ctx, const tyd_buff *buff) {
    if (world.on_apply) world.on_apply(ctx, buff);
}

static void on_tick(tyd_ctx *ctx, const tyd_buff *buff) {
    if (world.on_tick) world.on_tick(ctx, buff);
}

static void on_end(tyd_ctx *ctx, const tyd_buff *buff) {
    if (world.on_end) world.on_end(ctx, buff);
}

static void on_damage(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage) {
    if (world.on_damage) world.on_damage(ctx, buff, damage);
}

static void count_thought(tyd_ctx *ctx, void *mind) {
    world.thoughts++;
}

static void use_bolt(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    tyd_mind_use(mind, "bolt", mind->target);
    tyd_mind_hit(mind);
}

static void cast_curse(tyd_ctx *ctx, void *subject) {
    tyd_mind *mind = subject;
    tyd_mind_cast(mind, "curse", mind->target);
}

/* A wall at x = 0, with a gap at the y of the zone's map. Nothing leads past x = 50. To ask for a
 * line must not call it again. */
static bool go_through_gap(tyd_ctx *ctx, const tyd_path_query *query, tyd_point *waypoint) {
    *waypoint = query->from.x * query->to.x < 0 ? (tyd_point){0, (double)query->map} : query->to;
    return query->to.x <= 50 &&
           !tyd_unit_has_line_to(ctx, tyd_unit_of(ctx, query->unit), (tyd_point){-7, 7});
}

static tyd_status note_argument(tyd_ctx *ctx, void *state) {
    if (tyd_unit_argument(ctx).size == 0) return TYD_OK;
    world.argument = *(const int64_t *)tyd_unit_argument(ctx).data;
    return world.argument < 0 ? TYD_REFUSED : TYD_OK;
}

static tyd_status nap(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_sleep(ctx, TYD_SEC(10));
}

static const tyd_actor_def listener = {
    .name = "listener",
    .route = TYD_SERVICE,
    .mailbox = 1 << 20,
    .on_start = listen_to_all,
    .handlers = TYD_HANDLERS({.opcode = OP_HEAR, .fn = hear, .min_size = sizeof(tyd_unit_event)}),
};

static const tyd_actor_def counting_unit = {
    .extends = TYD_UNIT_TYPE,
    .state_size = sizeof(int64_t),
    .on_start = note_argument,
    .handlers = TYD_HANDLERS({.opcode = OP_NAP, .fn = nap, .awaits = true})};

static const tyd_module_def module = TYD_MODULE_DEF(
        .name = "world", .opcodes = TYD_OPCODES({3000, 3099}),
        .actors = TYD_ACTORS(&listener, &counting_unit),
        .settings = TYD_SETTINGS({.name = "motto", .fallback = "onward"}),
        .exports = TYD_EXPORTS(
            TYD_EFFECT("script", on_apply, on_tick, on_end, on_damage),
            TYD_PATHFINDER("gap", go_through_gap),
            TYD_BRAIN("mage",
                      .states = TYD_STATES([TYD_STATE_ATTACK] = {"attack", .execute = use_bolt})),
            TYD_BRAIN("hexer",
                      .states = TYD_STATES([TYD_STATE_ATTACK] = {"attack", .execute = cast_curse})),
            TYD_BRAIN("counter", .states = TYD_STATES({"count", .execute = count_thought}))));

tyd_status load_table(const char *name, const char *text) {
    tyd_status status = TYD_FAILED;
    AS(stage.director)
    status = tyd_tables_load(ctx, &(tyd_table_source){name, .text = {text, strlen(text)}}, 1);
    return status;
}

void open_world(uint32_t cores, const char *buffs) {
    open_world_within(NULL, cores, buffs);
}

void open_world_within(const tyd_limits *limits, uint32_t cores, const char *buffs) {
    cr_redirect_stderr();
    build_stage((tyd_sim_def){.cores = cores, .limits = limits});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = tyd_game_module()}, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &module}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    if (load_table("buffs", buffs) != TYD_OK) expect_log("a table without errors");
}

void close_world(void) {
    world.on_apply = world.on_tick = world.on_end = NULL;
    close_stage();
    free(world.events);
    world = (struct world){0};
}

tyd_actor spawn_unit(tyd_actor spawner, tyd_unit_def def) {
    tyd_actor unit = {0};
    AS(spawner) OK(tyd_unit_spawn(ctx, &def, &unit));
    return unit;
}

void apply(tyd_actor unit, const char *buff, tyd_actor source) {
    AS(stage.director)
    OK(tyd_buff_apply(ctx, unit, &(tyd_buff_def){.name = buff, .source = source}));
}

const tyd_unit *peek(tyd_actor unit) {
    const tyd_unit *seen = NULL;
    AS(stage.director) seen = tyd_unit_of(ctx, unit);
    return seen;
}

tyd_buff buff_of(tyd_actor unit, const char *name) {
    tyd_buff found = {0}, each;
    AS(stage.director) {
        for (size_t i = 0;
             !found.name && tyd_unit_buff(ctx, tyd_unit_of(ctx, unit), i, &each) == TYD_OK; i++) {
            if (strcmp(each.name, name) == 0) found = each;
        }
    }
    return found;
}

size_t count_events(uint16_t event) {
    size_t count = 0;
    for (size_t i = 0; i < world.event_count; i++) count += world.events[i].event == event;
    return count;
}

const tyd_unit_event *last_event(uint16_t event) {
    for (size_t i = world.event_count; i-- > 0;) {
        if (world.events[i].event == event) return &world.events[i];
    }
    cr_assert_fail("no event %u", event);
    return NULL;
}

tyd_actor spawn_zone(tyd_zone_def def) {
    tyd_actor zone = {0};
    AS(stage.director) OK(tyd_zone_spawn(ctx, &def, &zone));
    return zone;
}
