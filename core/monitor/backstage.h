/* What the console needs of the runtime beyond its public calls. The console also reads the
 * runtime's structs, so the two libraries must be of one build. No program may rely on any of this.
 */
#pragma once

#include "net/client/client.h"
#include "runtime/runtime.h"
#include "scheduler/inspection.h"
#include "timer/actor_timers.h"

struct backstage {
    size_t layout; /* differs between most builds that don't match */

    /* Any thread. */
    bool (*submit)(struct core *core, struct core_query *query);
    log_writer *log;
    struct catalog *(*borrow_catalog)(struct loaded_code *loaded_code);
    void (*give_catalog_back)(struct loaded_code *loaded_code, struct catalog *catalog);

    /* From a slice. */
    uint32_t (*actor_table_end)(const struct actor_table *actor_table);
    bool (*inspect)(struct shard *shard, struct actor *actor, tyd_inspection *inspection);
    uint16_t (*timer_handler)(const struct shard *shard, const struct envelope *envelope);
    void (*stop_actor)(struct shard *shard, struct actor *actor);
    void (*cancel_timer)(struct shard *shard, struct actor_timer *timer, uint32_t index);
    void (*end_client)(struct gateway *gateway, struct client *client, tyd_parting parting,
                       tyd_status why);
};

#define BACKSTAGE_LAYOUT                                                        \
    (sizeof(tyd_runtime) + sizeof(struct core) * 3 + sizeof(struct shard) * 5 + \
     sizeof(struct client) * 7)

TYD_API const struct backstage *tyd_private_backstage(void);
