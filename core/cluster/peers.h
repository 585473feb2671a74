/* Makes and ends peers, as the view's members come and go. */
#pragma once

#include "cluster/state.h"

/* On the membership's thread, before the cores see the view. */
void peers_follow(struct cluster *self, const struct view *view);

bool peers_have_greeted(const struct cluster *self);

/* Whether all that has been sent to those within reach is confirmed. */
bool peers_are_flushed(const struct cluster *self);

void peers_free(struct cluster *self);
