/* Decides whether and when a failed actor starts again. */
#include "lifecycle/restart.h"

#include <inttypes.h>

#include "scheduler/mailbox.h"
#include "timer/actor_timers.h"

bool restart_prepare(struct shard *shard, struct actor *slot, tyd_bytes state, state_layout layout,
                     tyd_bytes argument, uint64_t spawner) {
    struct actor_extras *extras = actor_need_extras(shard, slot);
    struct restart_state *self = extras ? malloc(sizeof *self + state.size + argument.size) : NULL;
    if (!self) return false;
    *self = (struct restart_state){
        0,      shard_now(shard), slot->type->has_hook[HOOK_START] ? spawner : 0,
        layout, state.size,       argument.size};
    if (argument.size > 0) memcpy(self->state + state.size, argument.data, argument.size);
    if (state.size > 0) memcpy(self->state, state.data, state.size);
    extras->restart_state = self;
    return true;
}

static struct restart_state *restart_state_of(const struct shard *shard,
                                              const struct actor *actor) {
    return actor->extras ? actor_extras(shard, actor)->restart_state : NULL;
}

void restart_note_success(struct shard *shard, struct actor *actor) {
    if (restart_state_of(shard, actor)) restart_state_of(shard, actor)->spawner = 0;
}

void restart_fail(struct shard *shard, struct actor *actor, tyd_status status) {
    if (actor->failure) return;
    actor->failure = status_on_wire(status);
    counter_add(&shard->metrics.actors_failed, 1);

    const tyd_actor_def *def = &actor->type->def;
    struct restart_state *self = restart_state_of(shard, actor);
    if (self && shard_now(shard) - self->started_at >= def->restart_reset) self->restarts = 0;
    bool restarts = self && self->restarts < def->restarts && !shard_is_stopping(shard) &&
                    !(actor->flags & ACTOR_STOPPING);
    actor->flags |= restarts || actor_comes_back(shard, actor) ? ACTOR_FAILING : ACTOR_STOPPING;
    shard_warn(shard, actor->type->module, "%s %" PRIu64 " has failed%s, and %s. Status %d: %s",
               def->name, actor->id,
               actor->parts_started < actor->type->part_count ? " to start" : "",
               restarts ? "will restart" : "stops", status, tyd_status_text(status));
}

static tyd_duration back_off(const tyd_actor_def *def, uint32_t restarts) {
    tyd_duration delay = def->restart_delay;
    for (; restarts > 0 && delay < def->restart_delay_max; restarts--)
        delay += MIN(delay, def->restart_delay_max - delay);
    return delay;
}

/* What the last run had asked for means nothing to the next. */
static bool is_for_last_run(const struct shard *shard, const struct actor *actor,
                            const struct envelope *envelope) {
    return envelope->kind == KIND_REPLY || envelope->kind == KIND_TIMER ||
           envelope->kind == KIND_GAP;
}

bool restart_schedule(struct shard *shard, struct actor *actor) {
    struct restart_state *self = restart_state_of(shard, actor);
    tyd_bytes argument = {self->state + self->state_size, self->argument_size};
    struct envelope *start = envelope_with(shard, KIND_START, actor->id, 0, argument);
    if (!start) return false;
    start->from = self->spawner;
    envelopes_free(shard, mailbox_take_stale(shard, actor, is_for_last_run));
    mailbox_put_first(shard, actor, start);
    tyd_duration delay = back_off(&actor->type->def, self->restarts++);
    if (!actor_timer_start_internal(shard, actor, ROLE_ALARM, delay, &(tyd_timer){0})) return false;

    actor_clear_flags(actor, ACTOR_FAILING);
    actor_hold(actor);
    counter_add(&shard->metrics.actors_restarting, 1);
    return true;
}

void restart_wake(struct shard *shard, struct actor *actor) {
    if (!(actor->flags & ACTOR_HELD)) return;
    counter_subtract(&shard->metrics.actors_restarting, 1);
    actor_release(shard, actor);
    if (actor->flags & ACTOR_STOPPING) return;
    actor->failure = 0;
    restart_state_of(shard, actor)->started_at = shard_now(shard);
    counter_add(&shard->metrics.actors_restarted, 1);
}

tyd_status tyd_fail(tyd_ctx *ctx, tyd_status status) {
    if (!ctx->actor) return TYD_INVALID;
    if (status == TYD_OK) status = TYD_FAILED;
    restart_fail(ctx->shard, ctx->actor, status);
    return status;
}

tyd_status tyd_failure(const tyd_ctx *ctx) {
    return ctx->actor ? ctx->actor->failure : TYD_OK;
}

bool restarts_are_idle(const struct shard *shard) {
    return shard->phase != PHASE_RUNNING || counter_get(&shard->metrics.actors_restarting) == 0;
}

void restarts_validate(const struct shard *shard) {
    uint64_t restarting = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        restarting += (actor->flags & (ACTOR_HELD | ACTOR_HAS_FIBER)) == ACTOR_HELD &&
                      list_is_empty(&actor_extras(shard, actor)->starved) &&
                      !actor_extras(shard, actor)->is_paused;
    }
    CHECK(restarting == counter_get(&shard->metrics.actors_restarting));
}
