/* What a header may be, whichever way it goes. */
#pragma once

#include "text/map.h"

/* Of one request or response. The bytes are those of the names and values. */
enum { HTTP_HEADERS_MAX = 100, HTTP_HEADER_BYTES_MAX = 32 << 10 };

bool http_is_token(tyd_bytes name);

/* Gives what is wrong with those that game code wants sent, or NULL. It quotes none. */
const char *http_headers_fault(http_entries headers);

bool http_headers_have(http_entries headers, const char *name);

/* Adds one with its name in lower case, and its value trimmed. False if it is malformed. */
bool http_headers_add(http_map *headers, tyd_bytes name, tyd_bytes value);

/* Adds those that don't say how a message is framed, and a Content-Type if they have none and
 * `type` is not NULL. */
void http_headers_add_all(http_map *headers, http_entries given, const char *type);
