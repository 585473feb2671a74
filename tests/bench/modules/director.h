/* The actor that runs a messaging workload in rounds, and checks and times each. */
#pragma once

#include "actors/plan.h"
#include "modules/module.h"

/* Sent to the director, with a part of the round's checksum. */
enum { OP_REPORT = OP_FIRST };

/* The module lists this actor and an "ms" setting, and defines the two functions below. */
extern const tyd_actor_def director_actor;

/* Both run in the director, so tyd_self is where reports go. */
round_plan workload_prepare(tyd_ctx *ctx);
void workload_launch(tyd_ctx *ctx);
