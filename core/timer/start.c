/* Checks a timer's definition, and starts it. */
#include "timer/start.h"

#include <stdio.h>

#include "common/defs.h"
#include "scheduler/context.h"
#include "scheduler/output.h"
#include "timer/actor_timers.h"

enum { NO_STEP = -1, PREFETCH_MAX = 1024 };

static NOINLINE tyd_status refuse(tyd_ctx *ctx, tyd_status status, int step, const char *fault) {
    char place[sizeof ": step -2147483648"] = "";
    if (step != NO_STEP) snprintf(place, sizeof place, ": step %d", step);
    shard_warn(ctx->shard, ctx->handler->module, "can't start a timer%s: %s", place, fault);
    return status;
}

/* Finds the handler for a step, or says what is wrong with it. */
static ALWAYS_INLINE tyd_status check_step(tyd_ctx *ctx, const tyd_timer_step *step, int number,
                                           bool is_last, uint16_t *handler) {
    timer_step timing = {step->after, step->every, step->count, step->missed};
    const char *fault = timer_step_fault(&timing, is_last);
    if (!body_is_valid(step->body)) fault = "its body is not valid";
    if (fault) return refuse(ctx, TYD_INVALID, number, fault);
    if (step->body.size > TYD_TIMER_BODY_MAX)
        return refuse(ctx, TYD_BAD_SIZE, number, "its body is over 32 bytes");
    tyd_status status = catalog_match(ctx->shard->catalog, ctx->actor->type, step->opcode,
                                      step->body.size, handler);
    /* Work takes the body, and the handler gets the result. */
    if (status == TYD_OK || (status == TYD_BAD_SIZE && step->work)) return TYD_OK;
    if (!ctx->starts_alarm) return refuse(ctx, status, number, tyd_status_text(status));
    *handler = type_runtime_handler(ctx->actor->type, OPCODE_DURABLE_ALARM);
    return TYD_OK;
}

static tyd_timer_step only_step(const tyd_timer_def *def) {
    return (tyd_timer_step){def->after,  def->every, def->count, def->missed,
                            def->opcode, def->body,  def->work};
}

static tyd_status fill_step(tyd_ctx *ctx, timer_plan *plan, size_t index,
                            const tyd_timer_def *def) {
    tyd_timer_step step = def->steps.count > 0 ? def->steps.items[index] : only_step(def);
    if (!step.opcode) step.opcode = def->opcode;
    if (!step.body.size) step.body = def->body;

    struct timer_action *action = timer_plan_action(plan, index);
    TYD_TRY(check_step(ctx, &step, def->steps.count > 0 ? (int)index : NO_STEP,
                       index + 1 == plan->step_count, &action->handler));
    const struct work *work = step.work ? context_find_work(ctx, step.work) : NULL;
    if (step.work && !work) return TYD_NOT_FOUND;
    action->work = work ? (uint32_t)(work - work->catalog->works) + 1 : 0;

    plan->steps[index] = (timer_step){step.after, step.every, step.count, step.missed};
    action->size = (uint8_t)step.body.size;
    if (step.body.size > 0) memcpy(action->body, step.body.data, step.body.size);
    return TYD_OK;
}

static const char *chain_fault(const tyd_timer_def *def) {
    if (!LIST_IS_SOUND(def->steps)) return "write its steps with TYD_STEPS";
    if (def->steps.count > TYD_STEPS_MAX) return "it has over 256 steps";
    bool has_own = def->after || def->every || def->count || def->missed || def->work;
    return def->steps.count > 0 && has_own ? "a chain's timing and work belong in its steps" : NULL;
}

static NOINLINE tyd_status start_planned(tyd_ctx *ctx, const tyd_timer_def *def,
                                         struct actor_timer **own, uint32_t *index) {
    const char *fault = chain_fault(def);
    if (fault) return refuse(ctx, TYD_INVALID, NO_STEP, fault);
    timers *all = &ctx->shard->timers->all;
    timer_plan *plan = timers_plan(all, MAX(def->steps.count, 1), sizeof(struct timer_action));
    if (!plan) return TYD_NO_MEMORY;
    plan->group = def->group;
    plan->scope = context_scope(ctx);

    for (size_t i = 0; i < plan->step_count; i++) {
        tyd_status status = fill_step(ctx, plan, i, def);
        if (status == TYD_OK) continue;
        timers_discard_plan(all, plan);
        return status;
    }
    *own = (struct actor_timer *)timers_start_plan(all, plan, index);
    if (!*own) return TYD_NO_MEMORY;
    (*own)->base.role = ROLE_PLANNED;
    (*own)->planned.job = NULL;
    (*own)->planned.calendar_timer = NULL;
    return TYD_OK;
}

static tyd_status start_plain(tyd_ctx *ctx, const tyd_timer_def *def, struct actor_timer **own,
                              uint32_t *index) {
    uint16_t handler = NO_HANDLER;
    tyd_timer_step step = only_step(def);
    TYD_TRY(check_step(ctx, &step, NO_STEP, true, &handler));

    timer_step timing = {def->after, def->every, def->count, def->missed};
    *own = (struct actor_timer *)timers_start(&ctx->shard->timers->all, &timing, false, index);
    if (!*own) return TYD_NO_MEMORY;
    (*own)->base.role = (uint8_t)def->body.size;
    (*own)->handler = handler;
    if (def->body.size > 0) memcpy((*own)->body, def->body.data, def->body.size);
    if (def->prefetch > 0 && def->body.size == sizeof(void *)) {
        (*own)->base.role = ROLE_PREFETCHING;
        (*own)->prefetch.size = MIN(def->prefetch, PREFETCH_MAX);
    }
    return TYD_OK;
}

static void count_started(tyd_ctx *ctx, struct actor_timer *own, const char *label) {
    struct shard *shard = ctx->shard;
    own->label = shard->timers->labels.of_module[ctx->handler->module->index];
    if (label && label[0] &&
        !labels_find(&shard->timers->labels, ctx->handler->module, label, &own->label))
        counter_add(&shard->metrics.limit_labels, 1);
    counter_add(&shard->timers->labels.items[own->label].live, 1);
    counter_add(&shard->timers->labels.items[own->label].started, 1);
    counter_add(&shard->metrics.timers, 1);
    counter_add(&shard->metrics.timers_started, 1);
}

tyd_status actor_timer_start(tyd_ctx *ctx, const tyd_timer_def *def, bool needs_plan,
                             tyd_timer *id) {
    struct shard *shard = ctx->shard;
    if (!ctx->actor) return refuse(ctx, TYD_INVALID, NO_STEP, "only an actor can have one");
    if (def->label && strnlen(def->label, TYD_NAME_MAX + 1) > TYD_NAME_MAX)
        return refuse(ctx, TYD_INVALID, NO_STEP, "its label is over 55 bytes");
    metrics *counts = &shard->metrics;
    if (limit_is_hit(&counts->timers, shard_limits(shard)->timers, &counts->limit_timers))
        return TYD_LIMIT;

    struct actor_timer *own;
    uint32_t index;
    needs_plan |=
        def->steps.count || def->group || def->work || def->body.size > INLINE_TIMER_BODY_MAX;
    TYD_TRY((needs_plan ? start_planned : start_plain)(ctx, def, &own, &index));
    actor_timer_adopt(shard, ctx->actor, &own->base, index);
    count_started(ctx, own, def->label);
    if (id) *id = timers_id(&shard->timers->all, &own->base, index);
    if (UNLIKELY(ctx->output))
        output_note(ctx, (struct envelope){
                             .kind = KIND_STARTED,
                             .token = timers_id(&shard->timers->all, &own->base, index).bits});
    return TYD_OK;
}

tyd_status tyd_timer_start(tyd_ctx *ctx, const tyd_timer_def *def, tyd_timer *id) {
    if (id) id->bits = 0;
    return def ? actor_timer_start(ctx, def, false, id) : TYD_INVALID;
}
