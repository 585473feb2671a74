/* A file of secrets, one on each line, and the proofs that a request may have of one. */
#pragma once

#include <tickyard/base.h>

enum { SECRETS_MAX = 8, SECRETS_SIZE_MAX = 4096 };

typedef struct {
    tyd_bytes items[SECRETS_MAX];
    size_t count;
    char text[SECRETS_SIZE_MAX + 1];
} http_secrets;

/* Each gives what is wrong, which quotes none of it, or NULL. The first blocks. */
const char *http_secrets_load(http_secrets *self, const char *folder, const char *name);
const char *http_secrets_read(http_secrets *self, tyd_bytes text);

void http_secrets_wipe(http_secrets *self);

/* Each takes a header's value, and gives why that is no proof, or NULL. None takes a time that
 * depends on how nearly right it is. */
const char *http_token_fault(const http_secrets *self, const char *header);
const char *http_hmac_fault(const http_secrets *self, const char *header, tyd_bytes body);
const char *http_timed_hmac_fault(const http_secrets *self, const char *header, tyd_bytes body,
                                  tyd_wall_time now);
