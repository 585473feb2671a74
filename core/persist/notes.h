/* Carries out or undoes what a transaction has noted in its output. Each takes the note. */
#pragma once

#include "scheduler/shard.h"

void note_end_timer(struct shard *shard, struct envelope *note);
void note_unsubscribe(struct shard *shard, struct envelope *note);
void note_queue_job(struct shard *shard, struct envelope *note);
void note_cancel_job(struct shard *shard, struct envelope *note);
