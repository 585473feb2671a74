/* Shares and follows versions. */
#include "scheduler/shared_data.h"

#include "scheduler/context.h"
#include "scheduler/holdings.h"

enum { VERSIONS_BEHIND_MAX = 64 };

void shared_data_follow(struct shard *shard) {
    uint64_t at_first = counter_get(&shard->versions_followed);
    for (struct shared_version *next; (next = atomic_load(&shard->last_version->next));) {
        struct shared_view *view = &shard->versions[next->module->index];
        holdings_keep_version(shard, view);
        version_release(view->held);
        /* The step that shares a version reads it before it is followed. */
        uint64_t since =
            next->core == shard->core ? at_first : counter_get(&shard->versions_followed) + 1;
        *view = (struct shared_view){next, next->data, since};
        version_pass(shard->last_version);
        shard->last_version = next;
        counter_add(&shard->versions_followed, 1);
    }
}

void shared_data_forget(struct shard *shard, const struct module *module) {
    struct shared_view *view = &shard->versions[module->index];
    holdings_keep_version(shard, view);
    version_release(view->held);
    *view = (struct shared_view){0};
}

bool shared_data_append(struct shard *shard, struct shared_version *first) {
    struct shared_version *none = NULL;
    if (!atomic_compare_exchange_strong(&shard->last_version->next, &none, first)) return false;
    shards_wake(shard->shared);
    return true;
}

void shared_data_free(struct shard *shard) {
    if (!shard->versions) return;
    shared_data_follow(shard);
    version_pass(shard->last_version);
    for (size_t i = 0; i < MODULES_MAX; i++) version_release(shard->versions[i].held);
    free(shard->versions);
}

static bool is_too_far_ahead(const struct runtime_shared *shared, uint64_t number) {
    for (uint32_t core = 0; core < shared->core_count; core++) {
        const struct shard *shard = shared->shards[core];
        if (number > counter_get(&shard->versions_followed) + VERSIONS_BEHIND_MAX) return true;
    }
    return false;
}

static tyd_status append(struct shard *shard, struct shared_version *added) {
    const struct shared_view *view = &shard->versions[added->module->index];
    const void *latest = view->held ? view->held->data : NULL;
    uint64_t number = counter_get(&shard->versions_followed) + 1;
    for (struct shared_version *last = shard->last_version;; number++) {
        struct shared_version *next = atomic_load(&last->next);
        if (!next && latest != view->data) return TYD_REFUSED;
        if (!next && is_too_far_ahead(shard->shared, number)) return TYD_FULL;
        if (!next && atomic_compare_exchange_strong(&last->next, &next, added)) return TYD_OK;
        if (next->module == added->module) latest = next->data;
        last = next;
    }
}

/* What the running code sees instead, if the core's version is for newer code. A module that it
 * does not know runs as the core has it. */
static struct shared_version *const *find_kept(const tyd_ctx *ctx) {
    uint32_t index = ctx->handler->module->index;
    const struct shared_version *held = ctx->shard->versions[index].held;
    if (LIKELY(!held || held->generation == 0)) return NULL;
    const struct catalog *catalog = context_catalog(ctx);
    if (index >= catalog->module_count) catalog = ctx->shard->catalog;
    return catalog->generation < held->generation ? &catalog->kept[index] : NULL;
}

tyd_status tyd_module_share(tyd_ctx *ctx, void *data) {
    struct shard *shard = ctx->shard;
    struct runtime_shared *shared = shard->shared;
    if (find_kept(ctx)) return TYD_REFUSED;
    struct shared_version *added = malloc(sizeof *added);
    if (!added) return TYD_NO_MEMORY;
    const struct module *module = ctx->handler->module;
    const struct shared_version *held = shard->versions[module->index].held;
    *added = (struct shared_version){.holds = shared->core_count,
                                     .passes = shared->core_count + 1,
                                     .core = shard->core,
                                     .generation = held ? held->generation : 0,
                                     .module = module,
                                     .build = context_build(ctx),
                                     .data = data};
    tyd_status status = append(shard, added);
    if (status != TYD_OK) {
        free(added);
        return status;
    }
    atomic_store(&added->build->module->has_shared, true);
    hold_take(&added->build->holds);
    shard->versions[module->index].data = data;
    shards_wake(shared);
    return TYD_OK;
}

const void *tyd_module_shared(const tyd_ctx *ctx) {
    struct shared_version *const *kept = find_kept(ctx);
    if (UNLIKELY(kept)) return *kept ? (*kept)->data : NULL;
    if (ctx->fiber) {
        struct holdings *holdings = &ctx->fiber->holdings;
        holdings->read_with = counter_get(&ctx->shard->versions_followed);
        if (list_is_empty(&holdings->in_readers))
            list_append(&ctx->shard->fibers.readers, &holdings->in_readers);
    }
    return ctx->shard->versions[ctx->handler->module->index].data;
}
