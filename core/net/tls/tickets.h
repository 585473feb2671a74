/* The keys that seal session tickets. All the cores share them, so a client may skip the costly
 * part of a handshake whichever core it comes back to, and the server keeps nothing for it. */
#pragma once

#include <openssl/types.h>
#include <pthread.h>
#include <tickyard/base.h>

struct ticket_key {
    tyd_time ends_at; /* of its use for sealing. 0 if there is no such key */
    struct {
        unsigned char name[16], cipher[32], mac[32];
    } random;
};

struct tickets {
    pthread_mutex_t lock; /* held for a copy */
    struct ticket_key latest, former;
};

void tickets_init(struct tickets *self);

/* They must outlast the context's connections. */
void tickets_serve(struct tickets *self, SSL_CTX *context);

/* No earlier ticket is taken after this. Any thread. */
void tickets_forget(struct tickets *self);
