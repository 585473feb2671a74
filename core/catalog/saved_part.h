/* Checks what one module declares about its saved message in an actor type. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <string.h>

#include "catalog/catalog.h"

/* How deep messages may nest, and how many fields one may have with all those that it nests. */
enum { SAVED_DEPTH_MAX = 32, SAVED_FIELDS_MAX = 4096 };

/* Two views of one message, for encoding. Together they have each field once. */
struct saved_halves {
    ProtobufCMessageDescriptor prompt;
    ProtobufCMessageDescriptor lazy;
    ProtobufCFieldDescriptor fields[];
};

/* For a part that is about to be added to the type. TYD_INVALID. */
tyd_status saved_part_check(const struct catalog *catalog, const struct actor_type *type,
                            const struct module *module, const tyd_actor_def *def,
                            tyd_error *error);

static inline bool field_is_among(const char *const *names, size_t count,
                                  const ProtobufCFieldDescriptor *field) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(names[i], field->name) == 0) return true;
    }
    return false;
}

/* For a top-level field, once the part's names have passed the check. */
static inline bool saved_part_is_secret(const tyd_actor_def *def,
                                        const ProtobufCFieldDescriptor *field) {
    return field_is_among(def->secret.items, def->secret.count, field);
}

/* Gives a part that has lazy fields its halves. False if memory runs out. */
bool saved_part_split(struct actor_part *part);

/* The messages that enclose one, innermost first. */
typedef struct nesting {
    const ProtobufCMessageDescriptor *message;
    const struct nesting *outer;
} nesting;

/* How many steps out the same message is, from 1, or 0 if it is not there. */
static inline unsigned nesting_find(const nesting *self,
                                    const ProtobufCMessageDescriptor *message) {
    for (unsigned steps = 1; self; self = self->outer, steps++) {
        if (self->message == message) return steps;
    }
    return 0;
}
