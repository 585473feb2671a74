/* A client's own actor, which takes its requests, and tells it of its party. */
#pragma once

#include <tickyard/actor.h>

extern const tyd_actor_def companion_actor;
