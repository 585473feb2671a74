/* tickyard demo: the arena, with bots playing it. */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "bots/demo_bots.h"
#include "config_read.h"
#include "demo/cluster.h"
#include "server.h"
#include "support/must.h"

enum { DEFAULT_BOTS = 200, BOTS_MAX = 10000, JOINS_A_SECOND = 200 };

#define ARENA_FILE "/arena/arena.json"

static const flag demo_flags[] = {
    {"--bots", "N", "The most bots that play at once (200)"},
    {"--nodes", "N", "Run a cluster of 1 to 16 nodes, on a private PostgreSQL and NATS"},
    {0},
};

typedef struct {
    size_t count;
    size_t listener; /* that they come in by */
} cast;

/* An address that is left to the default, or is at fault, counts too. */
static bool takes_loopback(const char *listen) {
    endpoint address;
    return !listen || endpoint_parse(listen, &address, NULL) != TYD_OK ||
           endpoint_is_loopback(&address) || strncmp(listen, "0.0.0.0:", strlen("0.0.0.0:")) == 0 ||
           strncmp(listen, "[::]:", strlen("[::]:")) == 0;
}

/* The bots speak neither TLS nor PROXY, and `accounts` lets only loopback make so many guests. So
 * beside a port that won't do, they get their own. */
static size_t choose_listener(config *settings, problems *faults) {
    const tyd_listener_def *game = &settings->listener;
    if (!game->tls_cert && !game->proxy_protocol && takes_loopback(game->listen)) return 0;
    tyd_error error;
    tyd_listener_def own = {.listen = must_format("127.0.0.1:0")};
    if (config_add_listener(settings, own, &error) != TYD_OK)
        problems_add(faults, COMMAND_LINE, "the bots need one of also_listen: %s", error.message);
    return settings->also_count;
}

static tyd_duration time_to_join(size_t bot_count) {
    return TYD_SEC((int64_t)bot_count) / JOINS_A_SECOND;
}

/* Beside the store that has their accounts. For the caller to free, or NULL. */
static char *place_tokens(const server *host, size_t bot_count) {
    if (bot_count == 0 || (host->data && strcmp(host->data, TYD_IN_MEMORY) == 0)) return NULL;
    if (host->data) return must_format("%s/bots.tokens", host->data);
    mkdir(DEFAULT_DATA, 0700);
    return must_format(DEFAULT_DATA "/postgresql-bots.tokens");
}

/* The cores have threads of their own, so this one is free for the bots. */
static int play(const server *host, void *argument) {
    const cast *players = argument;
    tyd_listener_info game, door;
    tyd_listener_read(host->runtime, 0, &game);
    tyd_listener_read(host->runtime, players->listener, &door);
    report("running with %zu bots; press Ctrl-C to stop", players->count);
    report("play at  %s://%s", game.tls_cert ? "https" : "http", game.address);
    report("watch at %s", server_link(host, STDERR_FILENO));
    tyd_error error;
    demo_bots *bots;
    char *tokens = place_tokens(host, players->count);
    tyd_status status =
        demo_bots_create(door.address, players->count, tokens, host->stop.fd, &bots, &error);
    free(tokens);
    if (status != TYD_OK) {
        report("%s", error.message);
        return EXIT_FAILURE;
    }
    demo_bots_add(bots, players->count, time_to_join(players->count));
    demo_bots_play(bots, TYD_FOREVER);
    demo_bots_destroy(bots);
    return EXIT_SUCCESS;
}

/* With echo too, for `tickyard bots`, whose clients never log in. */
static config read_arena(char path[PATH_MAX], const arguments *given, problems *faults) {
    tyd_module_folder(path, PATH_MAX - strlen(ARENA_FILE));
    memcpy(path + strlen(path), ARENA_FILE, sizeof ARENA_FILE);
    config settings = config_read_from(path, given, faults);
    config_add_module(&settings, "echo", COMMAND_LINE, faults);
    settings.limits.login_timeout = TYD_FOREVER;
    return settings;
}

static int run_alone(config *settings, size_t bot_count, problems *faults) {
    cast players = {bot_count, choose_listener(settings, faults)};
    if (!problems_finish(faults)) return config_exit_status(settings, faults);
    bool is_plain_node = settings->node.nats && bot_count == 0; /* as those of --nodes are */
    return server_run(settings, is_plain_node ? NULL : play, &players);
}

static int run_nodes(const config *settings, const arguments *given, size_t bot_count,
                     problems *faults) {
    number_range range = {.min = 1, .max = DEMO_NODES_MAX};
    keeper_def def = {(size_t)arguments_number(given, "--nodes", range, 1, faults), settings,
                      given};
    demo_cluster_check(&def, faults);
    if (!problems_finish(faults)) return config_exit_status(settings, faults);
    return demo_cluster_run(&def, bot_count, time_to_join(bot_count));
}

static int demo(const arguments *given) {
    problems faults = {0};
    char arena_path[PATH_MAX];
    /* A demo is not to wander into the world that a shell's variables are set for. */
    if (arguments_count(given, "--node") == 0) config_ignore_environment();
    bool is_own_game = arguments_count(given, NULL) > 0 || arguments_count(given, "--module") > 0;
    config settings =
        is_own_game ? config_read(given, &faults) : read_arena(arena_path, given, &faults);
    settings.data_is_optional = !is_own_game && !settings.data && !settings.store;
    size_t bot_count = (size_t)arguments_number(given, "--bots", (number_range){.max = BOTS_MAX},
                                                DEFAULT_BOTS, &faults);
    int status = arguments_count(given, "--nodes") > 0
                     ? run_nodes(&settings, given, bot_count, &faults)
                     : run_alone(&settings, bot_count, &faults);
    config_free(&settings);
    return status;
}

const command demo_command = {
    .name = "demo",
    .summary = "Run the arena, an example game, with bots that play it",
    .operands = "[CONFIG.json]",
    .operands_max = 1,
    .flags = {config_flags, demo_flags},
    .run = demo,
};
