/* What players type for others to read. A character is a Unicode code point, once accents are
 * composed. Each call gives memory that lasts until the handler returns, and TYD_REFUSED for a text
 * that won't do. */
#pragma once

#include <tickyard/tickyard.h>

enum { NAME_CHARACTERS_MAX = 24 };

/* Every character must show. Spaces at the ends are dropped, and others become single plain ones.
 */
tyd_status text_as_name(tyd_ctx *ctx, const char *typed, char **name);

/* What is the same for names that differ only in case or width. */
tyd_status text_folded(tyd_ctx *ctx, const char *name, char **folded);

typedef enum { ONE_LINE, MANY_LINES } text_shape;

/* Some character must show, and none may be a control, or turn round the text that follows. Spaces
 * at the ends are dropped. */
tyd_status text_as_prose(tyd_ctx *ctx, const char *typed, text_shape shape, int64_t characters_max,
                         char **prose);

/* The same however a keyboard has spelt its accents, and otherwise as typed. */
tyd_status text_composed(tyd_ctx *ctx, const char *typed, char **composed, size_t *characters);
