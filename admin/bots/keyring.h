/* The tokens of the bots' guest accounts, so that a bot comes back as the player that it was, and
 * each start of a demo does not make new accounts. */
#pragma once

#include <stddef.h>

enum { KEYRING_TOKEN_SIZE = 128 };

typedef struct {
    int file; /* or -1 */
    char (*tokens)[KEYRING_TOKEN_SIZE];
} keyring;

/* With no `path`, or one that can't be used, which is reported, they last as long as it does. */
keyring keyring_open(const char *path, size_t count);
void keyring_close(keyring *self);

/* "" for none. */
static inline char *keyring_get(const keyring *self, size_t index) {
    return self->tokens[index];
}

void keyring_set(keyring *self, size_t index, const char *token);
