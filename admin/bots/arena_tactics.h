/* How a bot plays. */
#pragma once

#include "base/random.h"
#include "bots/arena_view.h"
#include "tickyard/chat.tyd.h"

/* What it is in the middle of. It starts zeroed. */
typedef struct {
    uint64_t zone; /* that they are for */
    uint64_t quarry;
    bool is_looting;
    bool is_leaving;
    size_t portal; /* that it leaves by */
    unsigned turns_to_rest;
} plans;

/* The opcode says which it is. */
typedef union {
    ProtobufCMessage any;
    MoveRequest move;
    AttackRequest attack;
    CastRequest cast;
    TravelRequest travel;
    PickUpRequest pick_up;
    BagRequest bag;
    Chat__Speech say;
} arena_request;

/* Fills in its next request, and returns the opcode, or 0 to do nothing this turn. */
uint16_t tactics_choose(plans *self, const view *world, random_source *random, arena_request *out);
