/* Keeps a zone's lanes, and thinks for their batches. */
#include "ai/manager.h"

#include <tickyard/timer.h>

#include "ai/decide.h"
#include "ai/prefetch.h"

void manager_start(struct managed_zone *self) {
    for (pace each = 0; each < PACES; each++) {
        for (size_t i = 0; i < BATCHES; i++) list_init(&self->lanes[each].batches[i]);
    }
}

void manager_assign(tyd_ctx *ctx, struct monster *monster, pace wanted) {
    struct managed_zone *self = manager_of(monster);
    if (monster->beat != wanted) {
        if (monster->beat != NO_PACE) self->lanes[monster->beat].count--;
        list_remove(&monster->in_batch);
        monster->beat = wanted;
    }
    if (wanted == NO_PACE) return;
    struct lane *lane = &self->lanes[wanted];
    if (list_is_empty(&monster->in_batch)) {
        list_append(&lane->batches[lane->next_to_fill++ % BATCHES], &monster->in_batch);
        lane->count++;
    }
    if (lane->timer.bits || lane->is_rousing) return;
    lane->is_rousing = tyd_send(ctx, self->zone.id, OP_ROUSE, TYD_BODY(wanted)) == TYD_OK;
    if (!lane->is_rousing) monster_nudge_later(ctx, monster);
}

tyd_status manager_on_rouse(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct managed_zone *self = state;
    pace of = *(const pace *)msg->body.data;
    if (of >= PACES || self->lanes[of].timer.bits) return TYD_INVALID;
    self->lanes[of].is_rousing = false;
    tyd_timer_def def = {.every = pace_period(&self->zone, of) / BATCHES,
                         .opcode = OP_BATCH,
                         .body = msg->body,
                         .label = "ai batch"};
    return tyd_timer_start(ctx, &def, &self->lanes[of].timer);
}

/* If the commands can't be sent, the thought is undone, so that the next one gives them again. */
static void think_for(tyd_ctx *ctx, struct monster *monster) {
    if (monster->has_commands) return;
    tyd_machine machine = monster->machine;
    int extra_state = monster->extra_state;
    commands given;
    decide(ctx, monster, &given);
    if (given.count == 0) return;
    tyd_bytes body = {&given, offsetof(commands, items) + given.count * sizeof(command)};
    monster->has_commands = tyd_send(ctx, monster_unit(monster)->id, OP_OBEY, body) == TYD_OK;
    if (monster->has_commands) return;
    monster->machine = machine;
    monster->extra_state = extra_state;
}

static void think_for_batch(tyd_ctx *ctx, list *batch) {
    prefetcher ahead;
    prefetcher_start(&ahead, batch);
    for (struct monster *each; (each = prefetcher_next(&ahead));) think_for(ctx, each);
}

tyd_status manager_on_batch(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct managed_zone *self = state;
    pace of = *(const pace *)msg->body.data;
    if (of >= PACES) return TYD_INVALID;
    struct lane *lane = &self->lanes[of];
    for (uint32_t i = 0; i <= MIN(msg->missed, BATCHES - 1); i++) {
        think_for_batch(ctx, &lane->batches[lane->next_to_think]);
        lane->next_to_think = (lane->next_to_think + 1) % BATCHES;
    }
    if (lane->count > 0) return TYD_OK;
    tyd_timer_cancel(ctx, lane->timer);
    lane->timer.bits = 0;
    return TYD_OK;
}
