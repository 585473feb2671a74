/* What a cluster needs of its database: a lease for each node, and one view that all agree on. The
 * database keeps the view and the cards as plain bytes. One thread at a time uses it. */
#pragma once

#include <tickyard/status.h>

typedef struct {
    uint64_t run;     /* the version of the view that admitted its node */
    tyd_duration age; /* since it was last renewed, by the database's clock */
    tyd_bytes card;   /* what the node last said of itself */
} lease;

typedef void lease_visitor(void *context, const lease *one);

typedef struct {
    uint64_t version;      /* 0 if there has been none */
    uint64_t last_version; /* the greatest that any writer has committed */
    tyd_bytes bytes;       /* valid until the next call */
} stored_view;

/* It is made whole or not at all. */
typedef struct {
    uint64_t expected; /* the present view's version */
    uint64_t version;  /* a greater one */
    tyd_bytes bytes;
    uint64_t era; /* if this differs, it waits for the commits under way, and later ones see it */
    bool admits;  /* gives the run `version` a lease, and the right to commit */
    /* These runs lose both. A commit of theirs is either over by then, or never happens. */
    const uint64_t *removed;
    size_t removed_count;
    tyd_duration least_age; /* that each of their leases must have */
} view_change;

struct leases;

/* Each takes a bounded time. After TYD_STORE_FAILED it has described a fault, its outcome is
 * unknown, and the next call connects afresh. */
struct leases_ops {
    /* Visits every lease too, and gives the view's version. TYD_NOT_FOUND if the run has none. */
    tyd_status (*renew)(struct leases *self, uint64_t run, tyd_bytes card, uint64_t *version,
                        lease_visitor *visit, void *context);
    tyd_status (*read)(struct leases *self, stored_view *view);
    /* TYD_CONFLICT if the view is not as expected, or a lease is too young. */
    tyd_status (*change)(struct leases *self, const view_change *change);
    void (*close)(struct leases *self);
};

struct leases {
    const struct leases_ops *ops;
    tyd_error fault;
};
