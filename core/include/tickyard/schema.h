/* Protocol Buffers messages as bodies. `tickyard gen` turns a .proto file into typed handlers and
 * calls, which are built on this. */
#ifndef TICKYARD_SCHEMA_H
#define TICKYARD_SCHEMA_H

#include <tickyard/message.h>

struct ProtobufCBinaryData;
struct ProtobufCMessage;
struct ProtobufCMessageDescriptor;

/* What the running handler has been given, apart from a decoded body: its client, sender, timer and
 * so on. NULL in a hook. */
TYD_API const tyd_msg *tyd_message(const tyd_ctx *ctx);

/* The calls below give memory that lasts until the handler returns, for a reply, a push, or the
 * saved state (see saved.h), but not for an actor's own state. One handler may take 64 MiB. If it
 * has run out, a typed handler fails and a persistent actor's is undone, whatever it returns. */

/* Sets a text, which may be an item of a list, to a copy of `value`. TYD_INVALID unless that is
 * UTF-8 with no zero byte. */
TYD_API tyd_status tyd_set_text(tyd_ctx *ctx, char **text, tyd_bytes value);
TYD_API tyd_status tyd_set_bytes(tyd_ctx *ctx, struct ProtobufCBinaryData *bytes, tyd_bytes value);

/* Adds an item to the end of a repeated field. In a list of messages it gives the new message, and
 * in any other a pointer to the item, which is 0 or empty. NULL after an error. */
#define TYD_APPEND(ctx, message, field) tyd_append((ctx), &(message)->base, &(message)->field)

/* Gives the message in a field, and first makes it if there is none. In a oneof of several, set the
 * case first: it then makes a new one. NULL after an error. */
#define TYD_NESTED(ctx, message, field) tyd_nested((ctx), &(message)->base, &(message)->field)

/* Takes one item out of a repeated field, and keeps the others in order. False if there is none. */
#define TYD_REMOVE(ctx, message, field, index) \
    tyd_remove((ctx), &(message)->base, &(message)->field, (index))

/* For the body of a timer, an event, an ask or a kept request's answer. TYD_INVALID, with a line in
 * the log, for a text that is not UTF-8, a list with a NULL item, or nesting over 32 deep.
 * TYD_NO_MEMORY. */
TYD_API tyd_status tyd_encode(tyd_ctx *ctx, const struct ProtobufCMessage *message,
                              tyd_bytes *body);

/* Checks and decodes a body as a typed handler's is for a client. NULL if it is refused, which is
 * logged, or if memory runs out. */
TYD_API void *tyd_decode(tyd_ctx *ctx, const struct ProtobufCMessageDescriptor *descriptor,
                         tyd_bytes body);

/* The rest is for the macros above, and for generated code. */

TYD_API void *tyd_append(tyd_ctx *ctx, struct ProtobufCMessage *message, void *field);
TYD_API void *tyd_nested(tyd_ctx *ctx, struct ProtobufCMessage *message, void *field);
TYD_API bool tyd_remove(tyd_ctx *ctx, struct ProtobufCMessage *message, void *field, size_t index);

typedef void tyd_typed_fn(void);

/* An rpc, or a push. A descriptor is NULL for google.protobuf.Empty. */
typedef struct tyd_method {
    const char *name;   /* "Town.Build", or the name of a push's message */
    const char *origin; /* "town.proto:12" */
    uint16_t opcode;
    const struct ProtobufCMessageDescriptor *request;
    const struct ProtobufCMessageDescriptor *reply;
    /* Calls `fn` as the type that it really has. NULL for a push. */
    tyd_status (*invoke)(tyd_typed_fn *fn, tyd_ctx *ctx, void *state, const void *request,
                         void *reply);
    /* A message that is shown on units counts as a push. These are the numbers of its fields that
     * only a unit's own client is told. */
    bool is_unit_fields;
    TYD_LIST_OF(uint32_t) owner_only;
    tyd_duration timeout; /* of a call; default: the `request_timeout` limit */
    bool never_from_client;
} tyd_method;

/* One .proto file. */
typedef struct tyd_schema {
    const char *file;
    TYD_LIST_OF(tyd_method) methods;
    tyd_bytes descriptors; /* a FileDescriptorSet of it and its imports */
} tyd_schema;

/* It does not compile unless the function has just that type. */
#ifdef __cplusplus
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a type */
#define TYD_PRIVATE_TYPED(type, fn) reinterpret_cast<tyd_typed_fn *>(static_cast<type *>(fn))
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type can have none */
#define TYD_PRIVATE_TYPED(type, fn) ((tyd_typed_fn *)_Generic((fn), type * : (fn)))
#endif

/* An actor, or with a `type`, the persistent one that has that key. */
typedef struct tyd_target {
    tyd_actor actor;
    const char *type;
    tyd_bytes key;
} tyd_target;

struct tyd_group;

/* Each has the errors of tyd_encode, and of the plain call of that name. A reply that does not
 * decode gives TYD_INVALID. `reply` is NULL, or the address of a pointer to a message. */
TYD_API tyd_status tyd_method_send(tyd_ctx *ctx, const tyd_method *method, const tyd_target *to,
                                   const void *request);
TYD_API tyd_status tyd_method_call(tyd_ctx *ctx, const tyd_method *method, const tyd_target *to,
                                   const void *request, void *reply);
TYD_API tyd_status tyd_method_push(tyd_ctx *ctx, const tyd_method *method, tyd_client client,
                                   const void *message);
TYD_API tyd_status tyd_method_broadcast(tyd_ctx *ctx, const tyd_method *method,
                                        const struct tyd_group *group, const void *message);

#endif
