/* What running game code can ask of its context. */
#include "scheduler/context.h"

#include <stdio.h>
#include <tickyard/cluster.h>

enum { REPORT_SIZE = 2048 };

tyd_time tyd_now(const tyd_ctx *ctx) {
    return shard_now(ctx->shard) + ctx->shard->shared->clock_offset;
}

uint32_t tyd_core_index(const tyd_ctx *ctx) {
    return ctx->shard->core;
}

uint32_t tyd_core_count(const tyd_ctx *ctx) {
    return ctx->shard->shared->core_count;
}

uint64_t tyd_random(tyd_ctx *ctx, uint64_t bound) {
    return bound ? random_below(&ctx->shard->random, bound) : random_next(&ctx->shard->random);
}

void tyd_log(tyd_ctx *ctx, tyd_log_level level, const char *format, ...) {
    struct shard *shard = ctx->shard;
    va_list arguments;
    va_start(arguments, format);
    if (UNLIKELY(shard->preparation.report) && level >= TYD_LOG_WARNING) {
        char text[REPORT_SIZE];
        vsnprintf(text, sizeof text, format, arguments);
        shard->preparation.report(shard->preparation.context, level, text);
    } else {
        log_source source = {(int)shard->core, ctx->handler->module->name, ctx->self};
        shard_log_list(shard, level, source, format, arguments);
    }
    va_end(arguments);
}

tyd_status tyd_report_reload(tyd_ctx *ctx, const char *what, const char *fault) {
    if (!what || !what[0]) return TYD_INVALID;
    reload_notes_add(
        &ctx->shard->shared->reloads,
        (reload_note){RELOAD_OF_DATA, what, fault ? RELOAD_FAILED : RELOAD_DONE, .fault = fault});
    return TYD_OK;
}

const tyd_msg *tyd_message(const tyd_ctx *ctx) {
    return ctx->msg;
}

tyd_actor tyd_self(const tyd_ctx *ctx) {
    return (tyd_actor){ctx->self};
}

tyd_actor tyd_find(const tyd_ctx *ctx, const char *name) {
    return names_find(&ctx->shard->shared->names, name);
}

uint32_t tyd_actor_core(tyd_actor actor) {
    return id_core(actor.bits);
}

uint32_t tyd_actor_node(tyd_actor actor) {
    return id_node(actor.bits);
}

uint32_t tyd_node_number(const tyd_ctx *ctx) {
    return ctx->shard->shared->node;
}

void *tyd_module_state(const tyd_ctx *ctx) {
    return ctx->shard->module_states[ctx->handler->module->index];
}

/* Whether the running code knows the layout of that part of an actor that is on another catalog. */
static bool knows_layout(const tyd_ctx *ctx, const struct actor_type *type, size_t index) {
    const struct catalog *own = context_catalog(ctx);
    const struct actor_type *known = type->index < own->type_count ? own->types[type->index] : NULL;
    return known && part_is_in_both(known, type, index) &&
           known->parts[index].def.state_version == type->parts[index].def.state_version;
}

void *tyd_state_of(const tyd_ctx *ctx, tyd_actor id) {
    struct shard *shard = ctx->shard;
    struct actor *actor = id.bits ? actor_find(shard, id.bits) : NULL;
    const struct actor_part *part =
        actor ? type_find_part(actor->type, ctx->handler->module) : NULL;
    if (!part) return NULL;
    size_t index = (size_t)(part - actor->type->parts);
    if (UNLIKELY(actor->type->catalog != context_catalog(ctx)) &&
        !knows_layout(ctx, actor->type, index)) {
        shard->wiring->migrate_early(shard, actor);
        if (!knows_layout(ctx, actor->type, index)) return NULL;
    }
    bool is_there = actor == ctx->actor || part_is_running(shard, actor, index);
    return is_there && actor->type->parts[index].def.state_size > 0
               ? part_state(shard, actor, index)
               : NULL;
}

void *tyd_extended_state(const tyd_ctx *ctx) {
    return ctx->actor && ctx->actor->type->def.state_size > 0 ? ctx->actor->state : NULL;
}

tyd_bytes tyd_start_argument(const tyd_ctx *ctx) {
    return ctx->start ? envelope_body(ctx->start) : TYD_NO_BODY;
}

static tyd_scope enter(tyd_ctx *ctx, const char *name, hook_kind hook) {
    struct shard *shard = ctx->shard;
    const struct module *module = catalog_find_module(shard->catalog, name);
    if (!module) return (tyd_scope){0};
    tyd_scope outer = {(uint64_t)(ctx->handler - shard->handlers)};
    const struct actor_part *part = ctx->actor ? type_find_part(ctx->actor->type, module) : NULL;
    ctx->handler = &shard->handlers[(part ? part->hooks : module->hooks) + hook];
    return outer;
}

tyd_scope tyd_module_enter(tyd_ctx *ctx, const char *name) {
    return enter(ctx, name, HOOK_GUEST);
}

tyd_scope tyd_module_enter_awaiting(tyd_ctx *ctx, const char *name) {
    return enter(ctx, name, ctx->fiber && ctx->handler->awaits ? HOOK_AWAITING_GUEST : HOOK_GUEST);
}

void tyd_module_leave(tyd_ctx *ctx, tyd_scope scope) {
    if (scope.bits == NO_HANDLER || scope.bits >= ctx->shard->catalog->handler_count) return;
    ctx->handler = &ctx->shard->handlers[scope.bits];
}

/* Older code may host a newer export, unless that would show it shared data of an older kind. */
const tyd_export *tyd_export_at(const tyd_ctx *ctx, size_t index) {
    static const tyd_export hidden = {"", {"", "", .value = ""}};
    const struct catalog *own = context_catalog(ctx), *latest = ctx->shard->catalog;
    if (LIKELY(index < own->export_count)) return &own->exports[index].shown;
    if (index >= latest->export_count) return NULL;
    return own->generation < latest->reshared_in ? &hidden : &latest->exports[index].shown;
}

const char *tyd_setting_text(const tyd_ctx *ctx, const char *name) {
    const struct setting *setting = build_find_setting(context_build(ctx), name);
    return setting ? setting->text : NULL;
}

int64_t tyd_setting_integer(const tyd_ctx *ctx, const char *name) {
    const struct setting *setting = build_find_setting(context_build(ctx), name);
    return setting ? setting->integer : 0;
}

tyd_status tyd_export_find(const tyd_ctx *ctx, const char *kind, const char *name, void *value,
                           size_t size) {
    if (!kind || !name || !value) return TYD_INVALID;
    const tyd_export_def *export = catalog_find_export(context_catalog(ctx), kind, name);
    if (!export) return TYD_NOT_FOUND;
    memcpy(memset(value, 0, size), export->value, MIN(size, export->size));
    return TYD_OK;
}

const struct work *context_find_work(tyd_ctx *ctx, const char *name) {
    const struct work *work = catalog_find_work(context_catalog(ctx), name);
    if (!work) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "no module exports the work \"%s\"; add a TYD_WORK", name ? name : "");
    }
    return work;
}

tyd_ctx *context_for_module(struct shard *shard, const struct module *module, hook_kind hook) {
    shard->ctx = (tyd_ctx){.shard = shard};
    context_enter(&shard->ctx, &shard->handlers[module->hooks + hook]);
    return &shard->ctx;
}
