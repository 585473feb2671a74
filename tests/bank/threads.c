/* Loads the bank on real threads, with evictions, reloads and restarts, for ThreadSanitizer. */
#include <inttypes.h>

#include "folder.h"
#include "host.h"
#include "traffic.h"

enum { ROUNDS = 4, ANSWERS = 1500, CORES_MAX = 4 };

static traffic load;

int main(void) {
    char folder[PATH_MAX];
    int64_t reruns = 0, evictions = 0;
    folder_make(folder, NULL);
    traffic_reset(&load);
    for (uint32_t cores = 2; cores <= CORES_MAX; cores++) {
        tyd_limits limits = {.persistent_actors = cores == 2 ? 0 : GROUPS * ACCOUNTS_MAX * 2 / 3,
                             .uncommitted_bytes = cores == CORES_MAX ? 4096 : 0};
        tyd_runtime *runtime = host_start(cores, folder, limits);
        traffic_connect(&load, port_in(tyd_runtime_address(runtime)));
        traffic_audit(&load);
        for (int round = 0; round < ROUNDS; round++) {
            traffic_load(&load, ANSWERS);
            if (round == 1)
                CHECK(tyd_runtime_reload(runtime, &(tyd_reload_def){.name = "bank"}, 1, NULL,
                                         NULL) == TYD_OK);
            traffic_finish(&load);
            traffic_audit(&load);
        }
        reruns += host_metric(runtime, "transactions_rerun");
        evictions += host_metric(runtime, "loads") - host_metric(runtime, "persistent_actors");
        for (size_t i = 0; i < CONNECTIONS; i++) connection_close(&load.connections[i]);
        host_stop(runtime);
    }
    folder_remove(folder);
    printf("%" PRId64 " reruns, %" PRId64 " evictions\n", reruns, evictions);
    traffic_report(&load);
    CHECK(reruns > 0 && evictions > 0);
    return 0;
}
