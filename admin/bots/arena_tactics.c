/* Chooses a bot's next command: that of the first habit which has one to give. */
#include "bots/arena_tactics.h"

#include <math.h>

#include "common/check.h"

enum { LOOTING_RANGE = 6, STROLL = 8, EXPLORING_TURNS = 15 };

typedef struct {
    plans *plans;
    const view *world;
    spot at; /* its own */
    random_source *random;
    arena_request *out;
} turn;

static bool one_in(const turn *now, uint64_t odds) {
    return random_below(now->random, odds) == 0;
}

static float gap_to(const turn *now, spot at) {
    return hypotf(at.x - now->at.x, at.y - now->at.y);
}

static float gap_to_unit(const turn *now, const mirrored *unit) {
    return gap_to(now, view_place(now->world, unit));
}

static uint16_t walk_to(const turn *now, spot at) {
    move_request__init(&now->out->move);
    now->out->move.x = at.x;
    now->out->move.y = at.y;
    return COMBAT_MOVE_OPCODE;
}

static uint16_t attack(const turn *now, uint64_t monster) {
    now->plans->quarry = monster;
    attack_request__init(&now->out->attack);
    now->out->attack.monster = monster;
    return COMBAT_ATTACK_OPCODE;
}

static uint16_t chat(const turn *now) {
    static char *const lines[] = {
        "Hello, all!",           "Anyone for the crypt?",       "The ogre hits hard.",
        "Mind the webs.",        "Mend cures poison.",          "I need better boots.",
        "Wolves hunt on sight.", "Frost first, then fireball.", "That boar ran off again.",
    };
    if (!one_in(now, 400)) return 0;
    chat__speech__init(&now->out->say);
    now->out->say.audience = CHAT__AUDIENCE__CHANNEL;
    now->out->say.to = (char *)now->world->channel;
    now->out->say.text = lines[random_below(now->random, COUNT_OF(lines))];
    return CHAT_SAY_OPCODE;
}

static uint16_t sort_bag(const turn *now) {
    for (uint32_t place = 0; place < LIMIT__BAG_SIZE; place++) {
        const seen_item *item = &now->world->bag[place];
        if (!item->is_there) continue;
        bag_request__init(&now->out->bag);
        now->out->bag.place = place;
        bool is_better = item->worth > now->world->worn[item->slot].worth;
        return is_better ? CHARACTER_WEAR_OPCODE : CHARACTER_DISCARD_OPCODE;
    }
    return 0;
}

/* The body pursues and strikes by itself, so this only tries the other skills. */
static uint16_t fight(const turn *now) {
    const view *world = now->world;
    if (!view_monster(world, now->plans->quarry)) {
        now->plans->is_looting |= now->plans->quarry != 0;
        now->plans->quarry = 0;
        const mirrored *foe = view_monster(world, world->attacker);
        bool is_pressed = foe && gap_to_unit(now, foe) < LOOTING_RANGE && !now->plans->is_leaving;
        return is_pressed ? attack(now, foe->id) : 0;
    }
    if (world->skill_count < 2 || !one_in(now, 4)) return 0;
    cast_request__init(&now->out->cast);
    now->out->cast.skill = (uint32_t)(1 + random_below(now->random, world->skill_count - 1));
    now->out->cast.monster = now->plans->quarry;
    return COMBAT_CAST_OPCODE;
}

/* Only near its own kills, which leaves other players theirs. */
static uint16_t loot(const turn *now) {
    for (size_t i = 0; now->plans->is_looting && i < now->world->loot_count; i++) {
        const seen_thing *prize = &now->world->loot[i];
        if (gap_to(now, prize->at) > LOOTING_RANGE) continue;
        if (gap_to(now, prize->at) > LIMIT__REACH - 1) return walk_to(now, prize->at);
        pick_up_request__init(&now->out->pick_up);
        now->out->pick_up.loot = prize->id;
        return CHARACTER_PICK_UP_OPCODE;
    }
    now->plans->is_looting = false;
    return 0;
}

static uint16_t leave(const turn *now) {
    if (!now->plans->is_leaving) return 0;
    const seen_thing *portal = &now->world->portals[now->plans->portal];
    if (gap_to(now, portal->at) > LIMIT__REACH - 1) return walk_to(now, portal->at);
    now->plans->is_leaving = false;
    travel_request__init(&now->out->travel);
    now->out->travel.portal = portal->id;
    return COMBAT_TRAVEL_OPCODE;
}

static uint16_t stroll(const turn *now) {
    spot at = now->at;
    at.x += (float)random_below(now->random, 2 * STROLL + 1) - STROLL;
    at.y += (float)random_below(now->random, 2 * STROLL + 1) - STROLL;
    return walk_to(now, at); /* the server refuses one that is outside the zone */
}

/* Walls hide monsters, so it goes far. The server finds the way round, if it is given the time. */
static uint16_t explore(const turn *now) {
    enum { EDGE = LIMIT__ZONE_HALF_SIZE };
    float x = (float)random_below(now->random, 2 * EDGE + 1) - EDGE;
    float y = (float)random_below(now->random, 2 * EDGE + 1) - EDGE;
    now->plans->turns_to_rest = EXPLORING_TURNS;
    return walk_to(now, (spot){x, y});
}

/* The nearest of a few that nobody has hurt, so that the bots spread out. */
static uint16_t hunt(const turn *now) {
    const view *world = now->world;
    const mirrored *best = NULL;
    for (size_t tries = 0, found = 0; tries < 16 && found < 4; tries++) {
        const mirrored *each = &world->units[random_below(now->random, world->mirror.used)];
        if (!each->handle || !each->is_monster) continue;
        found++;
        if (each->hp < each->max_hp) continue;
        if (!best || gap_to_unit(now, each) < gap_to_unit(now, best)) best = each;
    }
    return best ? attack(now, best->id) : explore(now);
}

static uint16_t seek_adventure(const turn *now) {
    plans *own = now->plans;
    if (own->turns_to_rest > 0) {
        own->turns_to_rest--;
        return 0;
    }
    own->turns_to_rest = (unsigned)random_below(now->random, 5);
    if (now->world->portal_count == 0 || !one_in(now, 5))
        return one_in(now, 4) ? stroll(now) : hunt(now);
    own->is_leaving = true;
    own->portal = random_below(now->random, now->world->portal_count);
    return leave(now);
}

uint16_t tactics_choose(plans *self, const view *world, random_source *random, arena_request *out) {
    const mirrored *own = view_own(world);
    if (!own) return 0;
    if (self->zone != world->mirror.zone || own->hp == 0)
        *self = (plans){.zone = world->mirror.zone};
    if (self->portal >= world->portal_count) self->is_leaving = false;
    if (own->hp == 0) return 0;

    const turn now = {self, world, view_place(world, own), random, out};
    uint16_t opcode = chat(&now);
    if (!opcode) opcode = sort_bag(&now);
    if (!opcode) opcode = fight(&now);
    if (opcode || self->quarry) return opcode;
    opcode = loot(&now);
    if (!opcode) opcode = leave(&now);
    return opcode ? opcode : seek_adventure(&now);
}
