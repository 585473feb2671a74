/* Makes and frees a shard. */
#include "scheduler/shard.h"

#include <sys/mman.h>

#include "job/jobs.h"
#include "lifecycle/heirs.h"
#include "message/core_rings.h"
#include "request/deferred_replies.h"
#include "timer/actor_timers.h"
#include "timer/calendar_timers.h"

enum { WARNINGS_PER_SECOND = 10 };

struct shard *shard_create(struct runtime_shared *shared, uint32_t core, uint64_t seed,
                           tyd_time now) {
    /* Mapped, so that its pages are aligned, and are first touched by the core that uses them. */
    struct shard *shard =
        mmap(NULL, sizeof *shard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (shard == MAP_FAILED) return NULL;

    shard->core = core;
    shard->shared = shared;
    shard->catalog = &shared->first_catalog;
    shard->ctx.shard = shard;
    shard->last_version = &shared->first_version;
    shard->clock_stride = 1;
    shard->profile.actors.item_size = sizeof(struct actor_time);
    shard->random.state = hash_mix(seed + core);
    shard->envelopes.block_size = sizeof(struct envelope);
    states_init(&shard->states);
    registry_init(&shard->extras, sizeof(struct actor_extras), 0);
    registry_init(&shard->kept, sizeof(struct deferred_reply), HANDLE_GENERATIONS);
    timers_init(&shard->timers, core, shared->limits.tick, now, sizeof(struct actor_timer));
    list_init(&shard->calendar_timers);
    heirs_init(shard);
    jobs_init(shard);
    fibers_init(shard);
    subscriber_table_init(&shard->subscribers);
    shard->timers.wheel.owners = &shard->actors.slots;

    if (actor_table_init(&shard->actors, core) && core_rings_init(shard) &&
        queue_init(&shard->posts, sizeof(struct envelope), (size_t)shared->limits.posts)) {
        return shard;
    }
    shard_destroy(shard);
    return NULL;
}

bool shard_take_catalog(struct shard *shard) {
    const struct catalog *catalog = shard->catalog;
    shard->module_states = calloc(catalog->module_count + 1, sizeof(void *));
    shard->versions = calloc(catalog->module_count + 1, sizeof *shard->versions);
    shard->metric_cells = calloc(catalog->metric_cells + 1, sizeof(counter));
    size_t room = catalog->handler_count + ADDED_HANDLERS_MAX;
    shard->profile.handlers = calloc(room, sizeof(struct handler_time));
    shard->ctx.handler = shard->handlers = calloc(room, sizeof *shard->handlers);
    if (shard->handlers)
        memcpy(shard->handlers, catalog->handlers,
               catalog->handler_count * sizeof *shard->handlers);
    return shard->metric_cells && shard->profile.handlers && shard->module_states &&
           shard->versions && shard->handlers && labels_init(&shard->labels, catalog);
}

static void drop_bodies(struct shard *shard, struct envelope_list envelopes) {
    for (struct envelope *each = envelopes.first; each; each = each->next)
        envelope_drop_body(shard, each);
}

void shard_destroy(struct shard *shard) {
    for (uint32_t index = 1; index < actor_table_end(&shard->actors); index++) {
        struct actor *slot = actor_at(shard, index);
        drop_bodies(shard, slot->mailbox);
        if (slot->extras) {
            drop_bodies(shard, actor_extras(shard, slot)->parked);
            free(actor_extras(shard, slot)->restart_state);
        }
        if (slot->state)
            state_give(&shard->states, &shard->heap, slot->state, slot->type->state_size);
    }
    for (struct envelope *post; (post = queue_peek(&shard->posts)); queue_pop(&shard->posts)) {
        envelope_drop_body(shard, post);
    }
    for (size_t i = 0; shard->module_states && i < shard->catalog->module_count; i++) {
        free(shard->module_states[i]);
    }
    free(shard->module_states);
    fibers_free(shard);
    shared_data_free(shard);
    free(shard->handlers);
    free(shard->metric_cells);
    free(shard->profile.handlers);
    slab_free(&shard->profile.actors);
    subscriber_table_free(&shard->subscribers);
    map_free(&shard->watches);
    labels_free(&shard->labels);
    calendar_timers_free(shard);
    heirs_free(shard);
    jobs_free(shard);
    core_rings_free(shard);
    queue_free(&shard->posts);
    timers_free(&shard->timers);
    actor_table_free(&shard->actors);
    registry_free(&shard->kept);
    registry_free(&shard->extras);
    pool_free(&shard->envelopes);
    states_free(&shard->states);
    heap_free(&shard->heap);
    munmap(shard, sizeof *shard);
}

void shard_log_list(struct shard *shard, tyd_log_level level, log_source source, const char *format,
                    va_list arguments) {
    if (!logger_write(&shard->shared->log, level, source, format, arguments)) {
        counter_add(&shard->metrics.log_lines_dropped, 1);
    }
}

static log_source source_of(const struct shard *shard, const struct module *module) {
    return (log_source){.core = (int)shard->core, .module = module ? module->name : NULL};
}

void shard_log(struct shard *shard, tyd_log_level level, const struct module *module,
               const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    shard_log_list(shard, level, source_of(shard, module), format, arguments);
    va_end(arguments);
}

bool shard_may_log(struct shard *shard, log_ration *ration) {
    if (shard_now(shard) - ration->since >= TYD_SEC(1))
        *ration = (log_ration){.since = shard_now(shard)};
    bool has_room = ration->lines < WARNINGS_PER_SECOND;
    ration->lines += has_room;
    counter_add(&shard->metrics.log_lines_dropped, !has_room);
    return has_room;
}

void shard_warn(struct shard *shard, const struct module *module, const char *format, ...) {
    if (!shard_may_log(shard, &shard->warnings)) return;
    va_list arguments;
    va_start(arguments, format);
    shard_log_list(shard, TYD_LOG_WARNING, source_of(shard, module), format, arguments);
    va_end(arguments);
}

struct actor_extras *actor_need_extras(struct shard *shard, struct actor *actor) {
    if (actor->extras) return actor_extras(shard, actor);
    uint32_t index;
    struct actor_extras *extras = registry_add(&shard->extras, &index);
    if (!extras) return NULL;
    *extras = (struct actor_extras){.generation = extras->generation, .actor = actor};
    list_init(&extras->starved);
    list_init(&extras->kept);
    list_init(&extras->watchers);
    list_init(&extras->subscriptions);
    actor->extras = index;
    return extras;
}
