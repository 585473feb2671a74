/* Reads frames as docs/arena.md describes them. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OP_GOODBYE = 5 };

static const char *read_text(tyd_reader *body, text into) {
    return tyd_read_text(body, into, sizeof(text));
}

static tyd_point read_point(tyd_reader *body) {
    float x = tyd_read_f32(body);
    return (tyd_point){x, tyd_read_f32(body)};
}

static void forget(guest *self, uint64_t id) {
    for (size_t i = 0; i < self->unit_count; i++) {
        if (self->units[i].id == id) self->units[i] = self->units[--self->unit_count];
    }
}

static void read_unit(guest *self, tyd_reader *body) {
    sighted unit = {.id = tyd_read_u64(body)};
    read_text(body, unit.name);
    read_text(body, unit.state);
    unit.at = read_point(body);
    read_point(body);
    unit.speed = tyd_read_f32(body);
    unit.hp = tyd_read_u32(body);
    unit.max_hp = tyd_read_u32(body);
    for (size_t count = tyd_read_u8(body), used = 0; count > 0; count--) {
        used += (size_t)snprintf(unit.buffs + used, sizeof unit.buffs - used, "%s ",
                                 read_text(body, (text){0}));
        tyd_read_bytes(body, 6);
    }
    forget(self, unit.id);
    if (self->unit_count == sizeof self->units / sizeof unit) abort();
    self->units[self->unit_count++] = unit;
}

static void read_record(guest *self, tyd_reader *body) {
    switch (tyd_read_u8(body)) {
    case NEWS_UNIT: read_unit(self, body); break;
    case NEWS_GONE: forget(self, tyd_read_u64(body)); break;
    case NEWS_BLOW: tyd_read_bytes(body, 20); break;
    case NEWS_CAST:
        tyd_read_bytes(body, 16);
        read_text(body, (text){0});
        break;
    default: tyd_reader_check(body, false);
    }
}

static void read_profile(guest *self, tyd_reader *body) {
    self->kills = tyd_read_u32(body);
    self->kills_today = tyd_read_u32(body);
    tyd_read_bytes(body, 12);
    for (size_t i = 0; i < SLOTS + BAG_SIZE; i++) {
        read_text(body, i < SLOTS ? self->worn[i] : self->bag[i - SLOTS]);
        tyd_read_bytes(body, 13);
    }
}

static void read_chat(guest *self, tyd_reader *body) {
    text name, line;
    read_text(body, name);
    read_text(body, line);
    size_t used = strlen(self->chat);
    if (snprintf(self->chat + used, sizeof self->chat - used, "%s: %s\n", name, line) < 0) abort();
}

/* One of the items that fill the rest of a push. */
static void read_item(guest *self, uint16_t opcode, tyd_reader *body) {
    if (opcode == PUSH_NEWS) {
        read_record(self, body);
        return;
    }
    if (opcode == PUSH_LOOT) self->loot = tyd_read_u32(body);
    if (opcode == PUSH_ZONE) tyd_read_u8(body);
    read_text(body, (text){0});
    tyd_read_bytes(body, opcode == PUSH_SKILLS ? 12 : 8);
}

tyd_status guest_take(guest *self, tyd_frame frame) {
    tyd_reader body = tyd_reader_of(frame.body);
    if (frame.request) {
        self->answered++;
        self->status = frame.status;
    }
    switch (frame.status == TYD_OK ? frame.opcode : 0) {
    case OP_GOODBYE: self->parting = (uint16_t)(tyd_read_u32(&body) >> 16); break;
    case OP_LOG_IN: self->realm = tyd_read_u16(&body); break;
    case PUSH_PROFILE: read_profile(self, &body); break;
    case PUSH_CHAT: read_chat(self, &body); break;
    case PUSH_LOOT: self->loot = 0; break;
    case PUSH_ZONE:
        self->body = tyd_read_u64(&body);
        read_text(&body, self->zone);
        self->unit_count = 0;
        break;
    default: break;
    }
    while (body.left > 0 && body.status == TYD_OK) read_item(self, frame.opcode, &body);
    return tyd_reader_finish(&body);
}

const sighted *seen(const guest *self, const char *name) {
    for (size_t i = 0; i < self->unit_count; i++) {
        if (strcmp(self->units[i].name, name) == 0) return &self->units[i];
    }
    return NULL;
}
