/* Takes a view's frames in order, and applies their records. */
#include "bots/mirror.h"

#include "common/check.h"

static mirrored *find(const mirror *self, uint32_t handle) {
    for (size_t i = 0; i < self->used; i++) {
        if (self->units[i].handle == handle) return &self->units[i];
    }
    return NULL;
}

const mirrored *mirror_by_handle(const mirror *self, uint32_t handle) {
    return handle ? find(self, handle) : NULL;
}

const mirrored *mirror_by_id(const mirror *self, uint64_t id) {
    for (size_t i = 0; i < self->used; i++) {
        if (self->units[i].handle && self->units[i].id == id) return &self->units[i];
    }
    return NULL;
}

static mirrored *add(mirror *self, uint32_t handle) {
    mirrored *unit = find(self, 0);
    if (!unit && self->used < self->room) unit = &self->units[self->used++];
    if (unit) *unit = (mirrored){.handle = handle};
    return unit;
}

static void read_lengths(tyd_reader *content, float lengths[3]) {
    for (size_t i = 0; i < 3; i++) lengths[i] = (float)read_signed(content) / 1000;
}

static void apply(mirrored *unit, part_kind kind, tyd_reader content) {
    switch (kind) {
    case PART_GONE: unit->handle = 0; break;
    case PART_IDENTITY:
        unit->id = tyd_read_u64(&content);
        unit->is_monster = read_sized(&content).size > 0;
        break;
    case PART_MOTION:
        unit->began = read_signed(&content);
        read_lengths(&content, unit->from);
        unit->duration = (int64_t)read_varint(&content);
        read_lengths(&content, unit->change); /* past the end, each is 0 */
        break;
    case PART_HEALTH:
        unit->hp = (int64_t)read_varint(&content);
        unit->max_hp = (int64_t)read_varint(&content);
        break;
    default: break;
    }
}

static void read_record(mirror *self, tyd_reader *frame) {
    uint32_t handle = (uint32_t)read_varint(frame);
    mirrored *unit = tyd_reader_check(frame, handle != 0) ? find(self, handle) : NULL;
    for (part_kind kind; (kind = (part_kind)read_varint(frame)) != PART_END;) {
        tyd_reader content = tyd_reader_of(read_sized(frame));
        if (!unit && kind == PART_IDENTITY) unit = add(self, handle);
        if (!unit) continue;
        apply(unit, kind, content);
        if (self->on_part) self->on_part(self, unit, kind, &content);
    }
}

static bool takes(const mirror *self, uint8_t flags, uint32_t stream, uint32_t sequence) {
    bool is_own = self->stream == stream;
    if (flags & VIEW_IS_FRESH) return !is_own || is_later(sequence, self->sequence);
    if (flags & VIEW_ENDS) return is_own && is_later(sequence, self->sequence);
    return is_own && self->is_following && sequence == self->sequence + 1;
}

bool mirror_take(mirror *self, tyd_bytes body) {
    tyd_reader frame = tyd_reader_of(body);
    uint8_t flags = tyd_read_u8(&frame);
    uint32_t stream = (uint32_t)read_varint(&frame), sequence = (uint32_t)read_varint(&frame);
    int64_t now = read_signed(&frame);
    bool is_taken = frame.status == TYD_OK && takes(self, flags, stream, sequence);
    if (is_taken) {
        self->stream = stream;
        self->sequence = sequence;
        self->now = now;
        if (flags & (VIEW_IS_FRESH | VIEW_ENDS)) self->used = self->zone = self->own_handle = 0;
        if (flags & VIEW_IS_FRESH) {
            self->zone = tyd_read_u64(&frame);
            self->own_handle = (uint32_t)read_varint(&frame);
        }
        while (frame.left > 0 && frame.status == TYD_OK) read_record(self, &frame);
        self->is_following = frame.status == TYD_OK && !(flags & VIEW_ENDS);
    }
    tyd_writer answer = tyd_writer_of(self->answer, sizeof self->answer);
    tyd_write_u32(&answer, stream);
    tyd_write_u32(&answer, sequence);
    tyd_write_u8(&answer, is_taken && frame.status == TYD_OK);
    self->must_answer = flags & VIEW_ASKS;
    return frame.status == TYD_OK;
}

tyd_point mirrored_position(const mirrored *self, int64_t time) {
    double share = self->duration > 0 ? (double)(time - self->began) / (double)self->duration : 1;
    share = MIN(MAX(share, 0), 1);
    return (tyd_point){self->from[0] + self->change[0] * share,
                       self->from[1] + self->change[1] * share};
}
