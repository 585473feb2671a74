/* What the combat module's files share. */
#pragma once

#include "../player.h"
#include "combat.tyd.h"

enum { EVENT_BODY_ENDS = 1551 }; /* by body: its last memory */

/* Between its actors. A body also takes Move, Attack and Cast, which its player passes on. */
enum {
    OP_MAKE_BODY = 1600, /* to a zone: a birth. The reply is the body's id */
    OP_ENTER_PORTAL,     /* to a body: a passage */
    OP_LOGGED_IN,
    OP_REMEMBER_BODY,
    OP_PASSED,
    OP_BARRED,
    OP_PURSUE,
    OP_DIED,
    OP_REVIVE,
    OP_NEW_DAY,
    OP_PLAYER_GONE,
    OP_BODY_STARTED, /* to a player: the number of the body's birth */
    OP_RECALL,       /* to a body. The reply is its memory */
    OP_ENTER,
    OP_BODY_ENDS,
    OP_BODY_GONE,
    OP_STRANDED,
    OP_RENAME, /* to a body: a player_name */
};

enum { METRIC_KILLS, METRIC_DEATHS, METRIC_CASTS, METRIC_PASSAGES };

/* This module's state in a player's body. In a monster it stays zero. */
typedef struct {
    tyd_actor player;
    uint64_t birth; /* tells it from the player's earlier bodies */
    player_name name;
    tyd_actor quarry; /* the monster that it pursues, or none */
    tyd_timer pursuit;
} fighter;

enum { BODY_SAVE_MAX = 2044 };

/* A body's hp, buffs and cooldowns, as tyd_unit_save gives them. A new player's has no size. */
typedef struct {
    uint32_t size;
    char bytes[BODY_SAVE_MAX];
} body_save;

/* What a player keeps of its body, to make it again. */
typedef struct {
    bool is_in_zone;
    tyd_point at;
    body_save save;
} memory;

typedef struct {
    fighter fighter;
    tyd_point at;
    body_save save;
} birth;

typedef struct {
    tyd_point portal;
    tyd_actor zone;
} passage;

/* Rows of the tables "zones", "walls", "portals", "camps" and "hints". */
typedef struct {
    const char *name;
    int32_t core;
} zone_row;

typedef struct {
    const char *name;
    const char *zone;
    double x0;
    double y0;
    double x1;
    double y1;
} wall_row;

typedef struct {
    const char *name;
    const char *zone;
    double x;
    double y;
    const char *leads_to;
} portal;

typedef struct {
    const char *name;
    const char *zone;
    double x;
    double y;
    double spread;
    const char *monster;
    int32_t count;
} camp;

typedef struct {
    const char *buff;
    const char *text;
} hint;

enum { ZONE_MONSTERS_MAX = 200 };

/* The buffs that the rules themselves give. */
#define BUFF_ALWAYS "vigour"
#define BUFF_REVIVED "grace"
#define BUFF_NEW_DAY "dawn"

extern const tyd_table_def zones_table, walls_table, portals_table, camps_table, hints_table;
extern const tyd_actor_def pilot_actor, body_actor, scene_actor;

/* tables.c */
tyd_status tables_check(tyd_ctx *ctx);
const tyd_skill_row *skill_at(tyd_ctx *ctx, size_t index); /* of the players'; NULL past the last */
const portal *portal_at(tyd_ctx *ctx, size_t index);
const hint *hint_at(tyd_ctx *ctx, size_t index);
size_t walls_of(tyd_ctx *ctx, const char *zone, tyd_wall found[LIMIT__WALLS]); /* gives how many */

/* skills.c */
tyd_status skills_show(tyd_ctx *ctx, tyd_client client);

/* zones.c */
tyd_status zone_open(tyd_ctx *ctx, uint16_t realm, const char *name, tyd_actor *zone);
tyd_status zone_pitch_camps(tyd_ctx *ctx); /* in its `on_start` */

static inline const tyd_unit *own_unit(tyd_ctx *ctx) {
    return tyd_unit_of(ctx, tyd_self(ctx));
}

/* Where a player arrives or revives. */
static inline tyd_point entrance(tyd_ctx *ctx) {
    return scatter(ctx, (tyd_point){0, 0}, 2);
}
