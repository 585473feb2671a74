/* A decoded message that game code changes in place. It lies in one block beside a copy of itself,
 * so most handlers are found to have changed nothing by one comparison of bytes. */
#pragma once

#include <string.h>
#include <tickyard/body.h>

#include "base/scratch.h"
#include "catalog/saved_part.h"

/* Zero has no message. */
struct saved_message {
    ProtobufCMessage *root; /* and then its copy. It moves only for another build's descriptor */
    size_t root_size;
    struct piece *block;  /* what it points to, and then a copy; or NULL */
    struct scratch loose; /* taken or replaced since it was last settled */
    bool has_moved;       /* as of the last check, it points elsewhere than its copy does */
    bool is_new;          /* the store had none */
    bool is_left_out;     /* as its part is not running: the image keeps whatever it has of it */
};

void saved_message_free(struct saved_message *self);

/* Replaces its content. What it pointed to stays until it is settled. TYD_NO_MEMORY, and
 * TYD_INVALID for bytes that do not decode; each leaves it as it was, or empty if it had none. */
tyd_status saved_message_decode(struct saved_message *self,
                                const ProtobufCMessageDescriptor *descriptor, tyd_bytes bytes);

static inline bool saved_message_root_has_changed(const struct saved_message *self) {
    return memcmp(self->root, (char *)self->root + self->root_size, self->root_size) != 0;
}

/* Whether anything may have changed since it was last settled. */
static inline bool saved_message_is_touched(const struct saved_message *self) {
    const struct piece *block = self->block;
    return self->root &&
           (self->loose.pieces || saved_message_root_has_changed(self) ||
            (block && memcmp(block->bytes, block->bytes + block->used, block->used) != 0));
}

/* Readies it for encoding. Returns NULL, or what is wrong with `*culprit`. */
const char *saved_message_check(struct saved_message *self,
                                const ProtobufCFieldDescriptor **culprit);

/* Writes the prompt fields, or the lazy ones, of a message that has passed the check. */
void saved_message_encode(struct saved_message *self, const struct actor_part *part, bool is_lazy,
                          tyd_writer *writer);

/* Once no game code points into it. `encoded` is what it has now. TYD_NO_MEMORY leaves it empty. */
tyd_status saved_message_settle(struct saved_message *self, tyd_bytes encoded);
