/* A client of the arena, who knows only what it is sent. */
#pragma once

#include <tickyard/game.h>
#include <tickyard/sim.h>

#include "rules.pb-c.h"
#include "wish.h"

typedef char text[LIMIT__LINE_BYTES + 1];

typedef struct {
    uint64_t id;
    text name;
    text state;
    tyd_point at;
    float speed;
    uint32_t hp;
    uint32_t max_hp;
    char buffs[512]; /* their names, each followed by a space */
} sighted;

typedef struct {
    tyd_sim_client *client;
    uint32_t asked;
    uint32_t answered;
    tyd_status status; /* of the last reply */
    uint32_t realm;
    bool may_be_in; /* its login was answered with TYD_NO_MEMORY, perhaps for the reply alone */
    uint16_t parting;
    uint64_t body;
    text zone;
    sighted units[128];
    size_t unit_count;
    size_t casts;      /* that it has seen */
    int64_t hp_change; /* by all the blows that it has seen */
    uint32_t kills;
    uint32_t kills_today;
    text worn[LIMIT__SLOTS];
    text bag[LIMIT__BAG_SIZE];
    uint32_t loot; /* the last in the list, or 0 */
    char chat[1024];
} guest;

/* Reads one frame into what the guest knows. TYD_INVALID if it is not one that the arena sends. */
tyd_status guest_take(guest *self, tyd_frame frame);

/* By name, or NULL. */
const sighted *seen(const guest *self, const char *name);
