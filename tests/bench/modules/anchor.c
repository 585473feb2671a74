/* Stands in the director's place on a workload's second node. It names one idle "member", for the
 * others to be spawned beside. */
#include <stdio.h>

#include "modules/director.h"

static tyd_status announce(tyd_ctx *ctx, void *state) {
    REQUIRE_OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = "member", .name = ANCHOR}, NULL));
    puts("ready");
    fflush(stdout);
    return TYD_OK;
}

const tyd_actor_def director_actor = {
    .name = "announcer", .route = TYD_SERVICE, .on_start = announce};
