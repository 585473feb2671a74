/* Renews a node's lease, and with that trades reports with the others. */
#pragma once

#include "cluster/state.h"

/* On the membership's thread. TYD_NOT_FOUND if it has none any more, TYD_STORE_FAILED. */
tyd_status lease_renew(struct cluster *self);

/* Once it has started: logs the beginning and end of a suspension, and of a loss of NATS. */
void lease_log_outages(struct cluster *self);

/* Notes how a call of the database has ended, and returns that. */
tyd_status lease_note_outcome(struct cluster *self, tyd_status status);

/* Whether NATS has long failed this node, and not some other. */
bool lease_is_cut_off_alone(const struct cluster *self);
