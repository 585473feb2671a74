/* What the character module's files share. */
#pragma once

#include <tickyard/http.h>

#include "../player.h"
#include "character.tyd.h"
#include "tickyard/goods.tyd.h"

/* Between its actors. */
enum {
    OP_TAKE_SEAT = 2600, /* to the realms: a seat_wish. The reply is the realm given */
    OP_SEAT_FREED,
    OP_CLAIM, /* to a player: a claim. The reply is its realm */
    OP_PLAY,  /* to a player, once its client is bound to it */
    OP_VISITOR_GONE,
    OP_DAWN,
    OP_SHOW_LOOT, /* to a zone: a tyd_client */
    OP_TAKE_LOOT, /* to a zone: a grab. The reply is a row_name */
    OP_LOOT_FADES,
    OP_UNIT_DIED,
    OP_ARRIVED,
    OP_KILLED,
    OP_NEW_DAY,
    OP_CLAIM_AGAIN,
    OP_ROLL_CALL,
    OP_RENAME,   /* to a player: a player_name. The reply is a bool: whether that is new to it */
    OP_BEQUEATH, /* to a player of 0.1's. The reply is its Profile */
    OP_INHERIT,  /* to its heir: that Profile */
};

enum { EVENT_ROLL_CALL = 2550 }; /* key 0: the realms have started, and know of no seats */

enum { METRIC_PLAYERS, METRIC_ITEMS_WORN };

#define REALMS_SERVICE "realms"

typedef struct {
    uint16_t realm; /* the first to try */
    bool is_back;   /* it is playing there already */
} seat_wish;

typedef struct {
    tyd_client client;
    seat_wish seat;
} claim;

typedef struct {
    tyd_actor body;
    uint64_t loot;
} grab;

typedef struct {
    tyd_fixed damage;
    tyd_fixed max_hp;
    tyd_fixed speed;
} stats;

/* Rows of the tables "items" and "drops". */
typedef struct {
    const char *name;
    Slot slot;
    stats bonus;
} item;

typedef struct {
    const char *monster;
    int32_t percent;
    tyd_names items;
} drop;

extern const tyd_table_def items_table, drops_table;
extern const tyd_actor_def visitor_actor, player_actor, realms_actor, dawn_actor, ground_actor;

/* dawn.c */
tyd_calendar_def dawn_rule(const tyd_ctx *ctx);
tyd_status dawn_check(tyd_ctx *ctx);

/* player.c, for `on_undelivered` */
void log_if_fault(tyd_ctx *ctx, void *state, const tyd_notice *notice);

/* tally.c */
tyd_status tally_add(tyd_ctx *ctx, const player *self, uint32_t kills, uint32_t kills_today);
void tally_end_day(tyd_ctx *ctx);

/* inheritance.c */
tyd_status inheritance_run(tyd_ctx *ctx, const char *old_name, const char *account);
tyd_status inheritance_migrate(tyd_ctx *ctx, void *state, const tyd_migration *old);
tyd_status inheritance_give(tyd_ctx *ctx, void *state, const tyd_msg *msg);
tyd_status inheritance_take(tyd_ctx *ctx, void *state, const tyd_msg *msg);

/* support.c */
tyd_http_fn support_inherit;

/* gear.c */
character_pick_up_fn gear_pick_up;
character_wear_fn gear_wear;
character_discard_fn gear_discard;
goods_take_fn gear_take;
goods_give_fn gear_give;
tyd_status gear_put_on(tyd_ctx *ctx, Profile *own, size_t place, const char *name);
tyd_status gear_put_in_bag(tyd_ctx *ctx, Profile *own, size_t place, const char *name);
tyd_status gear_dress_body(tyd_ctx *ctx, const player *self);
tyd_status gear_push_sheet(tyd_ctx *ctx, const player *self);
