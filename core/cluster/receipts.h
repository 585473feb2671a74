/* A node keeps a receipt for each request that another has yet to answer, so that it can answer in
 * that one's place. These are all called under the peer's lock. */
#pragma once

#include "cluster/state.h"

void receipts_init(struct peer *peer);

/* Whether it is a request, or is about one. */
static inline bool kind_has_receipt(uint32_t kind) {
    return (kind >= KIND_POSTED_ASK && kind <= KIND_FRAME) || kind == KIND_INNER_CALL ||
           kind == KIND_DRAIN || kind == KIND_WATCH || kind == KIND_TAKE_BACK;
}

/* For a parcel that is sent. False if memory runs out. */
bool receipts_note_sent(struct peer *peer, const parcel *one);

/* For one that has come. False if it must be dropped, as its asker has had an answer. A response
 * loses whatever part of it that is true of. */
bool receipts_note_arrived(struct peer *peer, parcel *one);

/* Answers that the outcome is not known. Watches go on unless the node has gone. */
void receipts_fail(struct cluster *self, struct peer *peer, bool has_gone);
