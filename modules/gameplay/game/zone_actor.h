/* The actor type "zone". */
#pragma once

#include <tickyard/actor.h>

extern const tyd_actor_def zone_actor;
