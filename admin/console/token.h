/* The secret that actions need. */
#pragma once

#include <tickyard/status.h>

enum { TOKEN_SIZE_MIN = 16, TOKEN_SIZE_MAX = 255 };

/* Padded with zeros. Empty is none. */
typedef struct {
    char text[TOKEN_SIZE_MAX + 1];
} console_token;

/* Reads a file that only its owner can use, or if there is none, makes one. TYD_INVALID,
 * TYD_FAILED. */
tyd_status token_load(console_token *self, const char *path, tyd_error *error);

/* In a time that does not depend on the token. `offered` may be NULL. */
bool token_matches(const console_token *self, const char *offered);

/* A random one, into a token that is zero. */
bool token_make(console_token *self);
