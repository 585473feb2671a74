/* What a listener speaks TLS with. Any thread may replace the pair while the cores use it: a
 * connection keeps the one that its handshake began with. */
#pragma once

#include "net/tls/key_pair.h"
#include "net/tls/tickets.h"

typedef struct {
    SSL_CTX *context;
    tyd_wall_time starts_at;
    tyd_wall_time expires_at;
    unsigned char digest[SHA256_DIGEST_LENGTH];
} served_pair;

struct certificate {
    char *cert_path;
    char *key_path;
    pthread_mutex_t lock; /* held for a copy of the next */
    served_pair served;
    struct tickets tickets;
};

/* It has no pair yet. With no `key_path`, the key is in the same file. NULL if memory runs out. */
struct certificate *certificate_new(const char *cert_path, const char *key_path);

/* Once its connections have ended. NULL is allowed. */
void certificate_free(struct certificate *self);

/* Reads the files, and serves what they hold; or takes a pair that stays the caller's. After a
 * failure it goes on as it was. `is_new` may be NULL. TYD_INVALID, TYD_NO_MEMORY. */
tyd_status certificate_load(struct certificate *self, bool *is_new, tyd_error *error);
tyd_status certificate_take(struct certificate *self, const struct key_pair *pair, bool *is_new,
                            tyd_error *error);

/* The server's end of a new connection. NULL if memory runs out. */
SSL *certificate_accept(struct certificate *self);

/* Returns when it expires. `warning` says if that is near, or it is not valid now; or is "". */
tyd_wall_time certificate_review(struct certificate *self, tyd_error *warning);
