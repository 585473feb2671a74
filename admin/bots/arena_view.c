/* Reads the arena's pushes. */
#include "bots/arena_view.h"

#include <stdio.h>

#include "common/check.h"

static void see_seat(view *self, const void *message) {
    snprintf(self->channel, sizeof self->channel, "realm/%u", ((const EnterReply *)message)->realm);
}

static void see_skills(view *self, const void *message) {
    self->skill_count = ((const Skills *)message)->n_skills;
}

static void see_zone(view *self, const void *message) {
    const Zone *zone = message;
    self->loot_count = 0;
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

static void see_part(mirror *all, const mirrored *unit, part_kind kind, tyd_reader *content) {
    if (kind != PART_BLOW || unit->handle != all->own_handle) return;
    const mirrored *source = mirror_by_handle(all, (uint32_t)read_varint(content));
    if (source && read_signed(content) < 0) CONTAINER_OF(all, view, mirror)->attacker = source->id;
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

void view_start(view *self) {
    *self = (view){.mirror = {self->units, VIEW_UNITS, .on_part = see_part}};
}

static bool take(view *self, tyd_bytes body, const ProtobufCMessageDescriptor *type,
                 void (*see)(view *self, const void *message)) {
    ProtobufCMessage *message = protobuf_c_message_unpack(type, NULL, body.size, body.data);
    if (!message) return false;
    see(self, message);
    protobuf_c_message_free_unpacked(message, NULL);
    return true;
}

bool view_take(view *self, uint16_t opcode, tyd_bytes body) {
    switch (opcode) {
    case TYD_OP_VIEW: return mirror_take(&self->mirror, body);
    case CHARACTER_ENTER_OPCODE: return take(self, body, &enter_reply__descriptor, see_seat);
    case SKILLS_OPCODE: return take(self, body, &skills__descriptor, see_skills);
    case ZONE_OPCODE: return take(self, body, &zone__descriptor, see_zone);
    case SHEET_OPCODE: return take(self, body, &sheet__descriptor, see_sheet);
    case GROUND_OPCODE: return take(self, body, &ground__descriptor, see_ground);
    default: return true; /* the services', or something that a changed arena has added */
    }
}

const mirrored *view_own(const view *self) {
    return mirror_by_handle(&self->mirror, self->mirror.own_handle);
}

const mirrored *view_monster(const view *self, uint64_t id) {
    const mirrored *unit = mirror_by_id(&self->mirror, id);
    return unit && unit->is_monster && unit->hp > 0 ? unit : NULL;
}

spot view_place(const view *self, const mirrored *unit) {
    tyd_point at = mirrored_position(unit, self->mirror.now);
    return (spot){(float)at.x, (float)at.y};
}
