/* Fills in the rows that several scans share, on their own core. */
#pragma once

#include "monitor/ranking.h"
#include "persist/state.h"

/* As actor_find, for an id that a person has typed, which may match a vacant slot's mark. */
static inline struct actor *actor_asked_for(const struct shard *shard, uint64_t id) {
    struct actor *actor = actor_find(shard, id);
    return actor && actor_is_live(actor) ? actor : NULL;
}

/* NULL unless it is persistent, and its record has what the store had. */
static inline const struct record *loaded_record(const struct shard *shard,
                                                 const struct actor *actor) {
    const struct record *record = actor_record(shard, actor);
    return record && record->has_started ? record : NULL;
}

static inline tyd_duration oldest_age(const struct shard *shard, const struct actor *actor) {
    return actor->mailbox.first ? shard_now(shard) - actor->mailbox.first->queued_at : 0;
}

static inline tyd_duration busy_time(const struct shard *shard, const struct actor *actor) {
    return profile_actor_time(shard->profile, id_index(actor->id), actor->id);
}

static inline const char *name_of(const struct shard *shard, const struct actor *actor) {
    return actor->extras ? actor_extras(shard, actor)->name.text : "";
}

/* Until it fires, or for one that is paused, what it had left. */
static inline tyd_duration time_left(const struct shard *shard, const struct actor_timer *timer) {
    const struct timer *base = &timer->base;
    return base->state == TIMER_PAUSED || base->due == TYD_FOREVER
               ? base->due
               : MAX(base->due - shard_now(shard), 0);
}

static inline code_name code_name_of(const struct handler *handler) {
    return (code_name){handler->module->name, handler->type ? handler->type->def.name : NULL,
                       handler->hook, handler->opcode};
}

/* What an `on_describe` takes of a slice's SLICE_ITEMS. */
enum { HOOK_ITEMS = 16 };

/* As people know it, or "". */
const char *client_title(const struct client *client);

/* Returns how many hooks it has run. */
unsigned actor_describe(struct shard *shard, struct actor *actor, tyd_description *description);

/* How near a text is to a search: 0 if it is just that, and NO_MATCH if it lacks it. */
#define NO_MATCH UINT32_MAX
uint32_t match_distance(const char *text, const char *search);

void actor_row_fill(actor_row *row, const struct shard *shard, const struct actor *actor,
                    const tyd_description *description);
uint16_t timer_opcode(const struct shard *shard, const struct actor_timer *timer);
void timer_offer(ranking *best, const struct shard *shard, const struct actor_timer *timer,
                 uint32_t index);
