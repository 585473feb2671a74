/* The arena's requests, encoded for a client of the simulation to send. */
#pragma once

#include <tickyard/sim.h>

#include "character.tyd.h"
#include "combat.tyd.h"
#include "tickyard/accounts.tyd.h"
#include "tickyard/chat.tyd.h"

typedef struct {
    uint16_t opcode;
    size_t size;
    uint8_t body[256];
} wish;

wish wish_of(uint16_t opcode, const ProtobufCMessage *request);

/* All have the same password. */
wish to_register(const char *name);
wish to_log_in(const char *name);
wish to_upgrade(const char *name);

wish to_enter(uint32_t realm);
wish to_move(float x, float y);
wish to_attack(uint64_t monster);
wish to_cast(uint32_t skill, uint64_t monster);
wish to_travel(uint32_t portal);
wish to_pick_up(uint32_t loot);
wish to_wear(uint32_t place);
wish to_wear_named(uint32_t place, const char *item);
wish to_discard_named(uint32_t place, const char *item);
wish to_discard(uint32_t place);
wish to_say(uint32_t realm, const char *line);

tyd_status wish_send(tyd_sim_client *client, uint32_t request, wish what);
