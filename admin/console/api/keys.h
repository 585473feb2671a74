/* What the routes that read the store share. A key is written as printable.h has it. */
#pragma once

#include "base/printable.h"
#include "exchange.h"

#define KEY_RULE "text, with \\xNN for a backslash or any other byte"

/* Null if it is empty. */
void put_key(json object, const char *name, tyd_bytes key);

/* Reads a parameter of up to `most` bytes into `room`, or refuses. */
tyd_bytes ask_key(exchange *self, const char *name, char *room, size_t most);

/* If not, it has refused. */
bool is_read(exchange *self, tyd_status status, const tyd_error *error, const char *absence);
