/* Decodes frames, and keeps what the tests look at. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tickyard/mail.tyd.h"
#include "tickyard/trade.tyd.h"

enum { OP_GOODBYE = 5 };

static void set_text(text into, const char *value) {
    if (snprintf(into, sizeof(text), "%s", value) >= (int)sizeof(text)) abort();
}

static void read_text(tyd_reader *content, text into) {
    tyd_bytes name = read_sized(content);
    snprintf(into, sizeof(text), "%.*s", (int)name.size, name.size ? (const char *)name.data : "");
}

static void see_buffs(sighted *unit, tyd_reader *content) {
    unit->buffs[0] = 0;
    for (size_t used = 0; content->left > 0; read_varint(content), read_signed(content)) {
        text name;
        read_text(content, name);
        used += (size_t)snprintf(unit->buffs + used, sizeof unit->buffs - used, "%s ", name);
    }
}

static void see_part(mirror *all, const mirrored *shown, part_kind kind, tyd_reader *content) {
    guest *self = (guest *)(void *)((char *)all - offsetof(guest, mirror));
    sighted *unit = &self->places[shown - self->mirrored];
    text stat;
    switch (kind) {
    case PART_IDENTITY:
        *unit = (sighted){.id = tyd_read_u64(content)};
        read_text(content, unit->name);
        break;
    case PART_MIND: read_text(content, unit->state); break;
    case PART_BUFFS: see_buffs(unit, content); break;
    case PART_STAT:
        read_text(content, stat);
        if (strcmp(stat, "speed") == 0) unit->speed = (float)read_signed(content) / 1000;
        break;
    case PART_FIELD: /* the one of Hero: its numbers, its tag, and the name */
        for (int i = 0; i < 3; i++) read_varint(content);
        read_text(content, unit->name);
        break;
    case PART_BLOW:
        read_varint(content);
        self->hp_change += read_signed(content);
        break;
    case PART_SKILL: self->casts++; break;
    default: break;
    }
}

void guest_wait(guest *self, int64_t ms) {
    self->mirror.now += ms;
    self->unit_count = 0;
    for (size_t i = 0; i < self->mirror.used; i++) {
        const mirrored *shown = &self->mirrored[i];
        if (!shown->handle) continue;
        sighted *unit = &self->units[self->unit_count++];
        *unit = self->places[i];
        unit->at = mirrored_position(shown, self->mirror.now);
        unit->hp = (uint32_t)shown->hp;
        unit->max_hp = (uint32_t)shown->max_hp;
        if (shown->handle == self->mirror.own_handle) self->body = shown->id;
    }
}

tyd_status guest_knock(guest *self, const char *name, uint32_t realm) {
    const wish steps[] = {to_register(name), to_log_in(name), to_enter(realm)};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        TYD_TRY(wish_send(self->client, self->asked + 1, steps[i]));
        self->asked++;
    }
    return TYD_OK;
}

void guest_answer(guest *self) {
    tyd_frame answer = {TYD_OP_VIEW_ANSWER, .body = TYD_BODY(self->mirror.answer)};
    self->view_answers += tyd_sim_send(self->client, answer) == TYD_OK;
}

static tyd_status see_view(guest *self, tyd_bytes frame) {
    self->mirror.units = self->mirrored;
    self->mirror.room = GUEST_UNITS;
    self->mirror.on_part = see_part;
    if (!(self->realm || self->may_be_in) || !mirror_take(&self->mirror, frame)) return TYD_INVALID;
    if (self->mirror.must_answer) guest_answer(self);
    guest_wait(self, 0);
    return TYD_OK;
}

static void see_zone(guest *self, const Zone *zone) {
    self->wall_count = zone->n_walls;
    set_text(self->zone, zone->name);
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

static void see_chat(guest *self, const Chat__Line *line) {
    size_t used = strlen(self->chat);
    if (snprintf(self->chat + used, sizeof self->chat - used, "%s: %s\n", line->from_name,
                 line->text) < 0)
        abort();
}

static const ProtobufCMessageDescriptor *type_of(uint16_t opcode) {
    switch (opcode) {
    case ACCOUNTS_REGISTER_OPCODE:
    case ACCOUNTS_LOG_IN_OPCODE:
    case ACCOUNTS_LOG_IN_AS_GUEST_OPCODE: return &accounts__session__descriptor;
    case TRADE_INVITATION_OPCODE: return &trade__trade_invitation__descriptor;
    case TRADE_VIEW_OPCODE: return &trade__trade_view__descriptor;
    case MAIL_NEWS_OPCODE: return &mail__mail_news__descriptor;
    case CHARACTER_ENTER_OPCODE: return &enter_reply__descriptor;
    case SKILLS_OPCODE: return &skills__descriptor;
    case ZONE_OPCODE: return &zone__descriptor;
    case SHEET_OPCODE: return &sheet__descriptor;
    case GROUND_OPCODE: return &ground__descriptor;
    case LINE_OPCODE: return &chat__line__descriptor;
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

static bool is_of_service(tyd_frame frame) {
    return frame.opcode >= ACCOUNTS_REGISTER_OPCODE && frame.opcode < COMBAT_MOVE_OPCODE;
}

static void see_service(guest *self, uint16_t opcode, const void *message) {
    switch (opcode) {
    case LINE_OPCODE: see_chat(self, message); break;
    case TRADE_INVITATION_OPCODE:
        self->trade = ((const Trade__TradeInvitation *)message)->trade;
        break;
    case TRADE_VIEW_OPCODE:
        self->trade = ((const Trade__TradeView *)message)->trade;
        self->trade_revision = ((const Trade__TradeView *)message)->revision;
        break;
    case MAIL_NEWS_OPCODE: self->letters = ((const Mail__MailNews *)message)->letters; break;
    default: set_text(self->account, ((const Accounts__Session *)message)->account); break;
    }
}

static tyd_status see(guest *self, tyd_frame frame) {
    const ProtobufCMessageDescriptor *type = frame.status == TYD_OK ? type_of(frame.opcode) : NULL;
    self->may_be_in |= frame.opcode == CHARACTER_ENTER_OPCODE && frame.status == TYD_NO_MEMORY;
    if (!type) return frame.body.size == 0 || is_of_service(frame) ? TYD_OK : TYD_INVALID;
    ProtobufCAllocator allocator = {take_room, leave_room, &(size_t){0}};
    const void *message =
        protobuf_c_message_unpack(type, &allocator, frame.body.size, frame.body.data);
    if (!message || ((const ProtobufCMessage *)message)->n_unknown_fields > 0) return TYD_INVALID;
    if (is_of_service(frame)) {
        see_service(self, frame.opcode, message);
        return TYD_OK;
    }
    bool is_ahead_of_entry = !frame.request && !self->realm && !self->may_be_in;
    if (is_ahead_of_entry) return TYD_INVALID;
    switch (frame.opcode) {
    case CHARACTER_ENTER_OPCODE: self->realm = ((const EnterReply *)message)->realm; break;
    case ZONE_OPCODE: see_zone(self, message); break;
    case SHEET_OPCODE: see_sheet(self, message); break;
    case GROUND_OPCODE: see_ground(self, message); break;
    default: break;
    }
    return TYD_OK;
}

tyd_status guest_take(guest *self, tyd_frame frame) {
    self->answered += frame.request != 0;
    if (frame.request && frame.request == self->asked) self->status = frame.status;
    if (frame.request && is_of_service(frame)) {
        if (frame.body.size > sizeof self->reply) abort();
        self->reply_size = frame.body.size;
        if (frame.body.size > 0) memcpy(self->reply, frame.body.data, frame.body.size);
    }
    if (frame.opcode == TYD_OP_VIEW) return see_view(self, frame.body);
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
