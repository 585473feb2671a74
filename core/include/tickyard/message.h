/* Messages between actors: one-way sends, requests, and their replies. */
#ifndef TICKYARD_MESSAGE_H
#define TICKYARD_MESSAGE_H

#include <tickyard/context.h>

/* The largest body of any message or frame. */
#define TYD_BODY_MAX ((size_t)16 << 20)

/* What a handler is given. It and its body are valid until the handler returns. Fields that do not
 * apply to a message are zero. */
typedef struct tyd_msg {
    tyd_bytes body;    /* aligned for any type */
    tyd_actor sender;  /* who sent it, or who was asked or watched */
    tyd_client client; /* whose frame this is */
    tyd_timer timer;   /* the timer that fired */
    uint64_t tag;      /* a reply: the tag of its request. An event: its topic's key */
    uint32_t missed;   /* a repeating timer: the periods skipped before this firing */
    tyd_status status; /* a reply or work: how it ended. An error seldom has a body */
    uint16_t opcode;
    uint16_t step;  /* a chain: which of its steps fired, from 0 */
    uint16_t event; /* an event: its topic's */
} tyd_msg;

/* Tells an actor that something it sent to another core, or that waited in the mailbox of an actor
 * that stopped, was not handled. Losses merge while the notice waits: it describes the first. */
typedef struct tyd_notice {
    tyd_actor to;   /* none if it was for a client */
    uint64_t count; /* messages lost, at least 1 */
    tyd_status reason;
    uint16_t opcode; /* 0 if it had none, as for a bind or a spawn that failed to start */
} tyd_notice;

/* Copies a message into an actor's mailbox. Messages from one sender to one receiver arrive in
 * order, at most once.
 *
 * TYD_FULL, TYD_NOT_FOUND, TYD_UNKNOWN_OPCODE, TYD_BAD_SIZE, TYD_NO_MEMORY, TYD_INVALID. What only
 * the receiver's core can know comes later, to the sender's `on_undelivered`. */
TYD_API tyd_status tyd_send(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body);

typedef struct tyd_ask_def {
    tyd_actor to;
    uint16_t opcode;
    uint16_t reply_opcode; /* the asker's handler for the outcome */
    tyd_bytes body;
    tyd_duration timeout; /* default: the `request_timeout` limit. TYD_FOREVER for none */
    uint64_t tag;         /* comes back in the reply */
} tyd_ask_def;

/* Sends a request. After TYD_OK, exactly one message with `reply_opcode` follows, full mailbox or
 * not: the reply, an error, TYD_TIMEOUT or TYD_STOPPED. After any other status, or once the
 * asker stops or fails, none does.
 *
 * The errors of tyd_send, and TYD_LIMIT. TYD_INVALID outside an actor. */
TYD_API tyd_status tyd_ask(tyd_ctx *ctx, const tyd_ask_def *def);

/* Answers the message being handled with success and a copy of `body`. To answer with an error,
 * return it from the handler. If the sender wants no reply, this does nothing.
 *
 * TYD_NO_MEMORY. TYD_INVALID if it is answered or kept, or is another message. */
TYD_API tyd_status tyd_reply(tyd_ctx *ctx, const tyd_msg *msg, tyd_bytes body);

/* As tyd_reply, with a status and no body. It is for a refusal that is part of the game, such as
 * "out of range": unlike an error that the handler returns, that is neither counted nor logged. */
TYD_API tyd_status tyd_reply_status(tyd_ctx *ctx, const tyd_msg *msg, tyd_status status);

/* Keeps the request being handled, so that the same actor can answer it from a later handler. If
 * the actor stops first, the answer is TYD_STOPPED. If the sender wants no reply, `*request` is
 * none, which tyd_request_answer accepts.
 *
 * TYD_LIMIT, TYD_NO_MEMORY. TYD_INVALID if it is answered or kept, is another message, or is a
 * call from a transaction. */
TYD_API tyd_status tyd_request_keep(tyd_ctx *ctx, const tyd_msg *msg, tyd_request *request);

/* Answers a kept request, which ends it.
 *
 * TYD_NOT_FOUND if this actor does not hold it. After TYD_NO_MEMORY or TYD_INVALID it is still
 * open. */
TYD_API tyd_status tyd_request_answer(tyd_ctx *ctx, tyd_request request, tyd_status status,
                                      tyd_bytes body);

#endif
