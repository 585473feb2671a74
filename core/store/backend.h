/* What the store needs of a database: ordered keys, and transactions. One thread uses it. */
#pragma once

#include <tickyard/store.h>

/* Each has keys of its own. The numbers are in the stored format. */
typedef enum { SPACE_GAME = 0, SPACE_ACTORS = 1, SPACE_WAKES = 2 } key_space;

struct backend;

/* Returns whether to go on. */
typedef bool entry_visitor(void *context, const tyd_entry *entry);

/* Those that return false have described a fault. After that, only `roll_back` may follow. */
struct backend_ops {
    bool (*begin)(struct backend *self, bool writes);
    /* Visits the entries from a key on, in order of their bytes. */
    bool (*scan)(struct backend *self, key_space space, tyd_bytes from, entry_visitor *visit,
                 void *context);
    bool (*put)(struct backend *self, key_space space, const tyd_entry *entry);
    bool (*erase)(struct backend *self, key_space space, tyd_bytes key);
    /* Returns once everything, `last_version` included, would outlast a loss of power. */
    bool (*commit)(struct backend *self);
    void (*roll_back)(struct backend *self);
    void (*close)(struct backend *self);
};

struct backend {
    const struct backend_ops *ops;
    uint64_t last_version; /* `begin` reads it, if it writes */
    tyd_error fault;
};
