/* An envelope is one message on its way: one cache line, with a small body inside. */
#pragma once

#include <stdalign.h>
#include <string.h>
#include <tickyard/status.h>

#include "base/heap.h"
#include "message/shared_body.h"

/* Each kind says what `from` and `token` hold. */
typedef enum {
    /* These count in a mailbox's depth, and all but events against its limit. */
    KIND_SEND, /* from an actor or none */
    KIND_POST,
    KIND_LAST_PLAIN = KIND_POST,
    KIND_EVENT,        /* from an actor or none; token: the topic's key. The topic's event is in
                          `handler` until that is found, and then in `opcode` */
    KIND_POSTED_ASK,   /* from the id of the core where a thread waits; token: that wait's number */
    KIND_ASK,          /* from an actor; token: its deadline timer */
    KIND_CALL,         /* from an actor; token: its wait */
    KIND_SEND_WAITING, /* the same. It becomes a KIND_SEND once it has room */
    KIND_FRAME,        /* from a client; token: its request id */
    KIND_LAST_LIMITED = KIND_FRAME,
    /* These count too, but no mailbox refuses them. They are for persistent actors. */
    KIND_MAIL,       /* from an actor or none; token: as KIND_ASK, or 0; body: see mail.c */
    KIND_INNER_CALL, /* from an actor; token: the transaction that it is a part of */
    KIND_AGAIN,      /* handler: the one to run; body: a tyd_msg, and then its body */
    KIND_LAST_COUNTED = KIND_AGAIN,

    /* These have room of their own. */
    KIND_REPLY,  /* from the actor asked; token: the asker's deadline timer */
    KIND_TIMER,  /* token: the timer; handler: its own, or NO_HANDLER if it must be looked up */
    KIND_NOTICE, /* from the actor that was not reached; token: how many messages */
    KIND_GAP,    /* from: a subscription's scope; token: how many it has missed; body: the topic */
    KIND_START,  /* from the spawner; body: the argument */
    KIND_WAKE,   /* has a persistent actor start, and no more */
    KIND_REFIT,  /* runs the hooks that await, of extensions that a reload adds or retires */
    KIND_RETIRE, /* stops the actor once it has handled what came before */

    /* These are for the actor's core, not its mailbox. */
    KIND_STOP,
    KIND_RETURN,   /* ends a wait, which is its token */
    KIND_DRAIN,    /* from an actor; token: its wait */
    KIND_WITHDRAW, /* takes back what `from` and `token` wait with; status: an answer for it */
    KIND_WATCH,    /* as KIND_ASK */
    KIND_LEGACY,   /* from the actor that has handed over to this one; body: any name */
    KIND_TRACE,    /* from an id that leads here: see heirs.c */
    KIND_UNWATCH,  /* from the watcher; token: that of the watch */
    KIND_PROBE,    /* see deadlock.c */
    /* The token of each of these is a transaction. */
    KIND_REPORT,    /* from a member, or none for a key; body: changes; see transaction.h */
    KIND_TAKE_BACK, /* from an actor: has a member undo its latest call */
    KIND_DECISION,  /* status: TYD_OK to commit; from: the store's round to wait for, or 0 */

    /* These are for a core, and no actor that is there yet. */
    KIND_SPAWN, /* from the spawner; opcode: the type; see spawn.c for the rest */
    KIND_FIRST_FOR_CORE = KIND_SPAWN,
    KIND_HEIR_NEWS,    /* for an id that has handed over; from: where it leads now, or none */
    KIND_PUBLISH,      /* as KIND_EVENT; opcode: the topic's event */
    KIND_LOSS,         /* the same, but `from` is how many were lost on the way */
    KIND_POSTED_REPLY, /* token: that of the KIND_POSTED_ASK */

    KIND_UNPIN, /* token: an id in the directory. It follows what needed the pin */
    /* These never leave a transaction's output. */
    KIND_STARTED,     /* token: a timer or a watch, or 0 */
    KIND_SUBSCRIBED,  /* from: the subscription's scope; opcode and token: the topic */
    KIND_JOB,         /* token: the job's address */
    KIND_ANSWERED,    /* token: a kept request, which has its answer */
    KIND_EARLY_MAIL,  /* mail that has been handled as a call: see inside.c */
    KIND_EARLY_REPLY, /* a KIND_REPLY to such mail */
    /* These are for a client. */
    KIND_RESPONSE, /* token: see response_token */
    KIND_FIRST_FOR_CLIENT = KIND_RESPONSE,
    KIND_PUSH,  /* from an actor or none */
    KIND_BIND,  /* from an actor or none; token: the actor to bind; handler: its type; body: any
                   id that it must be bound to */
    KIND_KICK,  /* from an actor or none; token: the status; handler: the tyd_parting */
    KIND_LOGIN, /* from an actor or none; body: any struct login; handler: the tyd_second_login */
    KIND_JOIN,  /* from an actor or none; token: the group's key; handler: its kind; with a body, it
                   is a switch */
    KIND_LEAVE, /* the same, with no body */
    KIND_BROADCAST, /* the same, for all the members on a core */
    KIND_MAKE_ROOM, /* there are too many clients, and this core has some that have dropped */
    KIND_ADOPT,     /* token: a connection's file descriptor; body: nothing, or see
                       connection_transfer.c */
} envelope_kind;

enum { KINDS = KIND_ADOPT + 1 };

/* With the `tier` of a KIND_INNER_CALL whose transaction has crossed between nodes on its way. */
enum { TIER_IS_FAR = 1 << 7 };

/* The opcode of a KIND_WAKE from a bound client's node, which keeps the actor in memory. */
enum { WAKE_TO_HOLD = 1 };

enum { INLINE_BODY_MAX = 24, BODY_IS_SHARED = UINT8_MAX - 1, BODY_IS_OUTSIDE = UINT8_MAX };

struct envelope {
    struct envelope *next;
    union {
        uint64_t to;
        tyd_time queued_at; /* in its place, while it is in a mailbox */
    };
    union {
        char inside[INLINE_BODY_MAX];
        struct {
            void *data; /* from a heap, unless it is shared */
            size_t size;
            struct body_share *share;
        } outside;
    } body;
    uint64_t from;
    uint64_t token;
    uint8_t kind;
    uint8_t size; /* of body.inside, or else BODY_IS_OUTSIDE or BODY_IS_SHARED */
    uint16_t opcode;
    union {
        uint16_t status; /* of an answer or a notice */
        struct {
            /* It may wait for room and pass the `crossing` limit: it is awaited, or is sent as
             * shutdown stops actors, when nobody can try again. */
            bool is_patient;
            union {
                uint8_t tier;          /* awaited: how far into the reserve of stacks it may go */
                bool has_room;         /* a send or an ask: a full mailbox takes it too */
                bool is_in_backlog;    /* an event: see ring_backlog.h */
                bool is_counted_early; /* a join: see groups.c */
            };
        };
    };
    uint16_t handler; /* found on delivery */
};

_Static_assert(sizeof(struct envelope) == CACHE_LINE, "an envelope is one cache line");
_Static_assert(offsetof(struct envelope, body) % alignof(max_align_t) == 0, "bodies are aligned");

static inline tyd_bytes envelope_body(const struct envelope *envelope) {
    if (LIKELY(envelope->size <= INLINE_BODY_MAX)) {
        return (tyd_bytes){envelope->body.inside, envelope->size};
    }
    return (tyd_bytes){envelope->body.outside.data, envelope->body.outside.size};
}

/* The memory that it takes. */
static inline size_t envelope_bytes(const struct envelope *envelope) {
    return sizeof *envelope + (envelope->size > INLINE_BODY_MAX ? envelope->body.outside.size : 0);
}

/* Copies up to INLINE_BODY_MAX bytes without a call, in pieces that may overlap. */
static ALWAYS_INLINE void envelope_fill_inside(struct envelope *envelope, tyd_bytes body) {
    char *to = envelope->body.inside;
    const char *from = body.data;
    size_t size = body.size;
    envelope->size = (uint8_t)size;
    if (LIKELY(size >= 8)) {
        memcpy(to, from, 8);
        if (size > 16) memcpy(to + 8, from + 8, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

static inline bool body_is_valid(tyd_bytes body) {
    return body.size <= TYD_BODY_MAX && (body.data || body.size == 0);
}

/* Gives an envelope without a body room for one. NULL if memory runs out. */
static inline char *envelope_make_body(heap *bodies, struct envelope *envelope, size_t size) {
    if (size <= INLINE_BODY_MAX) {
        envelope->size = (uint8_t)size;
        return envelope->body.inside;
    }
    void *data = heap_take(bodies, size);
    if (!data) return NULL;
    envelope->size = BODY_IS_OUTSIDE;
    envelope->body.outside.data = data;
    envelope->body.outside.size = size;
    return data;
}

static inline bool envelope_set_body(heap *bodies, struct envelope *envelope, tyd_bytes body) {
    if (body.size <= INLINE_BODY_MAX) {
        envelope_fill_inside(envelope, body);
        return true;
    }
    char *room = envelope_make_body(bodies, envelope, body.size);
    if (room) memcpy(room, body.data, body.size);
    return room != NULL;
}

static inline void envelope_drop_body(heap *bodies, struct envelope *envelope) {
    if (UNLIKELY(envelope->size > INLINE_BODY_MAX)) {
        if (envelope->size == BODY_IS_SHARED) {
            body_share_release(envelope->body.outside.share);
        } else {
            heap_give(bodies, envelope->body.outside.data, envelope->body.outside.size);
        }
    }
    envelope->size = 0;
}

/* For a thread that has no heap. False if memory runs out, which leaves the envelope as it was. */
static inline bool envelope_fill_off_core(struct envelope *envelope, tyd_bytes body) {
    if (body.size <= INLINE_BODY_MAX) {
        envelope_fill_inside(envelope, body);
        return true;
    }
    void *outside = malloc(heap_round(body.size));
    if (!outside) return false;
    envelope->size = BODY_IS_OUTSIDE;
    envelope->body.outside.data = memcpy(outside, body.data, body.size);
    envelope->body.outside.size = body.size;
    return true;
}

static inline bool kind_is_counted(uint8_t kind) {
    return kind <= KIND_LAST_COUNTED;
}

/* Whether it came from a thread outside, and so counts against the `posts` limit while parked. */
static inline bool is_posted(const struct envelope *envelope) {
    return envelope->kind == KIND_POST ||
           (envelope->kind == KIND_POSTED_ASK && envelope->is_patient);
}

static inline bool is_awaited(const struct envelope *envelope) {
    return envelope->kind == KIND_CALL || envelope->kind == KIND_SEND_WAITING ||
           envelope->kind == KIND_DRAIN || envelope->kind == KIND_INNER_CALL;
}

static inline uint8_t envelope_tier(const struct envelope *awaited) {
    return awaited->tier & (TIER_IS_FAR - 1);
}

static inline bool is_answer(const struct envelope *envelope) {
    return envelope->kind == KIND_REPLY || envelope->kind == KIND_RETURN ||
           envelope->kind == KIND_RESPONSE || envelope->kind == KIND_POSTED_REPLY;
}

static inline envelope_kind answer_kind(const struct envelope *request) {
    if (request->kind == KIND_FRAME) return KIND_RESPONSE;
    if (request->kind == KIND_POSTED_ASK) return KIND_POSTED_REPLY;
    bool is_asked =
        request->kind == KIND_ASK || request->kind == KIND_WATCH || request->kind == KIND_MAIL;
    return is_asked ? KIND_REPLY : KIND_RETURN;
}

static inline bool is_answer_to(const struct envelope *answer, const struct envelope *request) {
    return answer->kind == answer_kind(request) && answer->to == request->from &&
           answer->token == request->token;
}

/* Field by field: a copy of a whole struct that was just written stalls on those writes. The two
 * may be the same envelope. */
static ALWAYS_INLINE void address_answer(struct envelope *answer, const struct envelope *request) {
    uint64_t asker = request->from, asked = request->to;
    answer->kind = (uint8_t)answer_kind(request);
    answer->token = request->token;
    answer->opcode = request->opcode;
    answer->to = asker;
    answer->from = asked;
    answer->size = 0;
    answer->status = TYD_OK;
    answer->handler = 0;
}

/* The outcome of a transaction that is to run again. Game code sees TYD_CONFLICT. */
enum { STATUS_GIVE_WAY = TYD_FIRST_SERVICE_STATUS - 1 };

static inline tyd_status status_for_game(tyd_status status) {
    return status == STATUS_GIVE_WAY ? TYD_CONFLICT : status;
}

static inline uint16_t status_on_wire(tyd_status status) {
    return (uint16_t)(status >= 0 && status <= UINT16_MAX ? status : TYD_FAILED);
}

/* A frame holds this much of its client's credit until it has been handled. */
static inline uint32_t frame_cost(size_t body_size) {
    return (uint32_t)(sizeof(struct envelope) + body_size);
}

/* A response may answer a request, return a frame's credit, or both. */
static inline uint64_t response_token(uint32_t request, uint32_t credit) {
    return (uint64_t)credit << 32 | request;
}

/* Envelopes in order. Zero is empty. */
struct envelope_list {
    struct envelope *first;
    struct envelope *last;
};

static inline void envelopes_append(struct envelope_list *envelopes, struct envelope *envelope) {
    envelope->next = NULL;
    if (LIKELY(!envelopes->first)) {
        envelopes->first = envelope;
    } else {
        envelopes->last->next = envelope;
    }
    envelopes->last = envelope;
}

/* Moves all of `more` to the end. */
static inline void envelopes_move(struct envelope_list *envelopes, struct envelope_list *more) {
    if (!more->first) return;
    *(envelopes->first ? &envelopes->last->next : &envelopes->first) = more->first;
    envelopes->last = more->last;
    more->first = NULL;
}

/* The last, or NULL. */
static inline struct envelope *envelopes_mark(struct envelope_list envelopes) {
    return envelopes.first ? envelopes.last : NULL;
}

/* Takes those after a mark. */
static inline struct envelope_list envelopes_cut(struct envelope_list *envelopes,
                                                 struct envelope *mark) {
    struct envelope **link = mark ? &mark->next : &envelopes->first;
    struct envelope_list rest = {*link, envelopes->last};
    *link = NULL;
    envelopes->last = mark;
    return rest;
}

/* NULL if the list is empty. */
static inline struct envelope *envelopes_take(struct envelope_list *envelopes) {
    struct envelope *envelope = envelopes->first;
    if (envelope) envelopes->first = envelope->next;
    return envelope;
}

static inline size_t envelopes_length(struct envelope_list envelopes) {
    size_t length = 0;
    for (const struct envelope *each = envelopes.first; each; each = each->next, length++)
        CHECK(each->next || each == envelopes.last);
    return length;
}

/* `before` is the one before it, or NULL. */
static inline void envelopes_unlink(struct envelope_list *envelopes, struct envelope *before,
                                    const struct envelope *envelope) {
    *(before ? &before->next : &envelopes->first) = envelope->next;
    if (envelopes->last == envelope) envelopes->last = before;
}

/* Removes the first envelope that `from` is waiting with under `token`, or returns NULL. */
static inline struct envelope *envelopes_withdraw(struct envelope_list *envelopes, uint64_t from,
                                                  uint64_t token) {
    struct envelope *before = NULL;
    for (struct envelope *each = envelopes->first; each; before = each, each = each->next) {
        if (!is_awaited(each) || each->from != from || each->token != token) continue;
        envelopes_unlink(envelopes, before, each);
        return each;
    }
    return NULL;
}
