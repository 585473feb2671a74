/* Turns envelopes into parcels. Types go by name, as two builds may number them differently. */
#pragma once

#include "cluster/state.h"
#include "persist/mail.h"

enum { EXTRA_MAX = sizeof(mail_label) + TYD_NAME_MAX + 1 + RECORD_KEY_MAX };

/* It points into the envelope and the room. Its extra is:
 * - for a spawn, the type's name and a zero;
 * - for a bind, the same, and then any key that the actor has;
 * - for mail, its label, and then as for the next;
 * - for a transaction's call, its sender's view, and then as for the next;
 * - for any other message, any key that its sender has. */
parcel packing_wrap(struct shard *shard, const struct envelope *envelope, char room[EXTRA_MAX]);

/* Frees an envelope whose parcel has been copied. */
void packing_finish(struct shard *shard, struct envelope *envelope);

/* The node that must send it itself, or 0 if this one may. See WAY_BACK. */
uint32_t packing_far_origin(const struct shard *shard, const struct envelope *envelope);

/* For the wiring. */
tyd_status packing_foresee(struct shard *shard, uint64_t to, bool is_patient);
void packing_send(struct shard *shard, struct envelope *envelope);
