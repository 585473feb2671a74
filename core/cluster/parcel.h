/* A parcel is one thing that a node sends another: a head, a key, something extra, and a body. All
 * nodes are little-endian, as game code's own structs assume too. */
#pragma once

#include "base/buffer.h"
#include "cluster/view.h"
#include "message/envelope.h"

typedef enum {
    /* These are for a core. */
    PARCEL_ENVELOPE,
    PARCEL_MARKER,    /* follows the last for a bucket's former owner, and comes back behind them */
    PARCEL_NAME_LOST, /* never crosses. to: an actor; body: the name that another has taken */
    PARCEL_MOVE,      /* from: a client; see moves.c */
    PARCEL_MOVED,     /* to: that client; from: its new id, or 0; token: whether it has lost its
 account; body: the address */

    /* These are for the node. */
    PARCEL_PING,
    PARCEL_GREETING, /* follows all that a new peer must know */
    PARCEL_NEW_VIEW, /* token: its version */
    PARCEL_NAME,     /* token: whether it is an account; body: a name_news */
    PARCEL_AUDIENCE, /* token: a topic's hash; opcode: its event, or 0; status: whether it has one
                      */
    PARCEL_IDS,      /* token: how many cores the sender has; body: ids to spawn with */
    PARCEL_INQUIRY,  /* token: its asker's; the answer has WAY_BACK and a status */
} parcel_type;

typedef enum {
    WAY_OUT,
    /* A request is only ever sent by its asker's node, which must answer it if the other dies. So
     * one for an actor that is elsewhere comes back, with its new address. */
    WAY_BACK,
    WAY_LOST, /* its node has died without confirming it */
} parcel_way;

typedef struct {
    uint32_t size; /* of the whole parcel */
    uint8_t type;
    uint8_t way;
    uint16_t node;   /* that it has come from, or 0 for this one */
    uint16_t bucket; /* or NO_BUCKET, if it goes by id */
    uint16_t key_size;
    uint16_t extra_size;

    /* As an envelope's. */
    uint16_t opcode;
    uint16_t status;
    uint16_t handler;
    uint32_t kind;
    uint64_t to;
    uint64_t from;
    uint64_t token;

    uint64_t epoch; /* of the bucket, as its sender knew it; or 0 */
} parcel_head;

typedef struct {
    parcel_head head;
    tyd_bytes key;
    tyd_bytes extra; /* see packing.c */
    tyd_bytes body;
} parcel;

/* A report has a whole transaction's changes, and a spawn both state and an argument. */
#define PARCEL_MAX (3 * TYD_BODY_MAX)

static inline parcel parcel_of(parcel_type type, uint64_t token, tyd_bytes body) {
    return (parcel){{.type = (uint8_t)type, .bucket = NO_BUCKET, .token = token}, .body = body};
}

static inline size_t parcel_size(const parcel *self) {
    return sizeof self->head + self->key.size + self->extra.size + self->body.size;
}

/* False if memory runs out. */
static inline bool parcel_append(buffer *all, heap *memory, const parcel *self) {
    parcel_head head = self->head;
    head.size = (uint32_t)parcel_size(self);
    head.key_size = (uint16_t)self->key.size;
    head.extra_size = (uint16_t)self->extra.size;
    char *room = buffer_extend(all, memory, head.size);
    if (!room) return false;
    room = mempcpy(room, &head, sizeof head);
    if (self->key.size > 0) room = mempcpy(room, self->key.data, self->key.size);
    if (self->extra.size > 0) room = mempcpy(room, self->extra.data, self->extra.size);
    if (self->body.size > 0) memcpy(room, self->body.data, self->body.size);
    return true;
}

/* Takes the first off some bytes. TYD_NOT_FOUND if it is not all there, TYD_INVALID. */
static inline tyd_status parcel_next(tyd_bytes *rest, parcel *self) {
    if (rest->size < sizeof self->head) return TYD_NOT_FOUND;
    const parcel_head *head = memcpy(&self->head, rest->data, sizeof self->head);
    size_t front = sizeof *head + head->key_size + head->extra_size;
    if (head->size < front || head->size > PARCEL_MAX || head->kind >= KINDS ||
        (head->bucket >= BUCKETS && head->bucket != NO_BUCKET))
        return TYD_INVALID;
    if (rest->size < head->size) return TYD_NOT_FOUND;
    const char *start = rest->data;
    self->key = tyd_bytes_of(start + sizeof *head, head->key_size);
    self->extra = tyd_bytes_of(start + sizeof *head + head->key_size, head->extra_size);
    self->body = tyd_bytes_of(start + front, head->size - front);
    *rest = tyd_bytes_of(start + head->size, rest->size - head->size);
    return TYD_OK;
}

/* Declares `each`, for every parcel of a buffer that stays as it is meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_PARCEL(each, all)                                                              \
    for (tyd_bytes each##_rest = buffer_bytes(all); each##_rest.size > 0; each##_rest.size = 0) \
        for (parcel each; parcel_next(&each##_rest, &each) == TYD_OK;)
/* NOLINTEND(bugprone-macro-parentheses) */
