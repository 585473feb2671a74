/* Makes and ends peers, as the view's members come and go. */
#pragma once

#include "cluster/state.h"

/* On the membership's thread, before the cores see the view. */
void peers_follow(struct cluster *self, const struct view *view);

bool peers_have_greeted(const struct cluster *self);

/* Whether those within reach have confirmed all that was sent until then. Any thread. */
bool peers_have_confirmed(const struct cluster *self, tyd_time until);

void peers_free(struct cluster *self);
