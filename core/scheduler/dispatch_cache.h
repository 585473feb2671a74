/* A core's cache of which handler takes an opcode, and with what small bodies. It is indexed by the
 * opcode alone, so a send reads it while its actor is still being fetched. The type's own table is
 * three dependent reads further on. */
#pragma once

#include "catalog/catalog.h"
#include "message/envelope.h"

enum { DISPATCH_CACHE_SIZE = 256 };

struct dispatch_entry {
    const struct actor_type *type;
    uint32_t sizes; /* a bit for each, up to INLINE_BODY_MAX */
    uint16_t opcode;
    uint16_t handler;
};

static inline bool dispatch_entry_is_for(const struct dispatch_entry *self,
                                         const struct actor_type *type, uint16_t opcode) {
    return LIKELY(self->type == type) && LIKELY(self->opcode == opcode);
}

static inline bool dispatch_entry_takes(const struct dispatch_entry *self, size_t inline_size) {
    return self->sizes >> inline_size & 1;
}

static inline struct dispatch_entry
dispatch_entry_of(const struct handler *handlers, const struct actor_type *type, uint16_t opcode) {
    struct dispatch_entry self = {type, 0, opcode, type_handler(type, opcode)};
    const struct handler *handler = &handlers[self.handler];
    if (self.handler != NO_HANDLER && handler->min_size <= INLINE_BODY_MAX)
        self.sizes =
            (2U << MIN(handler->max_size, (uint32_t)INLINE_BODY_MAX)) - (1U << handler->min_size);
    return self;
}
