/* Holds output until the commits that came before it are on the disk. It waits in stages, each for
 * one of the store's rounds, which pass in order. */
#pragma once

#include "persist/state.h"

void gate_init(struct gate *self);
void gate_free(struct shard *shard);

/* What has been committed, or is to be sent. */
typedef struct {
    uint64_t round; /* that it must wait for; or 0, for only what its record must */
    struct envelope_list output;
    size_t bytes;
    bool is_save; /* of its record */
} passage;

/* Sends the output now or later. `record` may be NULL. Returns the stage that it waits in, or 0. */
uint64_t gate_enter(struct shard *shard, struct record *record, passage entering);

/* The same for one answer. */
void gate_send(struct shard *shard, struct record *record, struct envelope *answer);

/* For a save that holds no output back. */
void gate_note_background(struct shard *shard, struct record *record, size_t bytes);

static inline bool gate_has_passed(const struct shard *shard, uint64_t stage) {
    return stage <= shard->records->gate.passed;
}

/* Awaits a stage, and what is in it so far. It takes `spare`, an envelope that may be NULL. No stop
 * cancels the wait. */
tyd_status gate_await(tyd_ctx *ctx, uint64_t stage, struct envelope *spare, tyd_duration timeout);

/* Sends what a transaction has held, and gives it up because that is undone. The second returns the
 * answers, which must still go, with `why` as their status. */
void output_release(struct shard *shard, struct envelope *held);
struct envelope_list output_discard(struct shard *shard, struct envelope_list held, tyd_status why);

void gate_serve(struct shard *shard);
bool gate_has_news(struct shard *shard);
bool gate_is_idle(const struct shard *shard);
void gate_validate(const struct shard *shard);
