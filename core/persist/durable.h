/* A persistent actor's durable timers. They are part of its record, and one ordinary timer, its
 * alarm, stands for the earliest. */
#pragma once

#include "persist/state.h"

/* Each gives NULL if there is none. */
durable_timer *durable_find(const struct record *record, const char *name);
durable_timer *durable_earliest(const struct record *record);
const struct handler *durable_handler(const struct actor_type *type, const durable_timer *timer);

/* Of those that wake their actor. TYD_FOREVER if it has none. */
tyd_wall_time durable_next_wake(const struct record *record);

/* The first time after `after` of a timer that repeats. The errors of tyd_calendar_next. */
tyd_status durable_next_due(tyd_ctx *ctx, const durable_timer *timer, tyd_wall_time after,
                            tyd_wall_time *next);

static inline bool durable_repeats(const durable_timer *timer) {
    return timer->rule.every > 0 || timer->rule.repeat != TYD_ONCE;
}

/* After any change of the timers. */
static inline void durable_note_change(struct record *record) {
    record->is_touched = record->needs_arming = true;
}

void durable_drop(struct record *record, durable_timer *timer);

/* Replaces them all. TYD_NO_MEMORY. What is not valid is a fault of the reader's. */
tyd_status durable_read_all(struct record *record, image_reader *reader);

/* Sets the alarm. If that fails, the record still needs arming. */
void durable_arm(struct shard *shard, struct record *record);

/* For an actor that has just been loaded, or has new code: what is due fires before any message.
 * With new code, so does what has failed lately. */
void durable_catch_up(struct shard *shard, struct record *record, bool has_new_code);
