/* Keeps a unit's parts side by side in one block. */
#include "view/parts.h"

#include "common/array.h"

const struct part *parts_find(const struct parts *self, uint64_t key) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->items[i].key == key) return &self->items[i];
    }
    return NULL;
}

static bool make_room(struct parts *self, size_t more) {
    if (self->size + more <= self->capacity) return true;
    size_t capacity = MAX(2 * self->capacity, self->size + more);
    uint8_t *bytes = realloc(self->bytes, capacity);
    if (!bytes) return false;
    self->bytes = bytes;
    self->capacity = capacity;
    return true;
}

bool parts_set(struct parts *self, struct part part, tyd_bytes content) {
    uint8_t room[1 + VARINT_MAX];
    tyd_writer head = tyd_writer_of(room, sizeof room);
    tyd_write_u8(&head, part.kind);
    write_varint(&head, content.size);
    part.size = (uint32_t)(head.size + content.size);

    size_t index = 0, offset = 0;
    while (index < self->count && self->items[index].key < part.key)
        offset += self->items[index++].size;
    bool is_new = index == self->count || self->items[index].key != part.key;
    struct part was = is_new ? (struct part){0} : self->items[index];
    if (was.size == part.size && was.is_owners == part.is_owners &&
        (content.size == 0 ||
         memcmp(self->bytes + offset + head.size, content.data, content.size) == 0))
        return true;
    if (!make_room(self, part.size - MIN(part.size, was.size)) ||
        (is_new && !ARRAY_EXTEND(self->items, self->count)))
        return false;

    uint8_t *at = self->bytes + offset;
    if (part.size != was.size)
        memmove(at + part.size, at + was.size, self->size - offset - was.size);
    memcpy(at, room, head.size);
    if (content.size > 0) memcpy(at + head.size, content.data, content.size);
    self->size = self->size - was.size + part.size;
    if (is_new)
        memmove(self->items + index + 1, self->items + index,
                (self->count++ - index) * sizeof part);
    self->items[index] = part;
    for (size_t i = part.is_owners; i < 2; i++) self->rounds[i] = MAX(self->rounds[i], part.round);
    return true;
}

void parts_drop(struct parts *self, bool (*is_over)(const struct part *part, uint64_t bound),
                uint64_t bound) {
    size_t count = self->count;
    self->count = self->size = 0;
    for (size_t i = 0, offset = 0; i < count; offset += self->items[i++].size) {
        struct part each = self->items[i];
        if (is_over(&each, bound)) continue;
        memmove(self->bytes + self->size, self->bytes + offset, each.size);
        self->items[self->count++] = each;
        self->size += each.size;
    }
}

tyd_bytes parts_content(const struct parts *self, size_t index) {
    const uint8_t *at = self->bytes;
    for (size_t i = 0; i < index; i++) at += self->items[i].size;
    tyd_reader reader = tyd_reader_of(tyd_bytes_of(at + 1, self->items[index].size - 1));
    return read_sized(&reader);
}

void parts_write(const struct parts *self, uint64_t told, bool is_owner, tyd_writer *out) {
    for (size_t i = 0, offset = 0; i < self->count; offset += self->items[i++].size) {
        const struct part *each = &self->items[i];
        if (each->round > told && (is_owner || !each->is_owners))
            tyd_write_bytes(out, tyd_bytes_of(self->bytes + offset, each->size));
    }
}

void parts_free(struct parts *self) {
    free(self->items);
    free(self->bytes);
    *self = (struct parts){0};
}
