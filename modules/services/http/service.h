/* The service "http". It owns both threads, and stands between them and the game's actors. */
#pragma once

#include <tickyard/actor.h>

extern const tyd_actor_def http_service_actor;
