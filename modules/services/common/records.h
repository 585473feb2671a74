/* Messages in the store, each under a prefix and an id. All these calls await. */
#pragma once

#include <tickyard/tickyard.h>

typedef struct {
    const char *prefix; /* such as "party/of/" */
    const struct ProtobufCMessageDescriptor *descriptor;
} record_kind;

/* `message` is the address of a pointer. The record lasts until the handler returns, and may be
 * changed. If there is none, it is empty. */
tyd_status record_get(tyd_ctx *ctx, const record_kind *kind, const char *id, void *message);

/* An empty one is deleted. */
tyd_status record_put(tyd_ctx *ctx, const record_kind *kind, const char *id, const void *message);
tyd_status record_delete(tyd_ctx *ctx, const record_kind *kind, const char *id);
