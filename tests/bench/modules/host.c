/* Runs one benchmark module in a real runtime: `bench_host MODULE.so cores=N SETTING=VALUE...`. */
#include <stdlib.h>
#include <string.h>
#include <tickyard/runtime.h>

#include "modules/module.h"

enum { SETTINGS_MAX = 16 };

static tyd_setting settings[SETTINGS_MAX];
static tyd_load_def first_module;

/* Every argument but `cores` and `after`, a module to load first, is the module's. */
static size_t gather_settings(char **arguments) {
    size_t count = 0;
    for (; *arguments; arguments++) {
        char *name = strndup(*arguments, strcspn(*arguments, "="));
        REQUIRE(name && count < SETTINGS_MAX);
        if (strcmp(name, "after") == 0) first_module.path = bench_text(name);
        if (strcmp(name, "cores") == 0 || strcmp(name, "after") == 0) {
            free(name);
        } else {
            settings[count++] = (tyd_setting){.name = name, .value = bench_text(name)};
        }
    }
    return count;
}

static void require_ok(tyd_status status, const tyd_error *error) {
    if (status != TYD_OK) bench_fail("%s", error->message);
}

int main(int argc, char **argv) {
    tyd_load_def module = {.path = bench_begin(argc, argv), .settings = TYD_LIST(settings)};
    module.settings.count = gather_settings(argv + 2);
    tyd_runtime_def def = {.cores = (uint32_t)bench_number("cores"), .log_level = TYD_LOG_WARNING};

    sigset_t finished;
    sigemptyset(&finished);
    sigaddset(&finished, FINISHED_SIGNAL);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &finished, NULL) == 0);

    tyd_runtime *runtime;
    tyd_error error;
    require_ok(tyd_runtime_create(&def, &runtime, &error), &error);
    if (first_module.path) require_ok(tyd_runtime_load(runtime, &first_module, &error), &error);
    require_ok(tyd_runtime_load(runtime, &module, &error), &error);
    require_ok(tyd_runtime_start(runtime, &error), &error);
    int received;
    REQUIRE(sigwait(&finished, &received) == 0);
    require_ok(tyd_runtime_stop(runtime, &error), &error);
    tyd_runtime_destroy(runtime);
    return 0;
}
