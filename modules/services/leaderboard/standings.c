/* Keeps two trees of the same entries in step. */
#include "standings.h"

#include <sodium.h>

static size_t entry_bytes(size_t account_size, size_t name_size) {
    return sizeof(entry) + account_size + 1 + name_size + 1;
}

static char *put_text(char *to, tyd_bytes text) {
    if (text.size > 0) memcpy(to, text.data, text.size);
    to[text.size] = '\0';
    return to + text.size + 1;
}

entry *entry_new(standings *owner, tyd_bytes account, tyd_bytes name, uint64_t cost,
                 uint64_t reached) {
    entry *self = pool_take(&owner->memory, entry_bytes(account.size, name.size));
    if (!self) return NULL;
    self->cost = cost;
    self->reached = reached;
    put_text(put_text(self->account, account), name);
    return self;
}

void entry_free(standings *owner, entry *self) {
    if (self)
        pool_give(&owner->memory, self,
                  entry_bytes(strlen(self->account), strlen(entry_name(self))));
}

/* A salted hash of 128 bits stands for the account, since no two will be found that share one. A
 * tree of those grows evenly, where a hash table would pause to double. */
static tree_key account_key(const standings *self, const char *account) {
    tree_key key;
    _Static_assert(sizeof key == crypto_shorthash_siphashx24_BYTES, "the hash fills a key");
    crypto_shorthash_siphashx24((uint8_t *)&key, (const uint8_t *)account, strlen(account),
                                (const uint8_t *)self->salt);
    return key;
}

static tree_key order_key(const entry *listed) {
    return (tree_key){listed->cost, listed->reached};
}

entry *standings_find(const standings *self, const char *account) {
    void **found = tree_find(&self->by_account, account_key(self, account));
    return found ? *found : NULL;
}

static bool add(standings *self, entry *fresh) {
    if (!tree_insert(&self->in_order, &self->memory, order_key(fresh), fresh)) return false;
    if (tree_insert(&self->by_account, &self->memory, account_key(self, fresh->account), fresh))
        return true;
    tree_remove(&self->in_order, &self->memory, order_key(fresh));
    return false;
}

bool standings_replace(standings *self, const entry *old, entry *fresh) {
    if (!old) return !fresh || add(self, fresh);
    if (fresh && tree_key_equals(order_key(old), order_key(fresh))) {
        *tree_find(&self->in_order, order_key(old)) = fresh;
    } else {
        if (fresh && !tree_insert(&self->in_order, &self->memory, order_key(fresh), fresh))
            return false;
        tree_remove(&self->in_order, &self->memory, order_key(old));
    }
    tree_key key = account_key(self, old->account);
    if (fresh) {
        *tree_find(&self->by_account, key) = fresh;
    } else {
        tree_remove(&self->by_account, &self->memory, key);
    }
    return true;
}

const entry *standings_at(const standings *self, uint32_t place) {
    return tree_at(&self->in_order, place);
}

uint32_t standings_count_below(const standings *self, uint64_t cost, uint64_t reached) {
    return tree_count_below(&self->in_order, (tree_key){cost, reached});
}
