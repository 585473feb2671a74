/* The start of a runtime whose services await. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "stage.h"

TestSuite(start, .fini = close_stage);

static tyd_duration nap;
static tyd_status outcome;
static tyd_actor_def type;
static const tyd_module_def module = TYD_MODULE_DEF(.name = "late", .actors = TYD_ACTORS(&type));

static tyd_status wake_slowly(tyd_ctx *ctx, void *state) {
    tyd_status status = nap ? tyd_sleep(ctx, nap) : TYD_OK;
    return status == TYD_OK ? outcome : status;
}

static tyd_status start_with(tyd_actor_def service, tyd_error *error) {
    type = service;
    type.name = "sluggard";
    type.route = TYD_SERVICE;
    type.on_start = wake_slowly;
    cr_redirect_stderr();
    build_stage((tyd_sim_def){.cores = 2});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &module}, NULL));
    return tyd_runtime_start(stage.runtime, error);
}

Test(start, it_returns_once_every_service_has_started) {
    nap = TYD_SEC(3);
    OK(start_with((tyd_actor_def){.start_awaits = true}, NULL));
    EXPECT(tyd_sim_now(stage.sim), nap);
}

Test(start, a_service_that_fails_after_a_wait_fails_it) {
    nap = TYD_SEC(3), outcome = 1234;
    tyd_error error;
    EXPECT(start_with((tyd_actor_def){.start_awaits = true}, &error), 1234);
    cr_assert(strstr(error.message, "the service \"sluggard\" failed to start on core 1"), "%s",
              error.message);
}

Test(start, so_does_one_that_could_restart) {
    outcome = 1234;
    EXPECT(start_with((tyd_actor_def){.restarts = 3}, NULL), 1234);
}

Test(start, a_service_that_takes_too_long_is_named) {
    nap = TYD_HOURS(1);
    EXPECT(start_with((tyd_actor_def){.start_awaits = true}, NULL), TYD_TIMEOUT);
    EXPECT(tyd_sim_now(stage.sim), TYD_SEC(60));
    expect_log("straggler: on_start of sluggard");
}

Test(start, a_clients_own_actor_takes_no_argument_that_could_pass_for_a_client) {
    type = (tyd_actor_def){"guest", .route = TYD_PER_CLIENT};
    build_stage((tyd_sim_def){0});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &module}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    AS(tyd_runtime_find(stage.runtime, "director")) {
        EXPECT(tyd_spawn(ctx, &(tyd_spawn_def){"guest", .argument = NUMBER(7)}, NULL), TYD_INVALID);
        OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = "guest"}, NULL));
    }
}

Test(start, a_settings_range_can_end_at_zero) {
    tyd_module_def cellar =
        TYD_MODULE_DEF(.name = "cellar", .settings = TYD_SETTINGS(
                                             {"floor", TYD_INTEGER, .min = -9, .max = TYD_ZERO}));
    tyd_setting floor[] = {{"floor", .value = "1"}};
    tyd_load_def def = {.module = &cellar, .settings = TYD_LIST(floor)};
    build_stage((tyd_sim_def){0});
    EXPECT(tyd_runtime_load(stage.runtime, &def, NULL), TYD_INVALID);
    floor->value = "0";
    OK(tyd_runtime_load(stage.runtime, &def, NULL));
    close_stage();
}
