/* Reads the arena's pushes. */
#include "bots/arena_view.h"

#include <stdlib.h>
#include <string.h>

#include "common/check.h"
#include "support/must.h"

static size_t place_of(const view *self, uint64_t monster) {
    size_t place = 0;
    while (place < self->monster_count && self->monsters[place].id != monster) place++;
    return place;
}

static void see_skills(view *self, const void *message) {
    self->skill_count = ((const Skills *)message)->n_skills;
}

static void see_zone(view *self, const void *message) {
    const Zone *zone = message;
    self->own = (seen_unit){.id = zone->body};
    self->monster_count = self->loot_count = 0;
    self->portal_count = MIN(zone->n_portals, VIEW_PORTALS);
    for (size_t i = 0; i < self->portal_count; i++) {
        const Portal *each = zone->portals[i];
        self->portals[i] = (seen_thing){each->id, {each->x, each->y}};
    }
}

static void see_ground(view *self, const void *message) {
    const Ground *ground = message;
    self->loot_count = MIN(ground->n_loot, LIMIT__LOOT);
    for (size_t i = 0; i < self->loot_count; i++) {
        const Loot *each = ground->loot[i];
        self->loot[i] = (seen_thing){each->id, {each->x, each->y}};
    }
}

static void see_unit(view *self, const Unit *shown) {
    if (shown->is_gone) return;
    seen_unit unit = {shown->id, {shown->x, shown->y}, shown->hp, shown->max_hp};
    if (unit.id == self->own.id) self->own = unit;
    size_t place = shown->state[0] ? place_of(self, unit.id) : VIEW_MONSTERS;
    if (place == VIEW_MONSTERS) return;
    self->monsters[place] = unit;
    self->monster_count += place == self->monster_count;
}

static void see_news(view *self, const void *message) {
    const News *news = message;
    for (size_t i = 0; i < news->n_units; i++) see_unit(self, news->units[i]);
    for (size_t i = 0; i < news->n_blows; i++) {
        const Blow *blow = news->blows[i];
        if (blow->hp_change < 0 && blow->target == self->own.id) self->attacker = blow->source;
    }
}

/* One for a slot that a changed arena has added is overlooked. */
static seen_item appraise(const Item *item) {
    return (seen_item){.is_there = item->name[0] && (unsigned)item->slot < LIMIT__SLOTS,
                       .slot = item->slot,
                       .worth = 5 * item->damage + item->max_hp + 20 * item->speed};
}

static void see_sheet(view *self, const void *message) {
    const Sheet *sheet = message;
    for (size_t i = 0; i < MIN(sheet->n_worn, LIMIT__SLOTS); i++)
        self->worn[i] = appraise(sheet->worn[i]);
    for (size_t i = 0; i < MIN(sheet->n_bag, LIMIT__BAG_SIZE); i++)
        self->bag[i] = appraise(sheet->bag[i]);
}

void last_push_forget(last_push *self) {
    protobuf_c_message_free_unpacked(self->message, NULL);
    free(self->body);
    *self = (last_push){0};
}

static bool take(view *self, last_push *last, tyd_bytes body,
                 const ProtobufCMessageDescriptor *type,
                 void (*see)(view *self, const void *message)) {
    bool is_same = last->message && last->message->descriptor == type && last->size == body.size &&
                   memcmp(last->body, body.data, body.size) == 0;
    if (!is_same) {
        last_push_forget(last);
        last->message = protobuf_c_message_unpack(type, NULL, body.size, body.data);
        last->body = memcpy(must_allocate(body.size + 1, 1), body.data, body.size);
        last->size = body.size;
    }
    if (last->message) see(self, last->message);
    return last->message != NULL;
}

bool view_take(view *self, last_push *last, uint16_t opcode, tyd_bytes body) {
    switch (opcode) {
    case SKILLS_OPCODE: return take(self, last, body, &skills__descriptor, see_skills);
    case ZONE_OPCODE: return take(self, last, body, &zone__descriptor, see_zone);
    case NEWS_OPCODE: return take(self, last, body, &news__descriptor, see_news);
    case SHEET_OPCODE: return take(self, last, body, &sheet__descriptor, see_sheet);
    case GROUND_OPCODE: return take(self, last, body, &ground__descriptor, see_ground);
    default: return true; /* chat, or something that a changed arena has added */
    }
}

const seen_unit *view_monster(const view *self, uint64_t id) {
    size_t place = place_of(self, id);
    const seen_unit *unit = place < self->monster_count ? &self->monsters[place] : NULL;
    return unit && unit->hp > 0 ? unit : NULL;
}
