/* What a unit sees, as JSON, for the client libraries' mirrors to be compared with. */
#pragma once

#include <stdio.h>
#include <tickyard/game.h>

#include "looks.pb-c.h"

typedef Looks looks_fn(tyd_ctx *ctx, tyd_actor unit);

/* In a handler on the unit's core. `looks` gives what the game has shown on a unit. The buff
 * "secret" is left out, as one that is hidden. */
void sight_print(tyd_ctx *ctx, tyd_actor unit, looks_fn *looks, FILE *out);

void print_hex(tyd_bytes bytes, FILE *out);
