/* A core's cache of which handler takes an opcode, and with what small bodies. It is indexed by the
 * opcode alone, so a send reads it while its actor is still being fetched. The type's own table is
 * three dependent reads further on. */
#pragma once

#include "actor/catalog.h"
#include "actor/envelope.h"

enum { SHORTCUTS = 256 };

struct shortcut {
    const struct actor_type *type;
    uint32_t sizes; /* a bit for each, up to INLINE_BODY_MAX */
    uint16_t opcode;
    uint16_t handler;
};

static inline bool shortcut_is_for(const struct shortcut *self, const struct actor_type *type,
                                   uint16_t opcode) {
    return LIKELY(self->type == type) && LIKELY(self->opcode == opcode);
}

static inline bool shortcut_takes(const struct shortcut *self, size_t inline_size) {
    return self->sizes >> inline_size & 1;
}

static inline struct shortcut shortcut_of(const struct handler *handlers,
                                          const struct actor_type *type, uint16_t opcode) {
    struct shortcut self = {type, 0, opcode, type_handler(type, opcode)};
    const struct handler *handler = &handlers[self.handler];
    if (self.handler != NO_HANDLER && handler->min_size <= INLINE_BODY_MAX)
        self.sizes =
            (2U << MIN(handler->max_size, (uint32_t)INLINE_BODY_MAX)) - (1U << handler->min_size);
    return self;
}
