/* The actor type "unit", which joins all the layers below. */
#pragma once

#include <tickyard/actor.h>

extern const tyd_actor_def unit_actor;
