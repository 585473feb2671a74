/* Chooses a bot's next command: that of the first habit which has one to give. */
#include "bots/arena_tactics.h"

#include <math.h>

#include "common/check.h"

enum { LOOTING_RANGE = 6, STROLL = 8 };

typedef struct {
    plans *plans;
    const view *world;
    random_source *random;
    tyd_writer *out;
} turn;

static bool one_in(const turn *now, uint64_t odds) {
    return random_below(now->random, odds) == 0;
}

static float gap_to(const turn *now, spot at) {
    return hypotf(at.x - now->world->own.at.x, at.y - now->world->own.at.y);
}

static uint16_t walk_to(const turn *now, spot at) {
    tyd_write_f32(now->out, at.x);
    tyd_write_f32(now->out, at.y);
    return OP_MOVE;
}

static uint16_t attack(const turn *now, uint64_t monster) {
    now->plans->quarry = monster;
    tyd_write_u64(now->out, monster);
    return OP_ATTACK;
}

static uint16_t chat(const turn *now) {
    static const char *const lines[] = {
        "Hello, all!",           "Anyone for the crypt?",       "The ogre hits hard.",
        "Mind the webs.",        "Mend cures poison.",          "I need better boots.",
        "Wolves hunt on sight.", "Frost first, then fireball.", "That boar ran off again.",
    };
    if (!one_in(now, 400)) return 0;
    tyd_write_text(now->out, lines[random_below(now->random, COUNT_OF(lines))]);
    return OP_SAY;
}

static uint16_t sort_bag(const turn *now) {
    for (size_t place = 0; place < BAG_SIZE; place++) {
        const seen_item *item = &now->world->bag[place];
        if (!item->is_there) continue;
        tyd_write_u8(now->out, (uint8_t)place);
        return item->worth > now->world->worn[item->slot].worth ? OP_WEAR : OP_DISCARD;
    }
    return 0;
}

/* The body pursues and strikes by itself, so this only tries the other skills. */
static uint16_t fight(const turn *now) {
    const view *world = now->world;
    if (!view_monster(world, now->plans->quarry)) {
        now->plans->is_looting |= now->plans->quarry != 0;
        now->plans->quarry = 0;
        const seen_unit *foe = view_monster(world, world->attacker);
        bool is_pressed = foe && gap_to(now, foe->at) < LOOTING_RANGE && !now->plans->is_leaving;
        return is_pressed ? attack(now, foe->id) : 0;
    }
    if (world->skill_count < 2 || !one_in(now, 4)) return 0;
    tyd_write_u8(now->out, (uint8_t)(1 + random_below(now->random, world->skill_count - 1)));
    tyd_write_u64(now->out, now->plans->quarry);
    return OP_CAST;
}

/* Only near its own kills, which leaves other players theirs. */
static uint16_t loot(const turn *now) {
    for (size_t i = 0; now->plans->is_looting && i < now->world->loot_count; i++) {
        const seen_thing *prize = &now->world->loot[i];
        if (gap_to(now, prize->at) > LOOTING_RANGE) continue;
        if (gap_to(now, prize->at) > REACH - 1) return walk_to(now, prize->at);
        tyd_write_u32(now->out, prize->id);
        return OP_PICK_UP;
    }
    now->plans->is_looting = false;
    return 0;
}

static uint16_t leave(const turn *now) {
    if (!now->plans->is_leaving) return 0;
    const seen_thing *portal = &now->world->portals[now->plans->portal];
    if (gap_to(now, portal->at) > REACH - 1) return walk_to(now, portal->at);
    now->plans->is_leaving = false;
    tyd_write_u8(now->out, (uint8_t)portal->id);
    return OP_TRAVEL;
}

static uint16_t stroll(const turn *now) {
    spot at = now->world->own.at;
    at.x += (float)random_below(now->random, 2 * STROLL + 1) - STROLL;
    at.y += (float)random_below(now->random, 2 * STROLL + 1) - STROLL;
    return walk_to(now, at); /* the server refuses one that is outside the zone */
}

/* The nearest of a few that nobody has hurt, so that the bots spread out. */
static uint16_t hunt(const turn *now) {
    const view *world = now->world;
    const seen_unit *best = NULL;
    for (size_t tries = 0; tries < 4 && world->monster_count > 0; tries++) {
        const seen_unit *each = &world->monsters[random_below(now->random, world->monster_count)];
        if (each->hp < each->max_hp) continue;
        if (!best || gap_to(now, each->at) < gap_to(now, best->at)) best = each;
    }
    return best ? attack(now, best->id) : stroll(now);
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

uint16_t tactics_choose(plans *self, const view *world, random_source *random, tyd_writer *out) {
    if (self->body != world->own.id || world->own.hp == 0) *self = (plans){.body = world->own.id};
    if (self->portal >= world->portal_count) self->is_leaving = false;
    if (world->own.hp == 0) return 0;

    const turn now = {self, world, random, out};
    uint16_t opcode = chat(&now);
    if (!opcode) opcode = sort_bag(&now);
    if (!opcode) opcode = fight(&now);
    if (opcode || self->quarry) return opcode;
    opcode = loot(&now);
    if (!opcode) opcode = leave(&now);
    return opcode ? opcode : seek_adventure(&now);
}
