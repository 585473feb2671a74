/* The four drives. They differ only in what sets off a thought. */
#include "ai/drive.h"

#include <tickyard/timer.h>

#include "ai/deeds.h"
#include "ai/manager.h"
#include "ai/threat.h"
#include "buff/buff.h"
#include "zone/movement.h"

#define RETRY_DELAY TYD_MS(10)

/* A timer gets through any mailbox, so the running actor tries again from one of its own. */
void monster_nudge_later(tyd_ctx *ctx, struct monster *self) {
    if (tyd_now(ctx) < self->retry_at) return;
    tyd_timer_def def = {.after = RETRY_DELAY,
                         .opcode = OP_RETRY_NUDGE,
                         .body = TYD_BODY(monster_unit(self)->id),
                         .label = "ai retry"};
    if (tyd_timer_start(ctx, &def, NULL) == TYD_OK) self->retry_at = tyd_now(ctx) + RETRY_DELAY;
}

void monster_nudge(tyd_ctx *ctx, struct monster *self) {
    if (self->is_nudged) return;
    self->is_nudged = tyd_send(ctx, monster_unit(self)->id, OP_NUDGE, TYD_NO_BODY) == TYD_OK;
    if (!self->is_nudged) monster_nudge_later(ctx, self);
}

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

bool drive_reacts(const struct monster *self) {
    return self->beat == NO_PACE && self->row->drive >= TYD_DRIVE_EVENT;
}

static void set_beat(tyd_ctx *ctx, struct monster *self, pace wanted) {
    if (self->row->drive == TYD_DRIVE_MANAGED) {
        manager_assign(ctx, self, wanted);
        return;
    }
    if (wanted == self->beat) return;
    if (self->heartbeat.bits) tyd_timer_cancel(ctx, self->heartbeat);
    self->heartbeat.bits = 0;
    self->beat = NO_PACE;
    if (wanted == NO_PACE) return;
    /* Those that one player wakes together must not beat together. */
    tyd_duration period = pace_period(self->fighter.body.zone, wanted);
    tyd_timer_def def = {.after = 1 + (tyd_duration)tyd_random(ctx, (uint64_t)period),
                         .every = period,
                         .opcode = OP_HEARTBEAT,
                         .body = tyd_bytes_of(&self, sizeof(void *)),
                         .label = "ai heartbeat",
                         .prefetch = sizeof *self};
    if (tyd_timer_start(ctx, &def, &self->heartbeat) == TYD_OK) self->beat = wanted;
}

void drive_set_alarm(tyd_ctx *ctx, struct monster *self, tyd_time at) {
    if (self->alarm.bits && at == self->alarm_at) return;
    if (self->alarm.bits) tyd_timer_cancel(ctx, self->alarm);
    self->alarm.bits = 0;
    self->alarm_at = at;
    if (at == TYD_FOREVER) return;
    tyd_timer_def def = {.after = MAX(at - tyd_now(ctx), TYD_NEXT_TICK),
                         .opcode = OP_ALARM,
                         .body = tyd_bytes_of(&self, sizeof(void *)),
                         .label = "ai alarm",
                         .prefetch = sizeof *self};
    if (tyd_timer_start(ctx, &def, &self->alarm) == TYD_OK) return;
    buff_core_warn(ctx, monster_unit(self)->buffs.core,
                   "a monster has no timer, so it waits for its next event");
}

void drive_stop(tyd_ctx *ctx, struct monster *self) {
    set_beat(ctx, self, NO_PACE);
    drive_set_alarm(ctx, self, TYD_FOREVER);
    monster_set_awake(self, false);
}

static tyd_time bedtime(const struct monster *self) {
    return time_plus(self->alone_since, self->fighter.body.zone->def.linger);
}

static tyd_time next_alarm(const struct monster *self, tyd_time now) {
    const tyd_time reasons[] = {self->think_at, self->rested_at, self->taunted_until,
                                self->target ? self->ready_at : 0};
    tyd_time at = bedtime(self);
    for (size_t i = 0; i < COUNT_OF(reasons) && drive_reacts(self); i++) {
        if (reasons[i] > now) at = MIN(at, reasons[i]);
    }
    return at;
}

static void fall_asleep(tyd_ctx *ctx, struct monster *self) {
    if (!monster_is_in(self, TYD_STATE_IDLE) || self->has_commands)
        deeds_force_state(ctx, self, TYD_STATE_IDLE);
    body_halt(ctx, &self->fighter.body);
    drive_stop(ctx, self);
    body_announce(ctx, &self->fighter.body, TYD_MONSTER_SLEPT, (tyd_actor){0});
}

static bool is_able(const struct monster *self) {
    return self->fighter.body.zone && !monster_unit(self)->buffs.is_dead;
}

/* Every message ends here. */
static void attend(tyd_ctx *ctx, struct monster *self, bool must_think, bool has_news) {
    if (!is_able(self) || !(self->is_awake || monster_has_company(self) || monster_is_busy(self)))
        return;
    if (!self->is_awake) body_announce(ctx, &self->fighter.body, TYD_MONSTER_WOKE, (tyd_actor){0});
    monster_set_awake(self, true);
    bool is_losing_beat = self->row->drive == TYD_DRIVE_HYBRID && !self->target;
    if (must_think || (has_news && (drive_reacts(self) || is_losing_beat))) {
        commands given;
        thought_run(ctx, self, &given);
        deeds_do(ctx, self, &given);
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
    set_beat(ctx, self, wanted_beat(self));
    drive_set_alarm(ctx, self, next_alarm(self, now));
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
        deeds_do(ctx, self, msg->body.data);
    }
    attend(ctx, self, msg->opcode == OP_HEARTBEAT, msg->opcode != OP_OBEY);
    buffs_close(&unit->buffs);
    return TYD_OK;
}
