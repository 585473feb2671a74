/* Arguments that several parts of the API take: actors, keys and bodies. */
#pragma once

#include "api/api.h"

/* Pushes what `tickyard.actor` gives for the arguments at 1 and 2. */
int reference_new(lua_State *L);
int reference_equals(lua_State *L);

/* From an id, a name, or a reference. Its texts last as long as the argument does. A name that no
 * actor has gives none. */
tyd_target argument_target(lua_State *L, int index);

/* Of one that has been read so: its name or its type, or NULL for an id. */
const char *argument_target_name(lua_State *L, int index);

/* The same as an id. A persistent actor is started for that. */
tyd_actor argument_actor(lua_State *L, int index);

/* The key of a topic, a group and so on: an integer, nil for 0, or a string, which is hashed. */
uint64_t argument_key(lua_State *L, int index);

/* What is sent: a method of the schemas, or plain bytes under an opcode. */
typedef struct {
    uint16_t opcode;
    const tyd_method *method; /* or NULL */
    const char *title;
} subject;

/* It raises an error for one that only Tickyard's own code may send. */
uint16_t argument_opcode(lua_State *L, int index);

/* By its name among `names`, which are of `what`, or by its opcode. */
subject argument_subject(lua_State *L, int index, const lua_names *names, const char *what);

/* Encodes a table as the subject's message, or takes a string. It lasts until the run's next. */
tyd_bytes argument_body(lua_State *L, int index, subject about);

/* What an actor of this type is to start with, from the top of the stack. It lasts as a body does.
 */
tyd_bytes argument_of_spawn(lua_State *L, const char *type);
