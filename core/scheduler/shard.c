/* Makes and frees a shard. */
#include "scheduler/shard.h"

#include "base/pages.h"
#include "message/core_rings.h"

enum { WARNINGS_PER_SECOND = 10 };

#define HANDLERS_SIZE ((HANDLERS_MAX + 1) * sizeof(struct handler))
#define METRIC_CELLS_SIZE (METRIC_CELLS_MAX * sizeof(counter))

bool shard_init(struct shard *shard, struct runtime_shared *shared, uint32_t core, uint64_t seed) {
    shard->core = shard->place = core;
    shard->shared = shared;
    shard->catalog = &shared->first_catalog;
    shard->ctx.shard = shard;
    shard->last_version = &shared->first_version;
    shard->random.state = hash_mix(seed + core);
    shard->envelopes.block_size = sizeof(struct envelope);
    shard->rings = (struct core_rings){.core = core,
                                       shared->core_count,
                                       &shared->limits,
                                       &shard->envelopes,
                                       .metrics = &shard->metrics};
    states_init(&shard->states);
    registry_init(&shard->extras, sizeof(struct actor_extras), 0);
    return actor_table_init(&shard->actors, core) && core_rings_init(&shard->rings) &&
           queue_init(&shard->posts, sizeof(struct envelope), (size_t)shared->limits.posts);
}

void shard_take_node(struct shard *shard, uint32_t salt) {
    shard->rings.node = shard->shared->node;
    shard->place = shard->actors.place = place_of(shard->shared->node, shard->core);
    shard->actors.salt = salt % ID_GENERATIONS;
}

bool shard_take_catalog(struct shard *shard) {
    const struct catalog *catalog = shard->catalog;
    shard->module_states = calloc(MODULES_MAX, sizeof(void *));
    shard->versions = calloc(MODULES_MAX, sizeof *shard->versions);
    shard->metric_cells = pages_reserve(METRIC_CELLS_SIZE);
    shard->ctx.handler = shard->handlers = pages_reserve(HANDLERS_SIZE);
    if (shard->handlers)
        memcpy(shard->handlers, catalog->handlers,
               catalog->handler_count * sizeof *shard->handlers);
    return shard->metric_cells && shard->module_states && shard->versions && shard->handlers;
}

void actor_free_state(struct shard *shard, struct actor *actor) {
    if (actor->state)
        state_give(&shard->states, &shard->heap, actor->state, actor->type->state_size);
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras) return;
    free(extras->restart_state);
    struct late_parts *late = extras->late_parts;
    for (size_t i = 0; late && i < late->count; i++)
        state_give(&shard->states, &shard->heap, late->items[i].state, late->items[i].size);
    free(late);
}

void shard_free(struct shard *shard) {
    for (uint32_t index = 1; index < actor_table_end(&shard->actors); index++) {
        struct actor *slot = actor_at(shard, index);
        envelopes_free(shard, slot->mailbox);
        if (slot->extras) envelopes_free(shard, actor_extras(shard, slot)->parked);
        actor_free_state(shard, slot);
    }
    for (struct envelope *post; (post = queue_peek(&shard->posts)); queue_pop(&shard->posts))
        envelope_drop_body(&shard->heap, post);
    for (size_t i = 0; shard->module_states && i < MODULES_MAX; i++) free(shard->module_states[i]);
    free(shard->module_states);
    if (shard->handlers) munmap(shard->handlers, HANDLERS_SIZE);
    if (shard->metric_cells) munmap(shard->metric_cells, METRIC_CELLS_SIZE);
    core_rings_free(&shard->rings, &shard->heap);
    queue_free(&shard->posts);
    actor_table_free(&shard->actors);
    registry_free(&shard->extras);
    pool_free(&shard->envelopes);
    states_free(&shard->states);
    scratch_free(&shard->scratch);
    heap_free(&shard->heap);
}

void shard_log_list(struct shard *shard, tyd_log_level level, log_source source, const char *format,
                    va_list arguments) {
    if (!logger_write(&shard->shared->log, level, source, format, arguments))
        counter_add(&shard->metrics.log_lines_dropped, 1);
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
    list_init(&extras->deferred);
    list_init(&extras->watchers);
    list_init(&extras->subscriptions);
    actor->extras = index;
    return extras;
}
