/* Copies of an actor, a timer and what a hook has shown. A core fills them in, and the console
 * writes them. */
#pragma once

#include "ranking.h"

typedef struct {
    row_head head;
    const struct actor_type *type; /* the original */
    const char *state;
    uint32_t depth;
    uint32_t mailbox;
    tyd_duration oldest;
    tyd_duration busy;
    actor_name name;
} actor_row;

static inline tyd_duration oldest_age(const struct shard *shard, const struct actor *actor) {
    return actor->mailbox.first ? shard_now(shard) - actor->mailbox.first->queued_at : 0;
}

static inline tyd_duration busy_time(const struct shard *shard, const struct actor *actor) {
    return profile_actor_time(&shard->profile, id_index(actor->id), actor->id);
}

static inline const char *name_of(const struct shard *shard, const struct actor *actor) {
    return actor->extras ? actor_extras(shard, actor)->name.text : "";
}

void actor_row_fill(actor_row *row, const struct shard *shard, const struct actor *actor);
void actor_row_put(json object, const actor_row *row);

typedef struct {
    row_head head; /* ranked by the time that remains */
    uint64_t actor;
    const struct actor_type *type; /* the original */
    const struct label *label;
    uint16_t opcode;
    timer_state state;
    tyd_duration period;
} timer_row;

/* Until it fires, or for one that is paused, what it had left. */
static inline tyd_duration time_left(const struct shard *shard, const struct actor_timer *timer) {
    const struct timer *base = &timer->base;
    return base->state == TIMER_PAUSED || base->due == TYD_FOREVER
               ? base->due
               : MAX(base->due - shard_now(shard), 0);
}

uint16_t timer_opcode(const struct shard *shard, const struct actor_timer *timer);
void timer_offer(ranking *best, const struct shard *shard, const struct actor_timer *timer,
                 uint32_t index);
row_writer timer_row_write;

/* It ends a core's papers, and its lines follow, as four texts each. */
typedef struct {
    tyd_inspection inspection;
    size_t room;
    size_t used;
    size_t lines_left;
} transcript;

typedef struct {
    const char *module;
    const char *section;
    const char *name;
    const char *value;
} shown_line;

/* `view` is static. */
transcript transcript_of(const char *view, size_t lines, size_t room);

/* Reads the line at `*offset`, which starts at 0, and moves on. False at the end. */
bool transcript_next(const transcript *self, size_t *offset, shown_line *line);
