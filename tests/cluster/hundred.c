/* A cluster of 100 nodes, which prints what grows with that number. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/runtime.h"
#include "troupe.h"

enum { SIZE = 100, KEYS = 300, QUIET_SECONDS = 6 };

TestSuite(hundred, .init = troupe_open, .fini = troupe_close);

static uint64_t view_version(void) {
    return atomic_load(&fleet_runtime(0)->shared.cluster->version);
}

static uint64_t bytes_on_links(size_t index) {
    uint64_t bytes = 0;
    tyd_node_info each;
    for (size_t i = 0; tyd_node_read(fleet_runtime(index), i, &each) == TYD_OK; i++)
        bytes += each.bytes_sent;
    return bytes;
}

static void expect_agreement(size_t nodes) {
    for (int64_t key = 0; key < KEYS; key++) {
        int64_t owner = ask_where(fleet_draw(nodes), key);
        cr_assert(owner > 0);
        EXPECT(ask_where(fleet_draw(nodes), key), owner);
    }
}

Test(hundred, nodes_share_the_keys_and_outlive_a_crash_of_ten) {
    fleet.cores = 1;
    troupe_start(SIZE - 1);
    tyd_sim_set_network(fleet.cluster, 0, TYD_US(300));
    uint64_t version = view_version();
    fleet_start(SIZE - 1);
    fleet_settle();
    printf("%6" PRIu64 " views for the last node to take its share\n", view_version() - version);

    uint64_t least = TYD_BUCKETS, most = 0;
    for (size_t i = 0; i < SIZE; i++) {
        least = MIN(least, fleet_metric(i, "buckets"));
        most = MAX(most, fleet_metric(i, "buckets"));
    }
    printf("%6" PRIu64 " to %" PRIu64 " buckets on a node\n", least, most);
    cr_assert(least > 0 && most < 2 * TYD_BUCKETS / SIZE);

    uint64_t bytes = bytes_on_links(0);
    advance_ms(1000 * QUIET_SECONDS);
    printf("%6" PRIu64 " bytes a second on an idle node's links\n",
           (bytes_on_links(0) - bytes) / QUIET_SECONDS);
    printf("%6zu bytes of reports in each renewal\n", SIZE * sizeof(tyd_node_report));
    expect_agreement(SIZE);

    const tyd_time crashed_at = fleet_now();
    for (size_t i = SIZE - 10; i < SIZE; i++) fleet_crash(i);
    FLEET_AWAIT(fleet_sum("buckets") == TYD_BUCKETS);
    printf("%6" PRId64 " ms until their keys were served\n",
           (fleet_now() - crashed_at) / TYD_MS(1));
    cr_assert_leq(fleet_now() - crashed_at, TYD_SEC(10));
    expect_agreement(SIZE - 10);
}
