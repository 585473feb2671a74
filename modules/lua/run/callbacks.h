/* What an actor's timers, subscriptions, asks and watches are to call. All of them come to one
 * handler, whose message says which it is for. */
#pragma once

#include "run/state.h"

typedef enum { CALLBACK_TIMER, CALLBACK_EVENT, CALLBACK_REPLY, CALLBACK_WATCH } callback_kind;

typedef struct {
    uint64_t id;   /* a timer's, a topic's key, an ask's tag, or the watched actor's */
    uint16_t kind; /* a callback_kind */
    uint16_t event;
    uint32_t is_for_rerun; /* the callback as it was, before its own function changed it */
} callback_key;

/* A callback is a table with these items. */
enum {
    CALLBACK_CALL = 1, /* a function, or the name of one of the type's; for a chain, a list */
    CALLBACK_VALUE,    /* a timer's own; the opcode that was asked; a watch's id */
    CALLBACK_EXPIRY,   /* of one that may never come, when it can be dropped */
    CALLBACK_HAS_WORK, /* 1, for a timer that has any */
};

/* Raises an error unless the value is a function, or names one of the running type's. */
void callbacks_check_call(lua_State *L, const struct run *run, int index);

/* Pushes a callback with the values at these indexes. */
void callbacks_push_new(lua_State *L, int call, int value);

/* Takes the callback on the top of the stack, or a nil to remove one. */
void callbacks_set(lua_State *L, const struct run *run, callback_key key);

/* Pushes the callback or nil, and returns whether there is one. */
bool callbacks_get(lua_State *L, const struct run *run, callback_key key);

/* Runs the one that a message is for. */
tyd_status callbacks_run(lua_State *L, struct run *run, const tyd_msg *msg);
