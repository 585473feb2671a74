/* Runs each case of the files that use modules/cases.lua, in a server of its own. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <tickyard/sim.h>

#include "smith.h"

enum { OP_NAME = 6080, OP_RUN };

static const tyd_limits limits = {.lua_bytes = 100 << 20, .lua_timeout = TYD_MS(20)};

static void load_and_start(tyd_runtime *runtime, const char *path) {
    tyd_error error;
    cr_assert(tyd_runtime_load(runtime, &(tyd_load_def){.module = &smith}, &error) == TYD_OK &&
                  tyd_runtime_load(runtime, &(tyd_load_def){.path = path}, &error) == TYD_OK &&
                  tyd_runtime_start(runtime, &error) == TYD_OK,
              "%s", error.message);
}

/* False past the last. */
static bool run_case(const char *path, int number) {
    tyd_sim *sim;
    cr_assert(tyd_sim_create(&(tyd_sim_def){.seed = (uint64_t)number, .limits = &limits}, &sim,
                             NULL) == TYD_OK);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    load_and_start(runtime, path);
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    tyd_actor driver = tyd_runtime_find(runtime, "driver");
    tyd_bytes name;
    cr_assert(tyd_runtime_call(runtime, driver, OP_NAME, tyd_text(digits), 0, &name) == TYD_OK);
    bool is_there = name.size > 0;
    tyd_status status =
        is_there ? tyd_runtime_call(runtime, driver, OP_RUN, tyd_text(digits), TYD_DAYS(1), NULL)
                 : TYD_OK;
    cr_expect(status == TYD_OK, "%.*s: %s", (int)name.size, (const char *)name.data,
              tyd_status_name(status));
    tyd_runtime_release(name);
    tyd_sim_destroy(sim);
    return is_there;
}

static void run_cases(const char *path) {
    int number = 1;
    while (run_case(path, number)) number++;
    cr_assert(number > 1);
}

Test(cases, messages) {
    run_cases(MODULES "messages.lua");
}

Test(cases, actors) {
    run_cases(MODULES "actors.lua");
}

Test(cases, saved) {
    run_cases(MODULES "saved.lua");
}

Test(cases, budgets) {
    run_cases(MODULES "budgets.lua");
}
