/* Runs one benchmark module in a real runtime: `bench_host MODULE.so cores=N SETTING=VALUE...`. */
#include <stdlib.h>
#include <string.h>
#include <tickyard/sim.h>

#include "modules/module.h"
#include "store/plan.h"

enum { SETTINGS_MAX = 16 };

static tyd_setting settings[SETTINGS_MAX];
static tyd_load_def first_module;
static bool is_virtual;
static const char *data, *store, *nats;

/* The host's own arguments are `cores`; `after`, a module to load first; `data`; a node's
 * `store` and `nats`; and `clock`, which if it is virtual lets a world take more than a whole core.
 * All others are the module's. */
static size_t gather_settings(char **arguments) {
    size_t count = 0;
    for (; *arguments; arguments++) {
        char *name = strndup(*arguments, strcspn(*arguments, "="));
        REQUIRE(name && count < SETTINGS_MAX);
        if (strcmp(name, "after") == 0) {
            first_module.path = bench_text(name);
        } else if (strcmp(name, "data") == 0) {
            data = fresh_folder(bench_text(name));
        } else if (strcmp(name, "store") == 0) {
            store = bench_text(name);
        } else if (strcmp(name, "nats") == 0) {
            nats = bench_text(name);
        } else if (strcmp(name, "clock") == 0) {
            is_virtual = strcmp(bench_text(name), "virtual") == 0;
        } else if (strcmp(name, "cores") != 0) {
            settings[count++] = (tyd_setting){.name = name, .value = bench_text(name)};
            continue;
        }
        free(name);
    }
    return count;
}

static void require_ok(tyd_status status, const tyd_error *error) {
    if (status != TYD_OK) bench_fail("%s", error->message);
}

int main(int argc, char **argv) {
    tyd_load_def module = {.path = bench_begin(argc, argv), .settings = TYD_LIST(settings)};
    module.settings.count = gather_settings(argv + 2);
    tyd_runtime_def def = {.cores = (uint32_t)bench_number("cores"),
                           .log_level = TYD_LOG_WARNING,
                           .data = data,
                           .store = store,
                           .nats = nats};

    sigset_t finished;
    sigemptyset(&finished);
    sigaddset(&finished, FINISHED_SIGNAL);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &finished, NULL) == 0);

    tyd_runtime *runtime = NULL;
    tyd_error error;
    tyd_sim *sim = NULL;
    require_ok(is_virtual ? tyd_sim_create(&(tyd_sim_def){.cores = def.cores}, &sim, &error)
                          : tyd_runtime_create(&def, &runtime, &error),
               &error);
    if (sim) runtime = tyd_sim_runtime(sim);
    if (first_module.path) require_ok(tyd_runtime_load(runtime, &first_module, &error), &error);
    require_ok(tyd_runtime_load(runtime, &module, &error), &error);
    require_ok(tyd_runtime_start(runtime, &error), &error);
    while (sigtimedwait(&finished, NULL, sim ? &(struct timespec){0} : NULL) < 0)
        tyd_sim_advance(sim, TYD_MS(100));
    require_ok(tyd_runtime_stop(runtime, &error), &error);
    sim ? tyd_sim_destroy(sim) : tyd_runtime_destroy(runtime);
    return 0;
}
