/* The arena's requests, encoded for a client of the simulation to send. */
#pragma once

#include <tickyard/sim.h>

#include "character.tyd.h"
#include "combat.tyd.h"
#include "social.tyd.h"

typedef struct {
    uint16_t opcode;
    size_t size;
    uint8_t body[256];
} wish;

wish to_log_in(const char *name, uint32_t realm);
wish to_move(float x, float y);
wish to_attack(uint64_t monster);
wish to_cast(uint32_t skill, uint64_t monster);
wish to_travel(uint32_t portal);
wish to_pick_up(uint32_t loot);
wish to_wear(uint32_t place);
wish to_wear_named(uint32_t place, const char *item);
wish to_discard_named(uint32_t place, const char *item);
wish to_discard(uint32_t place);
wish to_say(const char *line);

tyd_status wish_send(tyd_sim_client *client, uint32_t request, wish what);
