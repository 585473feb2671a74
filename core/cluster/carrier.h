/* What carries packets between nodes. It may lose, repeat and reorder them. */
#pragma once

#include <tickyard/status.h>

enum { PACKET_MAX = 256 << 10 };

struct carrier;

struct carrier_ops {
    /* One thread sends. It may block, for a second at most. A packet that can't go is dropped. */
    void (*send)(struct carrier *self, uint64_t run, tyd_bytes packet);
    /* Any thread. It never blocks, and is false if it has not taken the packet. */
    bool (*try_send)(struct carrier *self, uint64_t run, tyd_bytes packet);
    /* Any thread. Why it has no connection, or "". It gets one again by itself. */
    tyd_error (*fault)(struct carrier *self);
    /* Nothing is received once this has returned. */
    void (*close)(struct carrier *self);
};

struct carrier {
    const struct carrier_ops *ops;
};

typedef struct {
    const char *urls; /* with commas between */
    /* Files, or NULL: a user's credentials, the servers' authority, and this side's certificate. */
    const char *credentials;
    const char *tls_ca;
    const char *tls_cert;
    const char *tls_key;
    uint64_t world; /* tells this cluster from others that have the same servers */
    uint64_t run;   /* that it receives for */
    /* On a thread of the carrier's, for one packet at a time. */
    void (*receive)(void *context, tyd_bytes packet);
    void *context;
} carrier_def;

/* See common/part.h. It returns NULL after an error. No text of a carrier's has credentials. */
struct carrier_part {
    struct carrier *(*open)(const carrier_def *def, tyd_error *error);
};
