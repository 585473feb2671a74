/* Who fills an actor's mailbox. */
#pragma once

#include "api/rows.h"

enum { MAIL_GROUPS_MAX = 64 };

typedef struct {
    const char *kind;
    uint64_t sender;
    int32_t opcode; /* or -1 */
    uint32_t count;
    tyd_duration oldest;
    const struct actor_type *sender_type;
    actor_name sender_name;
} mail_group;

typedef struct {
    uint64_t parked;
    bool is_partial;
    size_t count;
    mail_group groups[MAIL_GROUPS_MAX];
} mail_summary;

/* On the actor's core. */
void mail_summarise(mail_summary *self, const struct shard *shard, const struct actor *actor);

/* Asks the senders' cores who they are, and adds `parked`, `mail` and `mail_is_partial`. */
void mail_write(exchange *asker, mail_summary *self);
