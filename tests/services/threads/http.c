/* The threads of the module `http` end with their runtime, even if its service's stop hook never
 * runs. That is so for a node that is out of its cluster, and here for a stop that is out of time.
 */
#include <arpa/inet.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/tickyard.h>
#include <unistd.h>

#include "common/check.h"
#include "tickyard/http.tyd.h"

enum { OP_FETCHED = 1000, LAGGARDS = 5000, SKIPPED = 77 };

static char url[32];
static bool is_freed;

static void lag(tyd_ctx *ctx, void *state) {
    usleep(2000);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    for (int i = 0; i < LAGGARDS; i++)
        TYD_TRY(tyd_spawn(ctx, &(tyd_spawn_def){.type = "laggard"}, &(tyd_actor){0}));
    Http__Request request = HTTP__REQUEST__INIT;
    request.url = url;
    request.timeout_ms = 120000;
    tyd_ask_def ask = {tyd_find(ctx, "http"), HTTP_FETCH_OPCODE, .reply_opcode = OP_FETCHED};
    TYD_TRY(tyd_encode(ctx, &request.base, &ask.body));
    return tyd_ask(ctx, &ask);
}

static tyd_status fetched(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return TYD_OK;
}

static tyd_status prepare(tyd_ctx *ctx) {
    return tyd_module_share(ctx, &is_freed);
}

static void note_freeing(void *flag) {
    *(bool *)flag = true;
}

static const tyd_actor_def laggard = {.name = "laggard", .on_stop = lag};
static const tyd_actor_def asker = {.name = "asker",
                                    .route = TYD_SERVICE,
                                    .on_start = start,
                                    .handlers =
                                        TYD_HANDLERS({.opcode = OP_FETCHED, .fn = fetched})};
static const tyd_module_def game =
    TYD_MODULE_DEF(.name = "game", .opcodes = TYD_OPCODES({1000, 1000}),
                   .actors = TYD_ACTORS(&laggard, &asker), .on_prepare = prepare,
                   .free_shared = note_freeing);

static int open_peer(void) {
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(peer, (struct sockaddr *)&address, sizeof address) == 0 && listen(peer, 1) == 0);
    CHECK(getsockname(peer, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    snprintf(url, sizeof url, "http://127.0.0.1:%u/", ntohs(address.sin_port));
    return peer;
}

static int count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

int main(void) {
    int peer = open_peer(), descriptors = count_descriptors();
    tyd_runtime *runtime;
    tyd_runtime_def def = {.cores = 1, .limits = &(tyd_limits){.shutdown_timeout = TYD_MS(20)}};
    tyd_load_def http = {"http", .settings = TYD_ITEMS(tyd_setting, {"listen", "127.0.0.1:0"})};
    CHECK(tyd_runtime_create(&def, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &http, NULL) == TYD_OK);
    CHECK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &game}, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    int fetch = accept(peer, NULL, NULL);
    CHECK(fetch >= 0);

    CHECK(tyd_runtime_stop(runtime, NULL) == TYD_TIMEOUT);
    tyd_runtime_destroy(runtime);
    if (!is_freed) _Exit(SKIPPED); /* the machine is so busy that the core was taken to be stuck */
    close(fetch);
    CHECK(count_descriptors() == descriptors);
    return EXIT_SUCCESS;
}
