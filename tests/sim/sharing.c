/* What a module shares among the cores, and the other calls that libraries are built on. */
#include "stage.h"

TestSuite(sharing, .fini = close_stage);

static int freed;

static void count_freed(void *data) {
    freed++;
    free(data);
}

static tyd_status share(tyd_ctx *ctx, int64_t value) {
    int64_t *data = malloc(sizeof *data);
    if (!data) abort();
    *data = value;
    tyd_scope outer = tyd_module_enter(ctx, "library");
    tyd_status status = tyd_module_share(ctx, data);
    tyd_module_leave(ctx, outer);
    if (status != TYD_OK) free(data);
    return status;
}

static int64_t shared(tyd_ctx *ctx) {
    tyd_scope outer = tyd_module_enter(ctx, "library");
    int64_t value = *(const int64_t *)tyd_module_shared(ctx);
    tyd_module_leave(ctx, outer);
    return value;
}

static tyd_status prepare(tyd_ctx *ctx) {
    return share(ctx, 1);
}

static tyd_status keep_argument(tyd_ctx *ctx, void *state) {
    tyd_bytes argument = tyd_start_argument(ctx);
    if (argument.size > 0)
        say(ctx, *(int64_t *)state = ((const int64_t *)argument.data)[argument.size / 8 - 1]);
    return TYD_OK;
}

static const tyd_actor_def extension = {
    .extends = "phoenix", .state_size = sizeof(int64_t), .on_start = keep_argument};
static const tyd_module_def library =
    TYD_MODULE_DEF(.name = "library", .actors = TYD_ACTORS(&extension), .on_prepare = prepare,
                   .free_shared = count_freed);

static void open_library(void) {
    build_stage((tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &library}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

static void expect_as_new_as_the_sender(tyd_ctx *ctx, const entry *last) {
    EXPECT(shared(ctx), last->value);
}

static tyd_status read_and_sleep(tyd_ctx *ctx) {
    tyd_scope outer = tyd_module_enter(ctx, "library");
    const int64_t *value = tyd_module_shared(ctx);
    tyd_module_leave(ctx, outer);
    TYD_TRY(tyd_sleep(ctx, TYD_MS(10)));
    say(ctx, *value);
    return say(ctx, shared(ctx));
}

Test(sharing, what_a_handler_has_read_lasts_through_its_waits) {
    open_library();
    AS(stage.director) OK(share(ctx, 2));
    RUN(PUPPET(1), read_and_sleep);
    for (int64_t value = 3; value <= 6; value++) AS(stage.director) OK(share(ctx, value));
    EXPECT(freed, 4);
    advance_ms(10);
    EXPECT_JOURNAL({10, SAID, 2}, {10, SAID, 6});
    EXPECT(freed, 5);
}

static tyd_status sleep_as_guests(tyd_ctx *ctx) {
    tyd_scope outer = tyd_module_enter_awaiting(ctx, "library");
    OK(tyd_sleep(ctx, TYD_MS(10)));
    say(ctx, *(const int64_t *)tyd_module_shared(ctx));
    tyd_module_enter(ctx, "library");
    EXPECT(tyd_sleep(ctx, TYD_MS(10)), TYD_CANNOT_AWAIT);
    tyd_module_enter_awaiting(ctx, "library");
    EXPECT(tyd_sleep(ctx, TYD_MS(10)), TYD_CANNOT_AWAIT);
    tyd_module_leave(ctx, outer);
    return TYD_OK;
}

Test(sharing, a_guest_awaits_only_if_it_is_entered_for_that_by_code_that_can) {
    open_library();
    RUN(PUPPET(1), sleep_as_guests);
    advance_ms(100);
    EXPECT_JOURNAL({10, SAID, 1});
    AS(stage.director) {
        EXPECT(tyd_runtime_of(ctx) == stage.runtime && tyd_is_simulated(ctx), true);
    }
}

Test(sharing, a_core_sees_new_data_before_mail_from_those_that_have_and_the_old_is_freed) {
    open_library();
    tyd_actor far = PUPPET(1);
    stage.hook = expect_as_new_as_the_sender;
    AS(stage.director) {
        OK(share(ctx, 2));
        EXPECT(freed, 0);
        OK(tyd_send(ctx, stage.director, OP_NOTE, NUMBER(2)));
        OK(tyd_send(ctx, far, OP_NOTE, NUMBER(2)));
    }
    EXPECT(stage.entries, 2);
    EXPECT(freed, 1);
    close_stage();
    EXPECT(freed, 2);
}

Test(sharing, a_core_that_is_stuck_bounds_what_is_kept) {
    open_library();
    tyd_sim_stall(stage.sim, 1, TYD_SEC(1));
    for (int i = 0; i < 64; i++) AS(stage.director) OK(share(ctx, i));
    AS(stage.director) EXPECT(share(ctx, 0), TYD_FULL);
    advance_ms(1000);
    EXPECT(freed, 64);
    AS(stage.director) OK(share(ctx, 0));
}

Test(sharing, an_argument_reaches_each_start_on_any_core_and_a_library_finds_its_state) {
    ON_EACH_CORE {
        open_library();
        tyd_actor actor = {0};
        const int64_t argument[9] = {[8] = 42};
        AS(stage.director) {
            tyd_spawn_def def = {"phoenix",   "ember", NUMBER(0),
                                 TYD_ON_CORE, core,    .argument = TYD_BODY(argument)};
            OK(tyd_spawn(ctx, &def, &actor));
        }
        post(tyd_runtime_find(stage.runtime, "ember"), OP_DIE, 1);
        advance_ms(100);
        EXPECT_JOURNAL({0, SAID, 42}, {100, SAID, 42});
        AS(stage.director) {
            EXPECT(tyd_start_argument(ctx).size + tyd_module_enter(ctx, "nobody").bits, 0);
            tyd_scope outer = tyd_module_enter(ctx, "library");
            const int64_t *state = tyd_state_of(ctx, actor);
            EXPECT(state ? *state : 0, core == 0 ? 42 : 0);
            EXPECT(tyd_state_of(ctx, stage.director) == NULL, true);
            tyd_module_leave(ctx, outer);
        }
    }
}
