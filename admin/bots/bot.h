/* One client, which follows a script or sends echoes, and checks every reply that it gets. */
#pragma once

#include "base/histogram.h"
#include "bots/connection.h"
#include "requests/script.h"

enum { BOT_REMINDERS_MAX = 4, BOT_PATIENCE_SECONDS = 5 };

/* What a group of bots have in common, and what came of their requests. */
typedef struct {
    connection_group group;
    const script *script; /* or NULL */
    bool is_flat_out;     /* each answer brings the next request */
    size_t online;
    uint64_t
        answers; /* these two count correct replies: to the script or to echoes, and the rest */
    uint64_t reminders;
    uint64_t refusals; /* by the game, among the answers */
    uint64_t errors;
    tyd_error first_error;
    histogram latency;        /* of answers, in nanoseconds from when each was due */
    histogram recent_latency; /* the same, for its reader to clear */
} bot_shared;

typedef struct {
    uint32_t id; /* 0 if this slot is free */
    tyd_time due;
} bot_reminder;

/* Starts zeroed. An error is counted in what it shares, and leaves the bot offline.
 * Echoes are answered in order, and a script has one request on its way at a time, so the oldest
 * open one is all that it has to remember. */
typedef struct {
    bot_connection connection;
    bool is_online; /* and through the part of the script that it sends once */
    size_t number;
    uint64_t seed;  /* of its echoes' bodies */
    uint64_t asked; /* or due, and behind the one that is on its way */
    uint64_t answered;
    uint16_t opcode;     /* of the script's, that is on its way */
    tyd_time oldest_due; /* of its open requests, or of its connection */
    tyd_time newest_due;
    uint32_t last_reminder;
    bot_reminder reminders[BOT_REMINDERS_MAX];
} bot;

/* Callbacks for the shared connection_group. */
connection_group_def bot_group_def(endpoint server, connection_transport transport);

void bot_connect(bot *self, bot_shared *shared, size_t number);

/* Does nothing unless it is online. Requests that are open together must be evenly spaced. */
void bot_send_next(bot *self, tyd_time due);

/* A request that is due now, and among echoes, once in a while a reminder too. */
void bot_keep_busy(bot *self);

/* Whether it awaits its connection or a reply. */
bool bot_is_waiting(const bot *self);

/* Makes an error of a wait that has gone on too long. */
void bot_check_patience(bot *self, tyd_time now);
