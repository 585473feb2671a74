/* Ends timers and subscriptions, and lets jobs go. */
#include "persist/notes.h"

#include "event/events.h"
#include "job/jobs.h"
#include "timer/actor_timers.h"

void note_end_timer(struct shard *shard, struct envelope *note) {
    struct actor_timer *timer = actor_timer_find(shard, (tyd_timer){note->token});
    if (timer) actor_timer_cancel(shard, timer, handle_index(note->token));
    envelope_free(shard, note);
}

void note_unsubscribe(struct shard *shard, struct envelope *note) {
    events_unsubscribe(shard, tyd_topic_of(note->opcode, note->token), (uint32_t)note->from);
    envelope_free(shard, note);
}

void note_queue_job(struct shard *shard, struct envelope *note) {
    job_let_go(shard, (tyd_job *)(uintptr_t)note->token, TYD_OK);
    envelope_free(shard, note);
}

void note_cancel_job(struct shard *shard, struct envelope *note) {
    job_let_go(shard, (tyd_job *)(uintptr_t)note->token, TYD_CANCELLED);
    envelope_free(shard, note);
}
