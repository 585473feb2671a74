/* Carves memory from pieces that double in size. */
#include "base/scratch.h"

#include <stdlib.h>
#include <string.h>

#include "base/sanitizers.h"
#include "common/check.h"

enum { PIECE_MIN = 256, PIECE_KEPT_MAX = HAS_ADDRESS_SANITIZER ? 0 : 16 << 10 };

void *pieces_take(struct piece **pieces, size_t size) {
    struct piece *piece = *pieces;
    size = scratch_round(size);
    if (!piece || size > piece->size - piece->used) {
        size_t room = MAX(size, piece ? 2 * piece->size : PIECE_MIN);
        if (!(piece = malloc(sizeof *piece + room))) return NULL;
        *piece = (struct piece){*pieces, room, 0};
        *pieces = piece;
    }
    piece->used += size;
    return memset(piece->bytes + piece->used - size, 0, size);
}

void pieces_free(struct piece *first) {
    for (struct piece *next; first; first = next) {
        next = first->next;
        free(first);
    }
}

void *scratch_take(struct scratch *self, size_t size) {
    void *memory = size <= SCRATCH_MAX - self->taken ? pieces_take(&self->pieces, size) : NULL;
    if (memory) self->taken += (uint32_t)scratch_round(size);
    self->has_run_out |= !memory;
    return memory;
}

void scratch_give_back(struct scratch *self, const void *memory, size_t size) {
    struct piece *piece = self->pieces;
    size = scratch_round(size);
    if (!piece || size > piece->used || memory != piece->bytes + piece->used - size) return;
    piece->used -= size;
    self->taken -= (uint32_t)size;
    if (piece->used > 0 || piece->size <= PIECE_KEPT_MAX) return;
    self->pieces = piece->next;
    free(piece);
}

/* It comes before the items of a list that has grown. */
typedef struct {
    alignas(max_align_t) void *const *owner;
    size_t room;
} list_head;

static size_t room_of(const struct scratch *self, void *const *items) {
    for (const struct piece *piece = self->pieces; piece && *items; piece = piece->next) {
        const list_head *head = (const list_head *)((uintptr_t)*items - sizeof *head);
        if ((uintptr_t)head % alignof(list_head) == 0 && piece_has(piece, head) &&
            head->owner == items)
            return head->room;
    }
    return 0;
}

bool scratch_own_list(struct scratch *self, void **items, size_t count, size_t item_size) {
    if (count < room_of(self, items)) return true;
    size_t room = 2 * MIN(count, (size_t)SCRATCH_MAX) + 2;
    list_head *head = scratch_take(self, sizeof *head + room * item_size);
    if (!head) return false;
    if (*items) memcpy(head + 1, *items, count * item_size);
    *head = (list_head){items, room};
    *items = head + 1;
    return true;
}

void scratch_empty(struct scratch *self) {
    struct piece *kept = self->pieces;
    if (!kept || kept->size > PIECE_KEPT_MAX) {
        scratch_free(self);
        return;
    }
    pieces_free(kept->next);
    *kept = (struct piece){.size = kept->size};
    *self = (struct scratch){.pieces = kept};
}

void scratch_free(struct scratch *self) {
    pieces_free(self->pieces);
    *self = (struct scratch){0};
}
