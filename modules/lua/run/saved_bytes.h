/* One field of the running actor's saved message, as C has it, to and from bytes. */
#pragma once

#include "persist/state.h"
#include "run/state.h"

static inline struct saved_message *saved_bytes_message(const struct run *run) {
    return &record_of(run->ctx)->messages[run->ctx->handler->part];
}

/* The descriptor of a message that has only this field. */
ProtobufCMessageDescriptor saved_bytes_view(const struct run *run,
                                            const ProtobufCFieldDescriptor *field);

/* Pushes what holds the bytes. */
tyd_bytes saved_bytes_push(lua_State *L, const struct run *run,
                           const ProtobufCMessageDescriptor *view);

void saved_bytes_store(lua_State *L, const struct run *run, const ProtobufCFieldDescriptor *field,
                       tyd_bytes bytes);
