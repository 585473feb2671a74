/* A client's own actor, which takes its requests. */
#pragma once

#include <tickyard/actor.h>

enum { METRIC_CREATED, METRIC_LOGINS, METRIC_WRONG_PASSWORDS };

extern const tyd_actor_def door_actor;
