/* What a bot knows of the arena, from the reply to Enter and the server's pushes. */
#pragma once

#include "bots/mirror.h"
#include "character.tyd.h"
#include "combat.tyd.h"
#include "rules.pb-c.h"

/* A bot overlooks any more than these. */
enum { VIEW_UNITS = 96, VIEW_PORTALS = 4 };

typedef struct {
    float x;
    float y;
} spot;

/* A portal or loot. */
typedef struct {
    uint32_t id;
    spot at;
} seen_thing;

typedef struct {
    bool is_there;
    Slot slot;
    float worth;
} seen_item;

/* Start it with view_start. */
typedef struct {
    mirror mirror;
    mirrored units[VIEW_UNITS];
    char channel[sizeof "realm/4294967295"]; /* of chat */
    uint64_t attacker;                       /* the last to hurt it */
    seen_thing portals[VIEW_PORTALS];
    size_t portal_count;
    seen_thing loot[LIMIT__LOOT];
    size_t loot_count;
    size_t skill_count;
    seen_item worn[LIMIT__SLOTS];
    seen_item bag[LIMIT__BAG_SIZE];
} view;

void view_start(view *self);

/* False if the frame is not one that the arena sends. Its mirror may then have an answer to send.
 */
bool view_take(view *self, uint16_t opcode, tyd_bytes body);

/* NULL until it is in a zone. */
const mirrored *view_own(const view *self);

/* NULL unless it knows the monster, and that is alive. */
const mirrored *view_monster(const view *self, uint64_t id);

/* As of the last frame. */
spot view_place(const view *self, const mirrored *unit);
