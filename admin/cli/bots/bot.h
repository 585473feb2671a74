/* One client of the echo module, which checks every reply that it gets. */
#pragma once

#include <netinet/in.h>
#include <tickyard/status.h>

#include "base/histogram.h"
#include "base/random.h"
#include "net/frame.h"

enum { BOT_BODY_MAX = 64, BOT_REMINDERS_MAX = 4 };

/* What a group of bots have in common, and what came of their requests. */
typedef struct {
    struct sockaddr_in server;
    int epoll; /* each socket is added with its bot as `data.ptr` */
    random_source random;
    uint64_t echoes; /* these two count correct replies */
    uint64_t reminders;
    uint64_t errors;
    tyd_error first_error;
    histogram latency; /* of echoes, in nanoseconds */
} bot_shared;

typedef struct {
    uint32_t id; /* 0 if this slot is free */
    tyd_time due;
} bot_request;

typedef enum { BOT_OFFLINE = 0, BOT_CONNECTING, BOT_ONLINE } bot_state;

/* Starts zeroed, but for `shared`. An error is counted there, and leaves the bot offline. */
typedef struct {
    bot_shared *shared;
    bot_state state;
    int fd;
    tyd_time connect_start;
    uint32_t last_id;
    bot_request echo;
    bot_request reminders[BOT_REMINDERS_MAX];
    size_t body_size; /* of the open echo */
    unsigned char body[BOT_BODY_MAX];
    size_t input_size;
    unsigned char input[2 * (FRAME_HEADER_SIZE + BOT_BODY_MAX)];
} bot;

void bot_connect(bot *self);
void bot_close(bot *self);

/* Each does nothing unless the bot is online, with room for another request of that kind. */
void bot_send_echo(bot *self);
void bot_send_remind(bot *self, uint32_t delay_ms);

/* Call it when epoll reports the bot's socket. */
void bot_handle_event(bot *self);

/* Whether it awaits its connection or a reply. */
bool bot_is_waiting(const bot *self);

/* Makes an error of a wait that has gone on too long. */
void bot_check_patience(bot *self, tyd_time now);
