/* The event bus: one message to every actor that has subscribed, on any core. */
#ifndef TICKYARD_EVENT_H
#define TICKYARD_EVENT_H

#include <tickyard/message.h>

typedef struct tyd_topic {
    uint16_t event; /* what has happened: by convention, from the publisher's opcode ranges */
    uint64_t key;   /* to what, such as a zone's or a guild's id */
} tyd_topic;

static inline tyd_topic tyd_topic_of(uint16_t event, uint64_t key) {
    tyd_topic topic = {event, key};
    return topic;
}

/* The key of a topic or a group for a text, such as an account, and the same as Lua's. A whole
 * number in decimal, from -2^62 to INT64_MAX, stands for itself. Any other text gives a hash of 62
 * bits outside that range, so a player can't choose a text that has another's key. Any thread. */
TYD_API uint64_t tyd_key_of(tyd_bytes text);

/* From now on, each event of the topic comes to this actor as a message with `opcode`, whose `tag`
 * is the topic's key. The subscription ends when the actor stops or fails.
 *
 * TYD_EXISTS if this module has already subscribed the actor, TYD_UNKNOWN_OPCODE, TYD_LIMIT,
 * TYD_NO_MEMORY. TYD_INVALID outside an actor. */
TYD_API tyd_status tyd_subscribe(tyd_ctx *ctx, tyd_topic topic, uint16_t opcode);

/* Ends this module's subscription. Events already in the mailbox still come. TYD_NOT_FOUND. */
TYD_API tyd_status tyd_unsubscribe(tyd_ctx *ctx, tyd_topic topic);

/* Gives each subscriber the event once, in order with this actor's other messages to it. They share
 * one copy of `body`. A full mailbox takes it too. Past the `event_bytes` limit the subscriber is
 * told of the gap, and the publisher gets a notice.
 *
 * After TYD_NO_MEMORY or TYD_INVALID, nobody has been sent it. Events below 100 are the runtime's,
 * and are TYD_INVALID. */
TYD_API tyd_status tyd_publish(tyd_ctx *ctx, tyd_topic topic, tyd_bytes body);

/* False if no actor on any core subscribes to the event, with any key. It costs one read, so a
 * publisher can skip the making of a body. */
TYD_API bool tyd_event_is_heard(const tyd_ctx *ctx, uint16_t event);

#endif
