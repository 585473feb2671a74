/* Each subsystem's validator notices a fault that is planted in it. */
#include <criterion/redirect.h>
#include <signal.h>

#include "runtime/runtime.h"
#include "stage.h"

static struct core *open_core(void) {
    OPEN_STAGE(.cores = 1);
    return stage.runtime->cores;
}

static void take_a_step(void) {
    post(stage.director, OP_NOTE, 0);
    advance_ms(1);
}

Test(validators, pass_a_sound_core, .fini = close_stage) {
    open_core();
    take_a_step();
    EXPECT_JOURNAL({0, OP_NOTE, 0});
}

#define PLANT(name, fault)                      \
    Test(validators, name, .signal = SIGABRT) { \
        struct core *core = open_core();        \
        cr_redirect_stderr();                   \
        fault;                                  \
        take_a_step();                          \
    }

PLANT(rings, core->shard.rings.outgoing++)
PLANT(scheduler, counter_add(&core->shard.metrics.mailbox_depth, 1))
PLANT(jobs, core->jobs.own++)
PLANT(timers, counter_add(&core->shard.metrics.timers, 1))
PLANT(requests, core->requests.drainers++)
PLANT(restarts, counter_add(&core->shard.metrics.actors_restarting, 1))
PLANT(heirs, core->heirs.by_id.count++)
PLANT(events, counter_add(&core->shard.metrics.subscriptions, 1))
PLANT(records, core->records.leaving++)
PLANT(gate, counter_add(&core->shard.metrics.unsaved, 1))
PLANT(directory, core->records.directory.by_id.count++)
PLANT(catalog_switch, atomic_store(&core->shard.catalog->holds.count, 0))
PLANT(transport, counter_add(&core->shard.metrics.clients, 1))
PLANT(gateway, counter_add(&core->shard.metrics.memberships, 1))
