/* What the arena and its clients say to each other. docs/arena.md gives each body. */
#pragma once

#include <tickyard/status.h>

enum {
    /* Combat. */
    OP_MOVE = 1000,
    OP_ATTACK,
    OP_CAST,
    OP_TRAVEL,
    PUSH_SKILLS = 1100,
    PUSH_ZONE,
    PUSH_NEWS,

    /* Character. */
    OP_LOG_IN = 2000,
    OP_PICK_UP,
    OP_WEAR,
    OP_DISCARD,
    PUSH_PROFILE = 2100,
    PUSH_LOOT,

    /* Social. */
    OP_SAY = 3000,
    PUSH_CHAT = 3100,
};

/* The kinds of record in PUSH_NEWS. */
enum { NEWS_UNIT = 1, NEWS_GONE, NEWS_BLOW, NEWS_CAST };

/* Refusals. They are part of play, and no errors. */
enum {
    REFUSED_NAME = TYD_FIRST_GAME_STATUS,
    REFUSED_NO_ROOM, /* in the bag, or in any realm */
    REFUSED_TOO_FAST,
    REFUSED_TOO_FAR,
    REFUSED_NOT_THERE,
    REFUSED_NOT_READY,
    REFUSED_DEAD,
    REFUSED_STUNNED,
    REFUSED_TRAVELLING,
};

enum { PLAYER_NAME_MAX = 24, CHAT_LINE_MAX = 160 }; /* bytes */

/* A realm is one copy of the zones. Its few seats bound what any client is sent. */
enum { REALMS = 400, REALM_SEATS = 40 };

enum {
    ZONE_HALF_SIZE = 30, /* players arrive at the origin */
    REACH = 3,           /* of loot and portals */
    REVIVAL_SECONDS = 5,
    SKILLS_MAX = 8,
    PORTALS_MAX = 256,
    BAG_SIZE = 6,
    LOOT_MAX = 32, /* on one zone's ground */
};

typedef enum { SLOT_WEAPON, SLOT_ARMOUR, SLOT_BOOTS, SLOTS } slot;
