/* What the store needs of a database: ordered keys, and transactions. One thread at a time uses
 * it. */
#pragma once

#include <tickyard/store.h>

/* Each has keys of its own. The numbers are in the stored format. */
typedef enum {
    SPACE_GAME = 0,
    SPACE_ACTORS = 1,
    SPACE_WAKES = 2,
    SPACE_MAIL = 3,
    SPACE_TRANSACTIONS = 4,
    SPACE_SCHEMAS = 5,
    SPACE_COPYING = 6, /* it has an entry only until a copy into this store is whole */
} key_space;

/* Whether any node may write any of its keys. Each key of the others has one writer at a time. */
static inline bool space_is_shared(key_space space) {
    return space == SPACE_GAME || space == SPACE_TRANSACTIONS || space == SPACE_SCHEMAS;
}

/* The keys that start with `prefix`, and are greater than `after`. Either may be empty. */
typedef struct {
    key_space space;
    tyd_bytes prefix;
    tyd_bytes after;
} key_range;

struct backend;

/* Returns whether to go on. An entry that is not intact has failed its checksum. */
typedef bool entry_visitor(void *context, const tyd_entry *entry, bool is_intact);

/* Those that return false have described a fault. After that, only `roll_back` may follow, and what
 * is read from then on shows nothing of the transaction. */
struct backend_ops {
    bool (*begin)(struct backend *self, bool writes);
    /* Visits the entry, if there is one. */
    bool (*get)(struct backend *self, key_space space, tyd_bytes key, entry_visitor *visit,
                void *context);
    /* Visits entries in order of their keys' bytes. */
    bool (*scan)(struct backend *self, key_range range, entry_visitor *visit, void *context);
    bool (*put)(struct backend *self, key_space space, const tyd_entry *entry);
    bool (*erase)(struct backend *self, key_space space, tyd_bytes key);
    /* Returns once everything, `last_version` included, would outlast a loss of power. */
    bool (*commit)(struct backend *self);
    void (*roll_back)(struct backend *self);
    void (*close)(struct backend *self);
    /* Optional. Finds out whether a commit that was left in doubt has happened, and sees to it that
     * it can't happen later. False if that is still unknown. Nothing else is called meanwhile. */
    bool (*settle)(struct backend *self, bool *has_committed);
    /* Optional. Says that this transaction will get a key, so that many can be read at once. */
    void (*expect)(struct backend *self, key_space space, tyd_bytes key);
};

struct backend {
    const struct backend_ops *ops;
    uint64_t last_version; /* as stored, once it is open. Raise it before a commit */
    /* The cluster's, as last seen: see leases.h. A commit that finds another fails, and sets it. */
    uint64_t era;
    bool is_in_doubt; /* of the commit that has just failed */
    bool is_fenced;   /* another server has taken its place, so it will never commit again */
    bool is_damaged; /* as a transaction has found that is now rolled back, so it takes no writes */
    tyd_error fault;
};

/* The store's order: by bytes, and a key before those that start with it. */
static inline int keys_compare(tyd_bytes a, tyd_bytes b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared > 0 ? __builtin_memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool key_starts_with(tyd_bytes key, tyd_bytes prefix) {
    return key.size >= prefix.size &&
           keys_compare(tyd_bytes_of(key.data, prefix.size), prefix) == 0;
}
