/* Decodes frames, and keeps what the tests look at. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OP_GOODBYE = 5 };

static void set_text(text into, const char *value) {
    if (snprintf(into, sizeof(text), "%s", value) >= (int)sizeof(text)) abort();
}

static void forget(guest *self, uint64_t id) {
    for (size_t i = 0; i < self->unit_count; i++) {
        if (self->units[i].id == id) self->units[i] = self->units[--self->unit_count];
    }
}

static void see_unit(guest *self, const Unit *shown) {
    forget(self, shown->id);
    if (shown->is_gone) return;
    if (self->unit_count == sizeof self->units / sizeof *self->units) abort();
    sighted *unit = &self->units[self->unit_count++];
    *unit = (sighted){.id = shown->id,
                      .at = {shown->x, shown->y},
                      .speed = shown->speed,
                      .hp = shown->hp,
                      .max_hp = shown->max_hp};
    set_text(unit->name, shown->name);
    set_text(unit->state, shown->state);
    for (size_t i = 0, used = 0; i < shown->n_buffs; i++)
        used += (size_t)snprintf(unit->buffs + used, sizeof unit->buffs - used, "%s ",
                                 shown->buffs[i]->name);
}

static void see_news(guest *self, const News *news) {
    for (size_t i = 0; i < news->n_units; i++) see_unit(self, news->units[i]);
    for (size_t i = 0; i < news->n_blows; i++) self->hp_change += news->blows[i]->hp_change;
    self->casts += news->n_casts;
}

static void see_zone(guest *self, const Zone *zone) {
    self->body = zone->body;
    set_text(self->zone, zone->name);
    self->unit_count = 0;
}

static void see_sheet(guest *self, const Sheet *sheet) {
    if (sheet->n_worn != LIMIT__SLOTS || sheet->n_bag != LIMIT__BAG_SIZE) abort();
    self->kills = sheet->kills;
    self->kills_today = sheet->kills_today;
    for (size_t i = 0; i < sheet->n_worn; i++) set_text(self->worn[i], sheet->worn[i]->name);
    for (size_t i = 0; i < sheet->n_bag; i++) set_text(self->bag[i], sheet->bag[i]->name);
}

static void see_ground(guest *self, const Ground *ground) {
    self->loot = ground->n_loot > 0 ? ground->loot[ground->n_loot - 1]->id : 0;
}

static void see_chat(guest *self, const Chat *chat) {
    size_t used = strlen(self->chat);
    if (snprintf(self->chat + used, sizeof self->chat - used, "%s: %s\n", chat->name, chat->line) <
        0)
        abort();
}

static const ProtobufCMessageDescriptor *type_of(uint16_t opcode) {
    switch (opcode) {
    case CHARACTER_LOG_IN_OPCODE: return &log_in_reply__descriptor;
    case SKILLS_OPCODE: return &skills__descriptor;
    case ZONE_OPCODE: return &zone__descriptor;
    case NEWS_OPCODE: return &news__descriptor;
    case SHEET_OPCODE: return &sheet__descriptor;
    case GROUND_OPCODE: return &ground__descriptor;
    case CHAT_OPCODE: return &chat__descriptor;
    default: return NULL;
    }
}

/* Not from malloc, which tests/allocations makes fail. */
static max_align_t room[1 << 12];

static void *take_room(void *used, size_t size) {
    size_t *count = used, start = *count;
    *count += size / sizeof *room + 1;
    return *count <= sizeof room / sizeof *room ? &room[start] : NULL;
}

static void leave_room(void *used, void *part) {}

static tyd_status see(guest *self, tyd_frame frame) {
    const ProtobufCMessageDescriptor *type = frame.status == TYD_OK ? type_of(frame.opcode) : NULL;
    self->may_be_in |= frame.opcode == CHARACTER_LOG_IN_OPCODE && frame.status == TYD_NO_MEMORY;
    if (!type) return frame.body.size == 0 ? TYD_OK : TYD_INVALID;
    ProtobufCAllocator allocator = {take_room, leave_room, &(size_t){0}};
    const void *message =
        protobuf_c_message_unpack(type, &allocator, frame.body.size, frame.body.data);
    if (!message || ((const ProtobufCMessage *)message)->n_unknown_fields > 0) return TYD_INVALID;
    bool is_ahead_of_login_reply = !frame.request && !self->realm && !self->may_be_in;
    if (is_ahead_of_login_reply) return TYD_INVALID;
    switch (frame.opcode) {
    case CHARACTER_LOG_IN_OPCODE: self->realm = ((const LogInReply *)message)->realm; break;
    case ZONE_OPCODE: see_zone(self, message); break;
    case NEWS_OPCODE: see_news(self, message); break;
    case SHEET_OPCODE: see_sheet(self, message); break;
    case GROUND_OPCODE: see_ground(self, message); break;
    case CHAT_OPCODE: see_chat(self, message); break;
    default: break;
    }
    return TYD_OK;
}

tyd_status guest_take(guest *self, tyd_frame frame) {
    if (frame.request) {
        self->answered++;
        self->status = frame.status;
    }
    if (frame.opcode != OP_GOODBYE || frame.status != TYD_OK) return see(self, frame);
    tyd_reader body = tyd_reader_of(frame.body);
    self->parting = (uint16_t)(tyd_read_u32(&body) >> 16);
    return tyd_reader_finish(&body);
}

const sighted *seen(const guest *self, const char *name) {
    for (size_t i = 0; i < self->unit_count; i++) {
        if (strcmp(self->units[i].name, name) == 0) return &self->units[i];
    }
    return NULL;
}
