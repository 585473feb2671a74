/* An inquiry is a question from one node's console to another's, and its answer. No core has a part
 * in it, and the cluster reads neither. */
#pragma once

#include "cluster/state.h"

/* Gives an answer from malloc, with no data if memory runs out. */
typedef owned_bytes inquiry_answerer(void *context, tyd_bytes question);

void inquiries_init(struct inquiries *self);

/* Starts the threads that answer, unless another context has them. False if it can't. Close them
 * either way, before the cluster is freed. */
bool inquiries_open(struct cluster *self, inquiry_answerer *answer, void *context);
void inquiries_close(struct cluster *self, const void *context);

/* Waits for the answer, which the caller frees. Each has TYD_BODY_MAX bytes at most, or TYD_LIMIT.
 *
 * TYD_NOT_FOUND if there is no such node, TYD_UNSUPPORTED if nothing answers there, TYD_FULL.
 * After TYD_UNAVAILABLE, TYD_TIMEOUT or TYD_NO_MEMORY, the question may still arrive. */
tyd_status inquiries_ask(struct cluster *self, uint32_t node, tyd_bytes question, tyd_time deadline,
                         owned_bytes *answer);

/* Takes a PARCEL_INQUIRY. */
void inquiries_hear(struct cluster *self, struct peer *peer, const parcel *one);
