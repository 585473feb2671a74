/* Finds the actors that are not keeping up with their mail, and never waits for a core. */
#include "monitor/rows.h"
#include "scheduler/mailbox.h"

/* A burst may fill a mailbox for a moment, so even a crowded one must have an old message. */
#define LONG_WAIT TYD_SEC(5)
#define CROWDED_WAIT TYD_SEC(1)

typedef struct {
    uint32_t next;
    backlog_row found;
} query_data;

static void consider(backlog_row *self, const struct shard *shard, const struct actor *actor) {
    tyd_duration oldest = oldest_age(shard, actor);
    if (oldest < (mailbox_is_half_full(shard, actor) ? CROWDED_WAIT : LONG_WAIT)) return;
    self->actors++;
    if (oldest > self->oldest)
        *self = (backlog_row){self->actors,
                              actor->id,
                              actor->type->original->def.name,
                              mailbox_load(shard, actor),
                              actor->type->mailbox,
                              oldest};
}

static bool scan(struct shard *shard, void *given) {
    query_data *self = given;
    uint32_t end = actor_table_end(&shard->actors);
    for (uint32_t stop = MIN(end, self->next + SLICE_ITEMS); self->next < stop; self->next++) {
        const struct actor *actor = actor_at(shard, self->next);
        if (actor_is_live(actor)) consider(&self->found, shard, actor);
    }
    return self->next >= end;
}

void tyd_monitor_end_backlog(backlog_watch *watch) {
    core_query_release(watch->asked);
    *watch = (backlog_watch){0};
}

static void ask(struct shard *shard, backlog_watch *watch) {
    query_data asked = {.next = 1};
    watch->asked = core_query_new(scan, TYD_BODY(asked), sizeof asked);
    if (watch->asked && !core_query_submit(shard, watch->asked)) {
        core_query_release(watch->asked);
        watch->asked = NULL;
    }
}

/* A core that is slow to answer is then left alone for as long. */
void tyd_monitor_follow_backlog(tyd_runtime *runtime, uint32_t core, backlog_watch *watch) {
    struct shard *shard = &runtime->cores[core].shard;
    if (counter_get(&shard->metrics.mailbox_depth) == 0 ||
        atomic_load(&runtime->phase) != PHASE_RUNNING) {
        tyd_monitor_end_backlog(watch);
    } else if (watch->asked && atomic_load(&watch->asked->is_done)) {
        watch->found = ((const query_data *)(void *)watch->asked->data)->found;
        core_query_release(watch->asked);
        watch->asked = NULL;
    } else if (watch->asked) {
        watch->rests++;
    } else if (watch->rests > 0) {
        watch->rests--;
    } else {
        ask(shard, watch);
    }
}
