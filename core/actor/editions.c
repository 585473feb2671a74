/* Shares and follows editions. */
#include "actor/shard.h"

enum { EDITIONS_BEHIND_MAX = 64 };

void edition_release(struct shard *shard, struct edition *edition) {
    if (!edition || !edition->module || atomic_fetch_sub(&edition->holds, 1) > 1) return;
    if (edition->build->def.free_shared) edition->build->def.free_shared(edition->data);
    succession_release(&shard->commons->succession, &edition->build->holds);
    free(edition);
}

void editions_follow(struct shard *shard) {
    uint64_t at_first = counter_get(&shard->editions_followed);
    for (struct edition *next; (next = atomic_load(&shard->last_edition->next));) {
        struct edition_view *view = &shard->editions[next->module->index];
        holdings_keep_edition(shard, view);
        edition_release(shard, view->held);
        /* The step that shares an edition reads it before it is followed. */
        uint64_t since =
            next->core == shard->core ? at_first : counter_get(&shard->editions_followed) + 1;
        *view = (struct edition_view){next, next->data, since};
        edition_release(shard, shard->last_edition);
        shard->last_edition = next;
        counter_add(&shard->editions_followed, 1);
    }
}

void editions_free(struct shard *shard) {
    if (!shard->editions) return;
    editions_follow(shard);
    edition_release(shard, shard->last_edition);
    for (size_t i = 0; i < shard->catalog->module_count; i++) {
        edition_release(shard, shard->editions[i].held);
    }
    free(shard->editions);
}

static bool is_too_far_ahead(const struct commons *commons, uint64_t number) {
    for (uint32_t core = 0; core < commons->core_count; core++) {
        const struct shard *shard = commons->shards[core];
        if (number > counter_get(&shard->editions_followed) + EDITIONS_BEHIND_MAX) return true;
    }
    return false;
}

static tyd_status append(struct shard *shard, struct edition *added) {
    const struct edition_view *view = &shard->editions[added->module->index];
    const void *latest = view->held ? view->held->data : NULL;
    uint64_t number = counter_get(&shard->editions_followed) + 1;
    for (struct edition *last = shard->last_edition;; number++) {
        struct edition *next = atomic_load(&last->next);
        if (!next && latest != view->data) return TYD_REFUSED;
        if (!next && is_too_far_ahead(shard->commons, number)) return TYD_FULL;
        if (!next && atomic_compare_exchange_strong(&last->next, &next, added)) return TYD_OK;
        if (next->module == added->module) latest = next->data;
        last = next;
    }
}

tyd_status tyd_module_share(tyd_ctx *ctx, void *data) {
    struct shard *shard = ctx->shard;
    struct commons *commons = shard->commons;
    struct edition *added = malloc(sizeof *added);
    if (!added) return TYD_NO_MEMORY;
    const struct module *module = ctx->handler->module;
    *added = (struct edition){.holds = 2 * commons->core_count,
                              .core = shard->core,
                              .module = module,
                              .build = context_catalog(ctx)->builds[module->index],
                              .data = data};
    tyd_status status = append(shard, added);
    if (status != TYD_OK) {
        free(added);
        return status;
    }
    atomic_store(&shard->catalog->modules[module->index]->has_shared, true);
    succession_hold(&added->build->holds);
    shard->editions[module->index].data = data;
    for (uint32_t core = 0; core < commons->core_count; core++) shard_wake(commons->shards[core]);
    return TYD_OK;
}

const void *tyd_module_shared(const tyd_ctx *ctx) {
    if (ctx->fiber) {
        struct holdings *holdings = &ctx->fiber->holdings;
        holdings->read_with = counter_get(&ctx->shard->editions_followed);
        if (list_is_empty(&holdings->in_readers))
            list_append(&ctx->shard->fibers.readers, &holdings->in_readers);
    }
    return ctx->shard->editions[ctx->handler->module->index].data;
}
