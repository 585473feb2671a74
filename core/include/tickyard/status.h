/* What a call or a request came to. */
#ifndef TICKYARD_STATUS_H
#define TICKYARD_STATUS_H

#include <tickyard/base.h>

/* 0 is success, 1-999 are Tickyard's, and TYD_FIRST_GAME_STATUS to 65535 are the game's own.
 * Clients see these numbers, so they never change. */
typedef int32_t tyd_status;

#define TYD_STATUS_TABLE(X)                                                              \
    X(TYD_OK, 0, "ok", "success")                                                        \
    X(TYD_FAILED, 1, "failed", "the operation failed")                                   \
    X(TYD_INVALID, 2, "invalid", "an argument or definition is not valid")               \
    X(TYD_NO_MEMORY, 3, "no_memory", "memory ran out")                                   \
    X(TYD_LIMIT, 4, "limit", "a configured limit is reached")                            \
    X(TYD_FULL, 5, "full", "the mailbox or queue is full")                               \
    X(TYD_NOT_FOUND, 6, "not_found", "nothing has that id or name")                      \
    X(TYD_EXISTS, 7, "exists", "the name is taken")                                      \
    X(TYD_REFUSED, 8, "refused", "the handler refused the request")                      \
    X(TYD_UNKNOWN_OPCODE, 9, "unknown_opcode", "no handler takes that opcode")           \
    X(TYD_BAD_SIZE, 10, "bad_size", "the handler does not accept a body of that size")   \
    X(TYD_NOT_BOUND, 11, "not_bound", "the client is bound to no actor for that opcode") \
    X(TYD_NO_REPLY, 12, "no_reply", "the handler neither replied nor kept the request")  \
    X(TYD_STOPPED, 13, "stopped", "the actor or the runtime has stopped")                \
    X(TYD_TIMEOUT, 14, "timeout", "the deadline passed")                                 \
    X(TYD_UNSUPPORTED, 15, "unsupported", "this release or system does not support that")

#define TYD_STATUS_CONSTANT(constant, number, name, text) constant = (number),
enum { TYD_STATUS_TABLE(TYD_STATUS_CONSTANT) TYD_FIRST_GAME_STATUS = 1000 };
#undef TYD_STATUS_CONSTANT

/* A word such as "not_found", and a phrase for people. Both are static. Any thread. */
TYD_API const char *tyd_status_name(tyd_status status);
TYD_API const char *tyd_status_text(tyd_status status);

/* Set-up calls describe a failure here: what is wrong, where, and what to do. Pass NULL if the
 * status is enough. */
typedef struct tyd_error {
    char message[512];
} tyd_error;

#endif
