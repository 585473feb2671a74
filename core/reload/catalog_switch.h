/* How a core takes up the catalog of a reload. New actors, and the handlers that mail is given to,
 * are that catalog's at once. Its actors follow a slice at a time, and each before its next
 * message.
 *
 * A catalog is held by each core until its last actor has left, by jobs, by the host while it is
 * the latest, and by other threads that read it. The host retires what nothing holds. */
#pragma once

#include "reload/switching.h"

void catalog_switch_init(struct switching *self, struct shard *shard, struct catalog_switch *all);

/* Between handlers: takes up each catalog that has been published. */
void catalog_switch_follow(struct shard *shard);

/* After the turns: switches a slice of the actors, and stops a module that is withdrawn. */
void catalog_switch_sweep(struct shard *shard);

bool catalog_switch_has_news(struct shard *shard);
tyd_time catalog_switch_deadline(struct shard *shard);
void catalog_switch_validate(const struct shard *shard);
