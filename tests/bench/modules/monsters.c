/* Camps of ten monsters in one zone. In each camp that is awake a player walks
 * about, three monsters fight it, and the others wander. It measures the share of the core that
 * this takes, or with no camp awake, the core's wake-ups. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <tickyard/game.h>

#include "modules/module.h"

enum { OP_BUILD = OP_FIRST_OWN, OP_PLAY, OP_OPEN, OP_CLOSE };
enum { CAMP = 10, FIGHTERS = 3, CAMP_SPACING = 60, BUILD_BATCHES = 1000, PLAY_BATCHES = 200 };

#define FULL_HP INT64_C(1000000000)

typedef struct {
    uint64_t camps;
    uint64_t awake_camps;
    tyd_actor zone;
    tyd_actor *monsters;
    tyd_actor *players;
    uint64_t batch;
    tyd_timer play;
    int64_t hp_before;
    tyd_time opened_at;
    struct rusage before;
    double cpu_before;
} census;

static tyd_status prepare(tyd_ctx *ctx) {
    static const char buffs[] =
        "name,period_ms,effect,amount,stack_by\nburn,1000,damage,1,source\n";
    char monsters[100];
    int size = snprintf(monsters, sizeof monsters, "name,hp,drive\nwolf,1000000,%s\n",
                        tyd_setting_text(ctx, "drive"));
    tyd_table_source sources[] = {{"buffs", .text = {buffs, sizeof buffs - 1}},
                                  {"monsters", .text = {monsters, (size_t)size}}};
    return tyd_tables_load(ctx, sources, 2);
}

static tyd_point near_camp(tyd_ctx *ctx, const census *all, uint64_t camp, double spread) {
    uint64_t width = (uint64_t)sqrt((double)all->camps) + 1, row = camp / width;
    return (tyd_point){
        (double)(camp % width * CAMP_SPACING) + spread * ((double)tyd_random(ctx, 2001) / 1000 - 1),
        (double)(row * CAMP_SPACING) + spread * ((double)tyd_random(ctx, 2001) / 1000 - 1)};
}

/* The awake are spread evenly among the sleepers. */
static uint64_t camp_of_player(const census *all, uint64_t player) {
    return player * all->camps / all->awake_camps;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    census *all = state;
    all->awake_camps = (uint64_t)tyd_setting_integer(ctx, "awake") / CAMP;
    all->camps = all->awake_camps + size_setting(ctx, "asleep") / CAMP;
    all->monsters = bench_allocate(all->camps * CAMP, sizeof(tyd_actor));
    all->players = bench_allocate(all->awake_camps + 1, sizeof(tyd_actor));
    REQUIRE_OK(tyd_zone_spawn(ctx, &(tyd_zone_def){.half_size = TYD_LENGTH_MAX}, &all->zone));
    return tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_BUILD}, NULL);
}

static void spawn_monsters(tyd_ctx *ctx, census *all, uint64_t batch) {
    uint64_t count = all->camps * CAMP;
    for (uint64_t i = count * batch / BUILD_BATCHES; i < count * (batch + 1) / BUILD_BATCHES; i++) {
        tyd_unit_def def = {
            .zone = all->zone, .at = near_camp(ctx, all, i / CAMP, 2), .monster = "wolf"};
        REQUIRE_OK(tyd_unit_spawn(ctx, &def, &all->monsters[i]));
    }
}

/* A monster's buffs start in different milliseconds, so no two tick together. */
static void apply_buffs(tyd_ctx *ctx, const census *all, uint64_t batch) {
    for (uint64_t buff = 0; buff < (uint64_t)tyd_setting_integer(ctx, "buffs"); buff++) {
        for (uint64_t i = (batch + 97 * buff) % BUILD_BATCHES; i < all->camps * CAMP;
             i += BUILD_BATCHES) {
            REQUIRE_OK(tyd_buff_apply(ctx, all->monsters[i],
                                      &(tyd_buff_def){"burn", .source = {buff + 1}}));
        }
    }
}

static void spawn_players(tyd_ctx *ctx, census *all) {
    double far = (double)tyd_setting_integer(ctx, "lookout");
    tyd_unit_def lookout = {.zone = all->zone, .at = {-far, -far}, .sight = far};
    if (far > 0) REQUIRE_OK(tyd_unit_spawn(ctx, &lookout, NULL));
    for (uint64_t i = 0; i < all->awake_camps; i++) {
        tyd_unit_def def = {.hp = FULL_HP,
                            .stats = TYD_STATS({"speed", TYD_FIXED(3)}),
                            .zone = all->zone,
                            .at = near_camp(ctx, all, camp_of_player(all, i), 2),
                            .sight = 20};
        REQUIRE_OK(tyd_unit_spawn(ctx, &def, &all->players[i]));
    }
}

static tyd_status build(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    uint64_t batch = all->batch++;
    if (batch < BUILD_BATCHES) spawn_monsters(ctx, all, batch);
    if (batch >= BUILD_BATCHES) apply_buffs(ctx, all, batch - BUILD_BATCHES);
    if (all->batch < (tyd_setting_integer(ctx, "buffs") ? 2U : 1U) * BUILD_BATCHES) {
        return tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_BUILD}, NULL);
    }
    spawn_players(ctx, all);
    if (all->awake_camps > 0)
        REQUIRE_OK(tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(10), .opcode = OP_PLAY},
                                   &all->play));
    tyd_duration warm_up = TYD_MS(tyd_setting_integer(ctx, "warm_ms"));
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = warm_up, .opcode = OP_OPEN}, NULL);
}

/* Every 2 s each player picks a new place, and provokes its three. */
static tyd_status play(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    for (uint64_t i = all->batch++ % PLAY_BATCHES; i < all->awake_camps; i += PLAY_BATCHES) {
        uint64_t camp = camp_of_player(all, i);
        REQUIRE_OK(tyd_unit_walk(ctx, all->players[i], near_camp(ctx, all, camp, 3)));
        for (uint64_t m = 0; m < FIGHTERS; m++) {
            REQUIRE_OK(tyd_monster_add_threat(ctx, all->monsters[camp * CAMP + m], all->players[i],
                                              TYD_FIXED(20)));
        }
    }
    return TYD_OK;
}

static int64_t players_hp(tyd_ctx *ctx, const census *all) {
    int64_t hp = 0;
    for (uint64_t i = 0; i < all->awake_camps; i++)
        hp += tyd_unit_hp(tyd_unit_of(ctx, all->players[i]));
    return hp;
}

static tyd_status open_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    all->hp_before = players_hp(ctx, all);
    all->opened_at = tyd_now(ctx);
    REQUIRE(getrusage(RUSAGE_THREAD, &all->before) == 0);
    all->cpu_before = thread_cpu_seconds();
    return tyd_timer_start(
        ctx,
        &(tyd_timer_def){.after = TYD_SEC(tyd_setting_integer(ctx, "seconds")), .opcode = OP_CLOSE},
        NULL);
}

static tyd_status close_window(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    census *all = state;
    double cpu_used = thread_cpu_seconds() - all->cpu_before;
    struct rusage after;
    REQUIRE(getrusage(RUSAGE_THREAD, &after) == 0);
    double seconds = (double)(tyd_now(ctx) - all->opened_at) / 1e9;
    tyd_timer_cancel(ctx, all->play);
    uint64_t awake = 0;
    for (uint64_t i = 0; i < all->camps * CAMP; i++) {
        const tyd_unit *unit = tyd_unit_of(ctx, all->monsters[i]);
        REQUIRE(unit);
        awake += tyd_monster_is_awake(unit);
    }
    REQUIRE(awake == all->awake_camps * CAMP);
    /* The one that ends the window is due, so it does not count. */
    if (awake == 0) return finish((double)(after.ru_nvcsw - all->before.ru_nvcsw - 1) / seconds);

    double hits = (double)(all->hp_before - players_hp(ctx, all)) / 10;
    double most = (double)(all->awake_camps * FIGHTERS) * seconds / 1.5;
    REQUIRE(all->awake_camps < PLAY_BATCHES || (hits > 0.7 * most && hits < 1.2 * most));
    return finish(100 * cpu_used / seconds);
}

static void stop(tyd_ctx *ctx, void *state) {
    census *all = state;
    free(all->monsters);
    free(all->players);
}

static const tyd_actor_def census_actor = {
    .name = "census",
    .state_size = sizeof(census),
    .route = TYD_SERVICE,
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS({.opcode = OP_BUILD, .fn = build}, {.opcode = OP_PLAY, .fn = play},
                             {.opcode = OP_OPEN, .fn = open_window},
                             {.opcode = OP_CLOSE, .fn = close_window}),
};

BENCH_MODULE(.name = "monsters", .actors = TYD_ACTORS(&census_actor), .on_prepare = prepare,
             .settings = TYD_SETTINGS({.name = "awake", .kind = TYD_INTEGER},
                                      SIZE_SETTING("asleep"),
                                      {.name = "buffs", .kind = TYD_INTEGER},
                                      {.name = "lookout", .kind = TYD_INTEGER, .fallback = "0"},
                                      SIZE_SETTING("seconds"), SIZE_SETTING("warm_ms"),
                                      {.name = "drive"}));
