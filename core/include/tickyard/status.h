/* What a call or a request came to. */
#ifndef TICKYARD_STATUS_H
#define TICKYARD_STATUS_H

#include <tickyard/base.h>

/* 0 is success, 1-999 are Tickyard's, and TYD_FIRST_GAME_STATUS to 65535 are the game's own. From
 * TYD_FIRST_SERVICE_STATUS, Tickyard's are the refusals of its service modules. Clients see these
 * numbers, so they never change. An answer outside that range arrives as TYD_FAILED. */
typedef int32_t tyd_status;

enum {
    TYD_OK = 0,
    TYD_FAILED = 1,
    TYD_INVALID = 2,
    TYD_NO_MEMORY = 3,
    TYD_LIMIT = 4,
    TYD_FULL = 5,
    TYD_NOT_FOUND = 6,
    TYD_EXISTS = 7,
    TYD_REFUSED = 8,
    TYD_UNKNOWN_OPCODE = 9,
    TYD_BAD_SIZE = 10,
    TYD_NOT_BOUND = 11,
    TYD_NO_REPLY = 12,
    TYD_STOPPED = 13,
    TYD_TIMEOUT = 14,
    TYD_UNSUPPORTED = 15,
    TYD_CANCELLED = 16,
    TYD_DEADLOCK = 17,
    TYD_CANNOT_AWAIT = 18,
    TYD_NOT_LOGGED_IN = 19,
    TYD_CONFLICT = 20,
    TYD_STORE_FAILED = 21,
    TYD_UNAVAILABLE = 22,
    TYD_FIRST_GAME_STATUS = 1000
};

enum { TYD_FIRST_SERVICE_STATUS = 600 };

/* Whether a status is an answer that is part of the game, and no failure. */
static inline bool tyd_is_refusal(tyd_status status) {
    return status == TYD_REFUSED || status >= TYD_FIRST_SERVICE_STATUS;
}

/* Returns from the calling function with the call's status, unless that is TYD_OK. */
#define TYD_TRY(call)                              \
    do {                                           \
        tyd_status tyd_tried = (call);             \
        if (tyd_tried != TYD_OK) return tyd_tried; \
    } while (0)

/* A word such as "not_found", and a phrase for people. Both are static. Any thread. */
TYD_API const char *tyd_status_name(tyd_status status);
TYD_API const char *tyd_status_text(tyd_status status);

/* Set-up calls describe a failure here: what is wrong, where, and what to do. Pass NULL if the
 * status is enough. */
typedef struct tyd_error {
    char message[512];
} tyd_error;

#endif
