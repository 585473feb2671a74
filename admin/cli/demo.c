/* tickyard demo: a server with bots playing on it, so that its console has something to show. */
#include "base/address.h"
#include "bots/crowd.h"
#include "server.h"

enum { DEFAULT_BOTS = 200, BOTS_MAX = 10000 };

static const flag demo_flags[] = {
    {"--bots", "N", "The most bots that play at once (200)"},
    {0},
};

/* The cores have threads of their own, so this one is free for the bots. */
static int play(const server *host, void *argument) {
    const size_t *bot_count = argument;
    struct sockaddr_in address;
    tyd_error error;
    swarm *bots = NULL;
    if (address_parse(tyd_runtime_address(host->runtime), &address, &error) != TYD_OK ||
        swarm_create(&address, *bot_count, host->stop.fd, &bots, &error) != TYD_OK) {
        report("%s", error.message);
        return EXIT_FAILURE;
    }
    report("up to %zu bots are playing. Open %s to watch; press Ctrl-C to stop", *bot_count,
           tyd_console_url(host->console));
    crowd_play(bots);
    swarm_destroy(bots);
    return EXIT_SUCCESS;
}

static int demo(const arguments *given) {
    problems faults = {0};
    config settings = config_read(given, &faults);
    if (settings.module_count == 0) config_add_module(&settings, "echo", COMMAND_LINE, &faults);
    size_t bot_count = (size_t)arguments_number(given, "--bots", (number_range){.max = BOTS_MAX},
                                                DEFAULT_BOTS, &faults);
    int status =
        problems_finish(&faults) ? server_run(&settings, play, &bot_count) : EXIT_BAD_INPUT;
    config_free(&settings);
    return status;
}

const command demo_command = {
    .name = "demo",
    .summary = "Run a server with the echo module, and bots that play on it",
    .operands = "[CONFIG.json]",
    .operands_max = 1,
    .flags = {config_flags, demo_flags},
    .run = demo,
};
