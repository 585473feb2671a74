/* Hands over, and forwards. A line of heirs grows with each handover, so a forwarding that is in
 * use traces it to its end now and then. It holds the mail meanwhile, which would otherwise
 * overtake what is still on the long way. */
#include "lifecycle/heirs.h"

#include "lifecycle/stop.h"
#include "request/deferred_replies.h"
#include "request/waits.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"
#include "scheduler/notices.h"

#define TRACE_PERIOD TYD_SEC(1)

/* In an envelope's `handler`, which delivery has yet to fill in. */
enum { WAS_FORWARDED = UINT16_MAX };

/* A registry's item. */
struct forwarding {
    alignas(16) uint32_t generation;
    uint32_t held_count;
    uint64_t heir;
    uint64_t forebear; /* or 0 */
    tyd_time trace_at; /* TYD_FOREVER while one is under way */
    struct envelope_list held;
};

void heirs_init(struct heirs *self, struct shard *shard) {
    registry_init(&self->forwardings, sizeof(struct forwarding), 0);
    shard->heirs = self;
}

void heirs_free(struct shard *shard) {
    REGISTRY_FOR_EACH (each, &shard->heirs->forwardings, struct forwarding)
        envelopes_free(shard, each->held);
    registry_free(&shard->heirs->forwardings);
    map_free(&shard->heirs->by_id);
}

void heirs_validate(const struct shard *shard) {
    CHECK(registry_count(&shard->heirs->forwardings) == shard->heirs->by_id.count);
}

static struct forwarding *forwarding_of(const struct shard *shard, uint64_t id) {
    return registry_get(&shard->heirs->forwardings, &shard->heirs->by_id, 0, id);
}

uint64_t heirs_next(const struct shard *shard, uint64_t id) {
    const struct forwarding *way = forwarding_of(shard, id);
    return !way ? 0 : way->held.first ? id : way->heir;
}

/* The rest belong to the actor's own run: its timers, replies, notices and subscriptions. */
static bool is_inherited(const struct envelope *envelope) {
    if (kind_is_counted(envelope->kind)) return envelope->kind != KIND_EVENT;
    return envelope->kind >= KIND_RETIRE && envelope->kind != KIND_RETURN;
}

static void pass_on(struct shard *shard, struct forwarding *way, struct envelope *envelope) {
    envelope->handler = WAS_FORWARDED;
    if (way->trace_at == TYD_FOREVER) {
        way->held_count++;
        envelopes_append(&way->held, envelope);
        return;
    }
    envelope->to = way->heir;
    /* A long line on this core would otherwise be as deep a recursion. */
    while (id_is_here(shard, envelope->to) && !actor_find(shard, envelope->to) &&
           (way = forwarding_of(shard, envelope->to)) && way->trace_at != TYD_FOREVER &&
           envelope->kind != KIND_LEGACY && !(is_posted(envelope) && !id_is_here(shard, way->heir)))
        envelope->to = way->heir;
    dispatch(shard, envelope);
}

static void begin_trace(struct shard *shard, struct forwarding *way, uint64_t id) {
    struct envelope *trace = envelope_new(shard, KIND_TRACE, way->heir);
    if (!trace) return;
    trace->from = id;
    trace->handler = WAS_FORWARDED;
    way->trace_at = TYD_FOREVER;
    dispatch(shard, trace);
}

static bool is_crowded(struct shard *shard, const struct forwarding *way) {
    return way->held_count >= shard_limits(shard)->crossing ||
           delivery_check_way(shard, way->heir, false) == TYD_FULL;
}

tyd_status heirs_forward(struct shard *shard, struct envelope *envelope) {
    uint64_t id = envelope->to;
    struct forwarding *way = forwarding_of(shard, id);
    if (!way || !is_inherited(envelope)) return TYD_NOT_FOUND;
    bool may_be_refused =
        is_posted(envelope) || (envelope->kind <= KIND_ASK && !envelope->is_patient);
    if (may_be_refused && is_crowded(shard, way)) return TYD_FULL;
    /* Posts that wait on another core would not hold back those who post to this one. */
    if (is_posted(envelope) && !id_is_here(shard, way->heir)) {
        envelope->is_patient = false;
        if (envelope->kind == KIND_POST) envelope->kind = KIND_SEND;
    }
    if (envelope->kind == KIND_LEGACY && envelope->from) {
        way->forebear = envelope->from;
        envelope->from = 0;
    }
    bool is_due = envelope->handler != WAS_FORWARDED && way->trace_at <= shard_now(shard);
    pass_on(shard, way, envelope);
    if (is_due && (way = forwarding_of(shard, id))) begin_trace(shard, way, id);
    return TYD_OK;
}

/* Turns an envelope into news for a forwarding: the id that it should lead to, or 0 for none. */
static void send_news(struct shard *shard, struct envelope *news, uint64_t id, uint64_t heir) {
    if (!id) {
        envelope_free(shard, news);
        return;
    }
    envelope_drop_body(&shard->heap, news);
    *news = (struct envelope){.kind = KIND_HEIR_NEWS, .to = id, .from = heir};
    dispatch(shard, news);
}

tyd_status heirs_receive_trace(struct shard *shard, struct actor *actor, struct envelope *trace) {
    send_news(shard, trace, trace->from, actor->id);
    return TYD_OK;
}

tyd_status heirs_receive_news(struct shard *shard, struct envelope *news) {
    uint64_t heir = news->from;
    for (struct forwarding *way; (way = forwarding_of(shard, news->to));) {
        struct envelope_list held = way->held;
        uint64_t id = news->to;
        if (heir) {
            *way = (struct forwarding){way->generation, 0, heir, way->forebear,
                                       .trace_at = shard_now(shard) + TRACE_PERIOD};
        } else {
            news->to = way->forebear;
            registry_erase(&shard->heirs->forwardings, &shard->heirs->by_id, 0, id);
        }
        for (struct envelope *each; (each = envelopes_take(&held));) deliver_or_return(shard, each);
        if (heir) break;
    }
    send_news(shard, news, heir || id_is_here(shard, news->to) ? 0 : news->to, 0);
    return TYD_OK;
}

tyd_status heirs_receive_legacy(struct shard *shard, struct actor *actor, struct envelope *legacy) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (!extras) return TYD_NO_MEMORY;
    if (legacy->size > 0) {
        extras->name = *(const actor_name *)envelope_body(legacy).data;
        names_seize(&shard->shared->names, &extras->name, actor->id, &(uint64_t){0});
    }
    if (legacy->from) extras->forebear = legacy->from;
    envelope_free(shard, legacy);
    return TYD_OK;
}

void heirs_bounce(struct shard *shard, struct envelope *envelope, tyd_status reason) {
    if (envelope->size > 0) names_remove(&shard->shared->names, envelope_body(envelope).data);
    send_news(shard, envelope, envelope->from, 0);
}

tyd_status heirs_receive_notice(struct shard *shard, struct actor *actor, struct envelope *notice) {
    if (actor->flags & ACTOR_STOPPING) return TYD_NOT_FOUND;
    struct fiber *fiber = waiting_fiber(shard, actor);
    if (!fiber || !fiber->unborn_heir || fiber->unborn_heir != notice->from)
        return notice_receive(shard, actor, notice);
    wait_end(shard, fiber, notice->status);
    envelope_free(shard, notice);
    return TYD_OK;
}

static void pass_on_watches(struct shard *shard, struct actor *actor) {
    list *watchers = &actor_extras(shard, actor)->watchers;
    for (struct deferred_reply *kept; (kept = LIST_FIRST(watchers, struct deferred_reply, link));) {
        struct envelope *watch = deferred_reply_remove(shard, kept);
        map_remove(&shard->requests->watches, id_node(watch->to), watch->token);
        *watch = (struct envelope){
            .kind = KIND_WATCH, .to = actor->id, .from = watch->to, .token = watch->token};
        pass_on(shard, forwarding_of(shard, actor->id), watch);
    }
}

static void pass_on_stop(struct shard *shard, const struct actor *actor) {
    struct forwarding *way = forwarding_of(shard, actor->id);
    struct envelope *order = way ? envelope_new(shard, KIND_STOP, actor->id) : NULL;
    if (order) pass_on(shard, way, order);
}

void heirs_bequeath(struct shard *shard, struct actor *actor) {
    struct actor_extras *extras = actor_extras(shard, actor);
    struct forwarding *way = extras->has_heir ? forwarding_of(shard, actor->id) : NULL;
    if (!way) {
        struct envelope *news = extras->forebear ? envelope_new(shard, KIND_HEIR_NEWS, 0) : NULL;
        if (news) send_news(shard, news, extras->forebear, 0);
        return;
    }
    if (extras->forebear) way->forebear = extras->forebear;
    pass_on_watches(shard, actor);
    struct envelope_list mail = mailbox_take_all(shard, actor);
    for (struct envelope *each; (each = envelopes_take(&mail));) {
        if (each->kind == KIND_SEND) {
            each->is_patient = shard_is_stopping(shard);
            each->has_room = false;
        }
        if (!is_inherited(each)) {
            envelope_free(shard, each);
        } else if ((way = forwarding_of(shard, actor->id))) {
            pass_on(shard, way, each);
        } else {
            return_to_sender(shard, each, TYD_STOPPED);
        }
    }
    if (actor->flags & ACTOR_STOPPING) pass_on_stop(shard, actor);
}

/* The heir is stopped unless it starts and is seen to. */
static tyd_status raise_heir(tyd_ctx *ctx, const tyd_spawn_def *def, tyd_actor *heir) {
    TYD_TRY(wait_begin(ctx, WAIT_FOR_TIME, TYD_NEXT_TICK)); /* only to learn that it may wait */
    wait_end(ctx->shard, ctx->fiber, TYD_OK);
    TYD_TRY(tyd_spawn(ctx, def, heir));
    ctx->fiber->unborn_heir = heir->bits;
    tyd_status status = tyd_drain(ctx, *heir, TYD_FOREVER);
    ctx->fiber->unborn_heir = 0;
    if (status == TYD_OK && ctx->actor->flags & ACTOR_ENDING) status = TYD_CANCELLED;
    if (status == TYD_OK) return TYD_OK;
    ctx->fiber->was_cancelled |= status == TYD_CANCELLED;
    tyd_stop(ctx, *heir);
    heir->bits = 0;
    return status;
}

static bool may_hand_over(const tyd_ctx *ctx, const tyd_spawn_def *def) {
    const struct actor *actor = ctx->actor;
    return actor && !def->name && !ctx->start && !ctx->starts_part && !ctx->output &&
           !(actor->flags & ACTOR_ENDING) && actor->type->def.route != TYD_PER_CLIENT &&
           !actor->type->def.is_persistent && actor->type->def.route != TYD_SERVICE &&
           catalog_find_type(context_catalog(ctx), def->type) == actor->type;
}

tyd_status tyd_hand_over(tyd_ctx *ctx, const tyd_spawn_def *def, tyd_actor *heir) {
    if (!def || !heir || !may_hand_over(ctx, def)) return TYD_INVALID;
    struct shard *shard = ctx->shard;
    if (shard->heirs->by_id.count >= (size_t)shard_limits(shard)->actors) return TYD_LIMIT;
    struct actor_extras *extras = actor_need_extras(shard, ctx->actor);
    TYD_TRY(raise_heir(ctx, def, heir));

    tyd_bytes name = tyd_bytes_of(&extras->name, extras->name.text[0] ? sizeof extras->name : 0);
    struct envelope *legacy = envelope_with(shard, KIND_LEGACY, heir->bits, 0, name);
    struct forwarding *way =
        legacy ? registry_put(&shard->heirs->forwardings, &shard->heirs->by_id, 0, ctx->self)
               : NULL;
    if (!way) {
        if (legacy) envelope_free(shard, legacy);
        tyd_stop(ctx, *heir);
        return TYD_NO_MEMORY;
    }
    *way = (struct forwarding){way->generation, 0, heir->bits, extras->forebear,
                               .trace_at = shard_now(shard) + TRACE_PERIOD};
    /* An heir on another node claims the name there, and until then it leads here. */
    if (name.size > 0 && !id_is_far(shard->shared, heir->bits))
        names_seize(&shard->shared->names, &extras->name, heir->bits, &(uint64_t){0});
    extras->name.text[0] = '\0';
    extras->has_heir = true;
    legacy->from = ctx->self;
    legacy->handler = WAS_FORWARDED;
    actor_rest(shard, ctx->actor);
    dispatch(shard, legacy);
    return TYD_OK;
}
