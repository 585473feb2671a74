/* Reads the arena's pushes. */
#include "bots/arena_view.h"

static size_t skip_text(tyd_reader *body) {
    return tyd_read_bytes(body, tyd_read_u16(body)).size;
}

static spot read_spot(tyd_reader *body) {
    float x = tyd_read_f32(body);
    return (spot){x, tyd_read_f32(body)};
}

static bool has_more(const tyd_reader *body) {
    return body->left > 0 && body->status == TYD_OK;
}

/* Reads things to the end of the body, each with an id of `id_size` bytes. Returns how many fit. */
static size_t read_things(tyd_reader *body, size_t id_size, seen_thing *things, size_t room) {
    size_t count = 0;
    while (has_more(body)) {
        uint32_t id = (uint32_t)tyd_read_unsigned(body, id_size);
        skip_text(body);
        seen_thing thing = {id, read_spot(body)};
        if (count < room) things[count++] = thing;
    }
    return count;
}

static void read_skills(view *self, tyd_reader *body) {
    for (self->skill_count = 0; has_more(body); self->skill_count++) {
        skip_text(body);
        tyd_read_bytes(body, 12); /* cooldown, range and radius, which the server enforces */
    }
}

static void read_zone(view *self, tyd_reader *body) {
    self->own = (seen_unit){.id = tyd_read_u64(body)};
    self->monster_count = self->loot_count = 0;
    skip_text(body);
    self->portal_count = read_things(body, 1, self->portals, VIEW_PORTALS);
}

static size_t place_of(const view *self, uint64_t monster) {
    size_t place = 0;
    while (place < self->monster_count && self->monsters[place].id != monster) place++;
    return place;
}

static void read_unit(view *self, tyd_reader *body) {
    seen_unit unit = {.id = tyd_read_u64(body)};
    skip_text(body);
    bool is_monster = skip_text(body) > 0;
    unit.at = read_spot(body);
    tyd_read_bytes(body, 12); /* where it heads for, and how fast */
    unit.hp = tyd_read_u32(body);
    unit.max_hp = tyd_read_u32(body);
    for (uint8_t buffs = tyd_read_u8(body); buffs > 0; buffs--) {
        skip_text(body);
        tyd_read_bytes(body, 6);
    }
    if (unit.id == self->own.id) self->own = unit;
    size_t place = is_monster ? place_of(self, unit.id) : VIEW_MONSTERS;
    if (place == VIEW_MONSTERS) return;
    self->monsters[place] = unit;
    self->monster_count += place == self->monster_count;
}

static void read_blow(view *self, tyd_reader *body) {
    uint64_t from = tyd_read_u64(body), to = tyd_read_u64(body);
    if (tyd_read_i32(body) < 0 && to == self->own.id) self->attacker = from;
}

static void read_news(view *self, tyd_reader *body) {
    while (has_more(body)) {
        switch (tyd_read_u8(body)) {
        case NEWS_UNIT: read_unit(self, body); break;
        case NEWS_GONE: tyd_read_u64(body); break;
        case NEWS_BLOW: read_blow(self, body); break;
        case NEWS_CAST:
            tyd_read_bytes(body, 16);
            skip_text(body);
            break;
        default: tyd_reader_check(body, false);
        }
    }
}

static seen_item read_item(tyd_reader *body) {
    seen_item item = {.is_there = skip_text(body) > 0};
    item.slot = tyd_read_u8(body);
    tyd_reader_check(body, item.slot < SLOTS);
    float damage = tyd_read_f32(body), max_hp = tyd_read_f32(body), speed = tyd_read_f32(body);
    item.worth = 5 * damage + max_hp + 20 * speed;
    return item;
}

static void read_profile(view *self, tyd_reader *body) {
    tyd_read_bytes(body, 20); /* kills and stats */
    for (size_t i = 0; i < SLOTS; i++) self->worn[i] = read_item(body);
    for (size_t i = 0; i < BAG_SIZE; i++) self->bag[i] = read_item(body);
}

bool view_take(view *self, uint16_t opcode, tyd_bytes body) {
    tyd_reader reader = tyd_reader_of(body);
    switch (opcode) {
    case PUSH_SKILLS: read_skills(self, &reader); break;
    case PUSH_ZONE: read_zone(self, &reader); break;
    case PUSH_NEWS: read_news(self, &reader); break;
    case PUSH_PROFILE: read_profile(self, &reader); break;
    case PUSH_LOOT: self->loot_count = read_things(&reader, 4, self->loot, LOOT_MAX); break;
    default: return true; /* chat, or something that a changed arena has added */
    }
    return tyd_reader_finish(&reader) == TYD_OK;
}

const seen_unit *view_monster(const view *self, uint64_t id) {
    size_t place = place_of(self, id);
    const seen_unit *unit = place < self->monster_count ? &self->monsters[place] : NULL;
    return unit && unit->hp > 0 ? unit : NULL;
}
