/* The actor that serves one request. It is asked CallRoute, and stops once it has answered. */
#pragma once

#include <tickyard/actor.h>

#define VISIT_TYPE "http_request"

extern const tyd_actor_def http_visit_actor;
