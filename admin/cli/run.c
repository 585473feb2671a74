/* tickyard run: serves modules until it is told to stop. */
#include "config_read.h"
#include "server.h"

static int run(const arguments *given) {
    problems faults = {0};
    config settings = config_read(given, &faults);
    int status = problems_finish(&faults) ? server_run(&settings, NULL, NULL)
                                          : config_exit_status(&settings, &faults);
    config_free(&settings);
    return status;
}

const command run_command = {
    .name = "run",
    .summary = "Run a server until SIGINT or SIGTERM",
    .operands = "[CONFIG.json]",
    .operands_max = 1,
    .flags = {config_flags},
    .run = run,
};
