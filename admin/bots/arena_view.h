/* What a bot knows of the arena, from the server's pushes. */
#pragma once

#include "character.tyd.h"
#include "combat.tyd.h"
#include "rules.pb-c.h"

/* A bot overlooks any more than these. */
enum { VIEW_MONSTERS = 48, VIEW_PORTALS = 4 };

typedef struct {
    float x;
    float y;
} spot;

typedef struct {
    uint64_t id;
    spot at; /* as last reported */
    uint32_t hp;
    uint32_t max_hp;
} seen_unit;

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

typedef struct {
    seen_unit own; /* its id is 0 until it is in a zone */
    seen_unit monsters[VIEW_MONSTERS];
    size_t monster_count;
    uint64_t attacker; /* the last to hurt it */
    seen_thing portals[VIEW_PORTALS];
    size_t portal_count;
    seen_thing loot[LIMIT__LOOT];
    size_t loot_count;
    size_t skill_count;
    seen_item worn[LIMIT__SLOTS];
    seen_item bag[LIMIT__BAG_SIZE];
} view;

/* The bots in a zone are sent the same news, one after another, and decoding it would be most of
 * their work. So they share the last push that was decoded. It starts zeroed. */
typedef struct {
    ProtobufCMessage *message;
    void *body;
    size_t size;
} last_push;

void last_push_forget(last_push *self);

/* False if the push is not one that the arena sends. */
bool view_take(view *self, last_push *last, uint16_t opcode, tyd_bytes body);

/* NULL unless it knows the monster, and that is alive. */
const seen_unit *view_monster(const view *self, uint64_t id);
