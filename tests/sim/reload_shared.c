/* Reloads of a persistent "hero" that two modules share. "gold" extends it, and keeps a number. */
#include "purse.pb-c.h"
#include "stage.h"

enum { OP_ADD = 3000, OP_SAVE };

static bool refuses, starts_slowly;
static tyd_migration_cause last_cause;
static tyd_error error;

static tyd_status add(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, ((Purse *)tyd_saved(ctx))->gold += *(const int64_t *)msg->body.data);
}

static tyd_status save(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_save(ctx);
}

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    last_cause = old->cause;
    if (!refuses && old->cause != TYD_FROM_STORE) memcpy(state, old->state.data, sizeof(int64_t));
    return refuses ? TYD_INVALID : TYD_OK;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    return starts_slowly ? tyd_sleep(ctx, TYD_MS(50)) : TYD_OK;
}

#define NUMBER_STATE(version)                                                 \
    .state_size = 8, .saved = &purse__descriptor, .saved_version = (version), \
    .state_version = (version), .on_migrate = migrate

#define HEROES(version)                                                         \
    static const tyd_actor_def hero_##version = {"hero", .is_persistent = true, \
                                                 NUMBER_STATE(version)};        \
    static const tyd_module_def heroes_##version =                              \
        TYD_MODULE_DEF(.name = "heroes", .actors = TYD_ACTORS(&hero_##version))

#define GOLD(title, version, hero_version)                                                     \
    static const tyd_actor_def title##_part = {                                                \
        .extends = "hero",                                                                     \
        .extends_version = (hero_version),                                                     \
        NUMBER_STATE(version),                                                                 \
        .on_start = start,                                                                     \
        .start_awaits = true,                                                                  \
        .handlers = TYD_HANDLERS({OP_ADD, .fn = add}, {OP_SAVE, .fn = save, .awaits = true})}; \
    static const tyd_module_def title =                                                        \
        TYD_MODULE_DEF(.name = "gold", .opcodes = TYD_OPCODES({3000, 3099}),                   \
                       .actors = TYD_ACTORS(&title##_part))

HEROES(1);
HEROES(2);
GOLD(gold_1, 1, 1);
GOLD(gold_2, 2, 1);
GOLD(gold_for_heroes_2, 1, 2);

#define RELOAD(...)                                                                            \
    tyd_runtime_reload(stage.runtime, (tyd_reload_def[]){__VA_ARGS__},                         \
                       sizeof((tyd_reload_def[]){__VA_ARGS__}) / sizeof(tyd_reload_def), NULL, \
                       &error)

static tyd_actor ann(void) {
    tyd_actor actor = {0};
    AS(stage.director) OK(tyd_actor_for(ctx, "hero", tyd_text("ann"), &actor));
    return actor;
}

static void give_ann_500(void) {
    build_stage((tyd_sim_def){.cores = 1, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &heroes_1}, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &gold_1}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    post(ann(), OP_ADD, 500);
    post(ann(), OP_SAVE, 0);
    advance_ms(10);
}

static void stop(tyd_actor actor) {
    AS(stage.director) OK(tyd_stop(ctx, actor));
    advance_ms(100);
}

static int64_t anns_gold(void) {
    stage.entries = 0;
    post(ann(), OP_ADD, 0);
    advance_ms(100);
    EXPECT(stage.entries, 1);
    return stage.journal[0].value;
}

TestSuite(reload_shared, .fini = close_stage, .timeout = 60);

Test(reload_shared, a_part_that_is_loaded_but_never_starts_keeps_what_was_saved) {
    give_ann_500();
    stop(ann());
    starts_slowly = true;
    tyd_actor starting = ann();
    advance_ms(10);
    OK(RELOAD({"gold", .module = &gold_2}));
    stop(starting);
    EXPECT(anns_gold(), 500);
    EXPECT(last_cause, TYD_FROM_STORE);
}

Test(reload_shared, an_actor_that_cannot_migrate_is_saved_as_it_was) {
    give_ann_500();
    post(ann(), OP_ADD, 7);
    advance_ms(1);
    refuses = true;
    OK(RELOAD({"gold", .module = &gold_2}));
    EXPECT(last_cause, TYD_FROM_STORE);
    advance_ms(10);
    EXPECT(metric("persistent_actors"), 0);
    refuses = false;
    EXPECT(anns_gold(), 507);
}

Test(reload_shared, modules_that_are_built_for_each_other_reload_only_together) {
    give_ann_500();
    EXPECT(RELOAD({"heroes", .module = &heroes_2}), TYD_CONFLICT);
    cr_assert(strstr(error.message, "\"gold\" is built for state_version 1"), "%s", error.message);
    EXPECT(RELOAD({"gold", .module = &gold_for_heroes_2}), TYD_CONFLICT);
    EXPECT(RELOAD({"gold", .module = &gold_2}, {"gold", .module = &gold_2}), TYD_INVALID);
    EXPECT(RELOAD({"gold", .module = &gold_2}, {"heroes", .module = &gold_2}), TYD_CONFLICT);
    EXPECT(last_cause, 0);
    OK(RELOAD({"gold", .module = &gold_for_heroes_2}, {"heroes", .module = &heroes_2}));
    EXPECT(last_cause, TYD_FROM_RELOAD);
    EXPECT(anns_gold(), 500);
}
