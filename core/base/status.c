/* Statuses in words. */
#include <tickyard/status.h>

#include "common/check.h"

typedef struct {
    const char *name;
    const char *text;
} words;

static const words table[] = {
    [TYD_OK] = {"ok", "success"},
    [TYD_FAILED] = {"failed", "the operation failed"},
    [TYD_INVALID] = {"invalid", "an argument or definition is not valid"},
    [TYD_NO_MEMORY] = {"no_memory", "memory ran out"},
    [TYD_LIMIT] = {"limit", "a configured limit is reached"},
    [TYD_FULL] = {"full", "the mailbox or queue is full"},
    [TYD_NOT_FOUND] = {"not_found", "nothing has that id or name"},
    [TYD_EXISTS] = {"exists", "the name is taken"},
    [TYD_REFUSED] = {"refused", "the handler refused the request"},
    [TYD_UNKNOWN_OPCODE] = {"unknown_opcode", "no handler takes that opcode"},
    [TYD_BAD_SIZE] = {"bad_size", "the handler does not accept a body of that size"},
    [TYD_NOT_BOUND] = {"not_bound", "the client is bound to no actor for that opcode"},
    [TYD_NO_REPLY] = {"no_reply", "the handler neither replied nor kept the request"},
    [TYD_STOPPED] = {"stopped", "the actor or the runtime has stopped"},
    [TYD_TIMEOUT] = {"timeout", "the deadline passed"},
    [TYD_UNSUPPORTED] = {"unsupported", "this release or system does not support that"},
    [TYD_CANCELLED] = {"cancelled",
                       "the wait was cancelled, because the actor or the runtime is stopping"},
    [TYD_DEADLOCK] = {"deadlock", "the actors would wait for each other"},
    [TYD_CANNOT_AWAIT] = {"cannot_await", "this code can't wait; mark its handler `.awaits = "
                                          "true`, or its hook `.start_awaits` or `.stop_awaits`"},
    [TYD_NOT_LOGGED_IN] = {"not_logged_in", "the client must log in first"},
    [TYD_CONFLICT] = {"conflict", "a key's version is not the one expected"},
    [TYD_STORE_FAILED] = {"store_failed", "the store could not be read or written"},
    [TYD_UNAVAILABLE] = {"unavailable", "the node that would handle it can't be reached"},
};

static words words_for(tyd_status status) {
    if (status >= 0 && (size_t)status < COUNT_OF(table)) return table[status];
    if (status >= TYD_FIRST_GAME_STATUS) return (words){"game", "a status of the game's own"};
    if (status >= TYD_FIRST_SERVICE_STATUS) return (words){"service", "a service's refusal"};
    return (words){"unknown", "an unknown status"};
}

const char *tyd_status_name(tyd_status status) {
    return words_for(status).name;
}

const char *tyd_status_text(tyd_status status) {
    return words_for(status).text;
}
