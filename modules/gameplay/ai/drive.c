/* The four drives. They differ only in what sets off a thought. */
#include "ai/drive.h"

#include "ai/actions.h"
#include "ai/adds.h"
#include "ai/beat.h"
#include "ai/life.h"
#include "ai/manager.h"
#include "ai/pack.h"
#include "ai/rules.h"
#include "zone/movement.h"

tyd_status drive_on_retry(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit *unit = unit_find(ctx, *(const tyd_actor *)msg->body.data);
    if (unit && monster_of(unit->body)) monster_nudge(ctx, monster_of(unit->body));
    return TYD_OK;
}

/* Its own alarm then sets the pace, so that a designer's fight is the same under every drive. */
static bool is_in_scripted_fight(const struct monster *self) {
    return UNLIKELY(self->is_scripted) && monster_is_busy(self);
}

static pace wanted_beat(const struct monster *self) {
    pace needed = monster_is_in(self, TYD_STATE_ATTACK) ? PACE_ATTACK
                  : monster_is_busy(self)               ? PACE_CHASE
                                                        : PACE_WANDER;
    if (self->row->drive == TYD_DRIVE_EVENT || is_in_scripted_fight(self)) return NO_PACE;
    return self->row->drive == TYD_DRIVE_HYBRID && !self->target ? NO_PACE : needed;
}

static tyd_time bedtime(const struct monster *self) {
    return time_after(self->alone_since, self->fighter.body.zone->def.linger);
}

static tyd_time next_alarm(const tyd_ctx *ctx, const struct monster *self) {
    tyd_time now = tyd_now(ctx);
    const tyd_time reasons[] = {self->think_at, self->rested_at, self->taunted_until,
                                self->target ? self->ready_at : 0,
                                self->target ? self->target->give_up_at : 0};
    tyd_time at = is_in_scripted_fight(self) ? rules_next_look(ctx, self) : bedtime(self);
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

/* A fight can end with no return: if it was stunned throughout, or under another brain. */
static void play_script(tyd_ctx *ctx, struct monster *self) {
    if (self->target) {
        rules_follow(ctx, self);
    } else if (script_of(self)->began != TYD_FOREVER && !monster_is_busy(self)) {
        actions_force_state(ctx, self, TYD_STATE_RETURN);
    }
}

/* Every message ends here. */
static void attend(tyd_ctx *ctx, struct monster *self, bool must_think, bool has_news) {
    if (!is_able(self) || !(self->is_awake || monster_has_company(self) || monster_is_busy(self)))
        return;
    if (!self->is_awake) unit_report(ctx, monster_unit(self), TYD_MONSTER_WOKE, (tyd_actor){0}, 0);
    monster_set_awake(self, true);
    if (UNLIKELY(self->must_call) && self->target) pack_call(ctx, self, self->target->foe);
    self->must_call = false;
    bool is_losing_beat =
        (self->row->drive == TYD_DRIVE_HYBRID && !self->target) || is_in_scripted_fight(self);
    if (must_think || (has_news && (monster_reacts(self) || is_losing_beat))) {
        commands given;
        decide(ctx, self, &given);
        actions_carry_out(ctx, self, &given);
    }
    if (UNLIKELY(self->is_scripted) && is_able(self)) play_script(ctx, self);
    if (!is_able(self)) return;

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
    beat_set_alarm(ctx, self, next_alarm(ctx, self));
}

tyd_status drive_on_message(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_unit *unit = state;
    struct monster *self = monster_of(unit->body);
    if (!self) return TYD_INVALID;
    if (msg->opcode == OP_NUDGE && add_is_dismissed(ctx, self)) return tyd_stop(ctx, unit->id);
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
