/* The four drives. They differ only in what sets off a thought. */
#include "ai/drive.h"

#include "ai/actions.h"
#include "ai/beat.h"
#include "ai/life.h"
#include "ai/manager.h"
#include "zone/movement.h"

tyd_status drive_on_retry(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit *unit = unit_find(ctx, *(const tyd_actor *)msg->body.data);
    if (unit && monster_of(unit->body)) monster_nudge(ctx, monster_of(unit->body));
    return TYD_OK;
}

static pace wanted_beat(const struct monster *self) {
    pace needed = monster_is_in(self, TYD_STATE_ATTACK) ? PACE_ATTACK
                  : monster_is_busy(self)               ? PACE_CHASE
                                                        : PACE_WANDER;
    if (self->row->drive == TYD_DRIVE_EVENT) return NO_PACE;
    return self->row->drive == TYD_DRIVE_HYBRID && !self->target ? NO_PACE : needed;
}

static tyd_time bedtime(const struct monster *self) {
    return time_after(self->alone_since, self->fighter.body.zone->def.linger);
}

static tyd_time next_alarm(const struct monster *self, tyd_time now) {
    const tyd_time reasons[] = {self->think_at, self->rested_at, self->taunted_until,
                                self->target ? self->ready_at : 0};
    tyd_time at = bedtime(self);
    for (size_t i = 0; i < COUNT_OF(reasons) && monster_reacts(self); i++) {
        if (reasons[i] > now) at = MIN(at, reasons[i]);
    }
    return at;
}

static void fall_asleep(tyd_ctx *ctx, struct monster *self) {
    if (!monster_is_in(self, TYD_STATE_IDLE) || self->has_commands)
        actions_force_state(ctx, self, TYD_STATE_IDLE);
    body_halt(ctx, &self->fighter.body);
    beat_stop(ctx, self);
    unit_report(ctx, monster_unit(self), TYD_MONSTER_SLEPT, (tyd_actor){0}, 0);
}

static bool is_able(const struct monster *self) {
    return self->fighter.body.zone && !monster_unit(self)->buffs.is_dead;
}

/* Every message ends here. */
static void attend(tyd_ctx *ctx, struct monster *self, bool must_think, bool has_news) {
    if (!is_able(self) || !(self->is_awake || monster_has_company(self) || monster_is_busy(self)))
        return;
    if (!self->is_awake) unit_report(ctx, monster_unit(self), TYD_MONSTER_WOKE, (tyd_actor){0}, 0);
    monster_set_awake(self, true);
    bool is_losing_beat = self->row->drive == TYD_DRIVE_HYBRID && !self->target;
    if (must_think || (has_news && (monster_reacts(self) || is_losing_beat))) {
        commands given;
        decide(ctx, self, &given);
        actions_carry_out(ctx, self, &given);
        if (!is_able(self)) return;
    }

    tyd_time now = tyd_now(ctx);
    self->alone_since = monster_has_company(self) || monster_is_busy(self)
                            ? TYD_FOREVER
                            : MIN(self->alone_since, now);
    if (now >= bedtime(self)) {
        self->alone_since = TYD_FOREVER;
        fall_asleep(ctx, self);
        return;
    }
    beat_set(ctx, self, wanted_beat(self));
    beat_set_alarm(ctx, self, next_alarm(self, now));
}

tyd_status drive_on_message(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    struct monster *self = monster_of(unit->body);
    if (!self) return TYD_INVALID;
    buffs_open(&unit->buffs);
    if (msg->opcode == OP_NUDGE) self->is_nudged = false;
    if (msg->opcode == OP_ALARM) self->alarm.bits = 0;
    if (msg->opcode == OP_ALARM && unit->buffs.is_dead) monster_respawn(ctx, self);
    if (msg->opcode == OP_OBEY) {
        self->has_commands = false;
        actions_carry_out(ctx, self, msg->body.data);
    }
    attend(ctx, self, msg->opcode == OP_HEARTBEAT, msg->opcode != OP_OBEY);
    buffs_close(&unit->buffs);
    return TYD_OK;
}
