/* A bot's session, which it takes along when its node tells it to move: see docs/wire.md. The bot
 * has one request open at a time, so only the last can need to be sent again. */
#pragma once

#include "bots/connection.h"

enum { SESSION_TOKEN_SIZE = 24, SESSION_BODY_MAX = 512 };

typedef enum {
    SESSION_FRAME, /* it is the game's */
    SESSION_QUIET,
    SESSION_BEGUN, /* the hello is answered */
    SESSION_ENDED, /* with an error */
} session_news;

/* Zero is one that has not begun. */
typedef struct {
    bot_connection *connection;
    bool has_token;
    bool is_ready; /* its hello or resume has been answered */
    uint8_t token[SESSION_TOKEN_SIZE];
    uint32_t attempts;
    uint64_t sent;
    uint64_t received;
    uint64_t acknowledged;
    uint64_t last_number; /* of the last request, among the frames sent */
    uint16_t last_opcode;
    size_t last_size;
    uint8_t last_body[SESSION_BODY_MAX];
} bot_session;

/* For each connection that opens: says hello, or resumes. */
void bot_session_introduce(bot_session *self, bot_connection *connection);

/* A move replaces the connection. */
session_news bot_session_take(bot_session *self, frame_header header, tyd_bytes body,
                              tyd_error *error);

/* Once it is ready, and the last request has been answered. */
void bot_session_ask(bot_session *self, uint16_t opcode, tyd_bytes body);

/* For a frame that wants no reply, and that a move may lose. */
void bot_session_send(bot_session *self, uint16_t opcode, tyd_bytes body);

/* Lets the server forget what has come. */
void bot_session_acknowledge(bot_session *self);

/* Says goodbye if it can. The caller closes the connection. */
void bot_session_end(bot_session *self);
