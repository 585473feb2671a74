/* What running game code can ask of its context. */
#include "actor/shard.h"
#include "base/sized.h"

tyd_time tyd_now(const tyd_ctx *ctx) {
    return shard_now(ctx->shard);
}

uint32_t tyd_core_index(const tyd_ctx *ctx) {
    return ctx->shard->core;
}

uint32_t tyd_core_count(const tyd_ctx *ctx) {
    return ctx->shard->commons->core_count;
}

uint64_t tyd_random(tyd_ctx *ctx, uint64_t bound) {
    return bound ? random_below(&ctx->shard->random, bound) : random_next(&ctx->shard->random);
}

void tyd_log(tyd_ctx *ctx, tyd_log_level level, const char *format, ...) {
    struct shard *shard = ctx->shard;
    va_list arguments;
    va_start(arguments, format);
    log_source source = {(int)shard->core, ctx->handler->module->def.name, ctx->self};
    shard_log_list(shard, level, source, format, arguments);
    va_end(arguments);
}

tyd_actor tyd_self(const tyd_ctx *ctx) {
    return (tyd_actor){ctx->self};
}

tyd_actor tyd_find(const tyd_ctx *ctx, const char *name) {
    return names_find(&ctx->shard->commons->names, name);
}

uint32_t tyd_actor_core(tyd_actor actor) {
    return address_core(actor.bits) % TYD_CORES_MAX;
}

void *tyd_module_state(const tyd_ctx *ctx) {
    return ctx->shard->module_states[ctx->handler->module->index];
}

const char *tyd_setting_text(const tyd_ctx *ctx, const char *name) {
    const struct setting *setting = module_find_setting(ctx->handler->module, name);
    return setting ? setting->text : NULL;
}

int64_t tyd_setting_integer(const tyd_ctx *ctx, const char *name) {
    const struct setting *setting = module_find_setting(ctx->handler->module, name);
    return setting ? setting->integer : 0;
}

tyd_status tyd_export_find(const tyd_ctx *ctx, const char *kind, const char *name, void *value,
                           size_t size) {
    if (!kind || !name || !value) return TYD_INVALID;
    const tyd_export_def *export = catalog_find_export(&ctx->shard->commons->catalog, kind, name);
    if (!export) return TYD_NOT_FOUND;
    sized_fill(value, size, export->value, export->size);
    return TYD_OK;
}

const struct work *context_find_work(tyd_ctx *ctx, const char *name) {
    const struct work *work = catalog_find_work(&ctx->shard->commons->catalog, name);
    if (!work) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "no module exports the work \"%s\"; add a TYD_WORK", name ? name : "");
    }
    return work;
}
