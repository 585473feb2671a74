/* An operator's edit of a saved message goes through its actor, as a request like any other. */
#pragma once

#include "persist/state.h"

/* What a message was when it was shown. It is the same whichever build has encoded that, and tells
 * nothing of its hidden fields. */
typedef struct {
    uint64_t prompt;
    uint64_t lazy;
} edit_stamp;

/* The body of OPCODE_EDIT, which the new message follows. */
typedef struct {
    edit_stamp expected;
    uint8_t part;
} edit_head;

/* Any thread. TYD_INVALID if the bytes do not decode, TYD_NO_MEMORY. */
tyd_status edit_stamp_of(const struct actor_part *part, tyd_bytes encoded, edit_stamp *stamp);

/* Any thread. Names the fields that an edit would change in the `present` message: "gold, bag", or
 * "" for none. TYD_CONFLICT as below, TYD_INVALID, TYD_NO_MEMORY. */
tyd_status edit_name_changes(const struct actor_part *part, edit_stamp expected, tyd_bytes present,
                             tyd_bytes edited, char *names, size_t room);

/* It answers TYD_CONFLICT if the message has changed. Lazy fields that the edit leaves as they were
 * shown may have, and keep their present values. Hidden fields always keep theirs. */
tyd_handler_fn edit_on_request;
