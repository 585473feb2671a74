/* Starts, fires and ends actors' timers. */
#include "actor/timers.h"

#include "actor/mailbox.h"
#include "actor/requests.h"
#include "base/sized.h"

/* A step's firings. While actors are behind, they follow how many were handled in the last step, so
 * that I/O is not left to queue behind a burst of them. */
enum { FIRINGS_MIN = 64, FIRINGS_MAX = 1024, VISITS_PER_STEP = 4096 };

struct planned_action {
    alignas(8) struct timer_action action;
    char body[TYD_TIMER_BODY_MAX];
};

static struct actor_timer *timer_at(const struct shard *shard, uint32_t index) {
    return (struct actor_timer *)wheel_timer(&shard->timers.wheel, index);
}

struct actor_timer *actor_timer_adopt(struct shard *shard, struct actor *actor, struct timer *item,
                                      uint32_t index) {
    struct actor_timer *own = (struct actor_timer *)item;
    own->owner = address_index(actor->id);
    own->previous = 0;
    own->next = actor->first_timer;
    if (own->next) timer_at(shard, own->next)->previous = index;
    actor->first_timer = index;
    return own;
}

void actor_timer_end(struct shard *shard, struct actor_timer *own, uint32_t index) {
    if (own->next) timer_at(shard, own->next)->previous = own->previous;
    if (own->previous) {
        timer_at(shard, own->previous)->next = own->next;
    } else {
        roster_at(&shard->roster, own->owner)->first_timer = own->next;
    }
    counter_subtract(own->action.is_deadline ? &shard->metrics.requests : &shard->metrics.timers,
                     1);
    timers_end(&shard->timers, &own->base, index);
}

static void cancel(struct shard *shard, struct actor_timer *own, uint32_t index) {
    counter_add(&shard->metrics.timers_cancelled, !own->action.is_deadline);
    actor_timer_end(shard, own, index);
}

void actor_timers_end_all(struct shard *shard, struct actor *actor) {
    while (actor->first_timer)
        cancel(shard, timer_at(shard, actor->first_timer), actor->first_timer);
}

void actor_timers_fire(struct shard *shard) {
    size_t visits = VISITS_PER_STEP;
    uint32_t budget = shard->is_behind ? 2 * shard->timers_taken : FIRINGS_MAX;
    budget = MIN(MAX(budget, FIRINGS_MIN), FIRINGS_MAX);
    shard->timers_taken = 0;
    /* The envelope comes first: without one, the timer must stay in the wheel. */
    for (struct envelope *envelope; budget-- > 0 && (envelope = pool_take(&shard->envelopes));) {
        uint32_t index;
        struct timer *item = timers_pop(&shard->timers, &index, &visits);
        if (!item) {
            pool_give(&shard->envelopes, envelope);
            return;
        }
        envelope->kind = KIND_TIMER;
        envelope->size = 0;
        envelope->token = timers_id(&shard->timers, item, index).bits;
        mailbox_put(shard, roster_at(&shard->roster, ((struct actor_timer *)item)->owner),
                    envelope);
    }
}

uint16_t actor_timer_take(struct shard *shard, const struct envelope *envelope, tyd_msg *msg,
                          char body[TYD_TIMER_BODY_MAX]) {
    shard->timers_taken++;
    tyd_timer id = {envelope->token};
    uint32_t index = handle_index(id.bits);
    struct actor_timer *own = (struct actor_timer *)timers_find(&shard->timers, id);
    if (!own || own->base.state != TIMER_DUE) return NO_HANDLER;
    if (own->action.is_deadline) {
        counter_add(&shard->metrics.request_timeouts, 1);
        msg->status = TYD_TIMEOUT;
        return request_conclude(shard, id, msg);
    }

    struct timer_action action = own->action;
    if (own->base.has_plan) {
        const struct planned_action *planned =
            timer_plan_action(own->base.plan, own->base.plan->step);
        action = planned->action;
        memcpy(body, planned->body, sizeof planned->body);
    } else {
        memcpy(body, own->body, sizeof own->body);
    }
    timer_firing firing = timers_settle(&shard->timers, &own->base, index);
    if (firing.is_last) actor_timer_end(shard, own, index);

    counter_add(&shard->metrics.timers_fired, 1);
    counter_add(&shard->metrics.timers_missed, firing.missed);
    msg->body = (tyd_bytes){body, action.size};
    msg->timer = id;
    msg->missed = firing.missed;
    return action.handler;
}

static struct timer *start_planned(struct shard *shard, const timer_step *step,
                                   struct timer_action action, tyd_bytes body, uint32_t *index) {
    timer_plan *plan = timers_plan(&shard->timers, 1, sizeof(struct planned_action));
    if (!plan) return NULL;
    plan->steps[0] = *step;
    struct planned_action *planned = timer_plan_action(plan, 0);
    planned->action = action;
    memcpy(planned->body, body.data, body.size);
    return timers_start_plan(&shard->timers, plan, index);
}

tyd_status tyd_timer_start_sized(tyd_ctx *ctx, const tyd_timer_def *given, size_t def_size,
                                 tyd_timer *id) {
    if (id) id->bits = 0;
    tyd_timer_def spare;
    const tyd_timer_def *def = sized_view(&spare, sizeof spare, given, def_size);
    if (!def) return sized_failure(given);

    struct shard *shard = ctx->shard;
    metrics *figures = &shard->metrics;
    timer_step step = {def->after, def->every, def->count, def->missed};
    if (!ctx->actor || !timer_step_is_valid(&step, true) || !body_is_valid(def->body)) {
        return TYD_INVALID;
    }
    if (def->body.size > TYD_TIMER_BODY_MAX) return TYD_BAD_SIZE;
    struct timer_action action = {.size = (uint8_t)def->body.size};
    tyd_status status = catalog_match(&shard->commons->catalog, ctx->actor->type, def->opcode,
                                      def->body.size, &action.handler);
    if (status != TYD_OK) return status;
    if (limit_is_hit(&figures->timers, shard_limits(shard)->timers, &figures->limit_timers)) {
        return TYD_LIMIT;
    }

    uint32_t index;
    bool fits = def->body.size <= INLINE_ACTION_BODY_MAX;
    struct timer *item = fits ? timers_start(&shard->timers, &step, false, &index)
                              : start_planned(shard, &step, action, def->body, &index);
    if (!item) return TYD_NO_MEMORY;
    struct actor_timer *own = actor_timer_adopt(shard, ctx->actor, item, index);
    own->action = action;
    if (fits && def->body.size > 0) memcpy(own->body, def->body.data, def->body.size);

    counter_add(&figures->timers, 1);
    counter_add(&figures->timers_started, 1);
    if (id) *id = timers_id(&shard->timers, item, index);
    return TYD_OK;
}

/* The running actor's timer with this id, or NULL. */
static struct actor_timer *find_own(const tyd_ctx *ctx, tyd_timer id) {
    struct actor_timer *own = (struct actor_timer *)timers_find(&ctx->shard->timers, id);
    return own && own->owner == address_index(ctx->self) && !own->action.is_deadline ? own : NULL;
}

tyd_status tyd_timer_cancel(tyd_ctx *ctx, tyd_timer id) {
    struct actor_timer *own = find_own(ctx, id);
    if (!own) return TYD_NOT_FOUND;
    cancel(ctx->shard, own, handle_index(id.bits));
    return TYD_OK;
}

tyd_status tyd_timer_rearm(tyd_ctx *ctx, tyd_timer id, tyd_duration after) {
    struct actor_timer *own = find_own(ctx, id);
    if (!own) return TYD_NOT_FOUND;
    timers_rearm(&ctx->shard->timers, &own->base, handle_index(id.bits), after);
    return TYD_OK;
}
