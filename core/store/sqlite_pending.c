/* A hash table for gets and puts, over a skip list for scans and folds. */
#include "store/sqlite_pending.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/random.h"
#include "common/check.h"

enum { FIRST_BUCKETS = 64 };

/* Clients may choose the keys, so they must not know the seed. No result depends on it. */
void pending_init(pending_table *self) {
    *self = (pending_table){0};
    if (getrandom(&self->seed, sizeof self->seed, GRND_NONBLOCK) < 0) self->seed = (uintptr_t)self;
}

static uint64_t hash_key(const pending_table *self, key_space space, tyd_bytes key) {
    uint64_t hash = hash_mix(self->seed + (key.size << 8) + space);
    for (size_t at = 0; at < key.size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)key.data + at, MIN(sizeof word, key.size - at));
        hash = hash_mix(hash ^ word);
    }
    return hash;
}

static int compare(const pending_key *node, key_space space, tyd_bytes key) {
    if (node->space != space) return node->space < space ? -1 : 1;
    return keys_compare(pending_key_bytes(node), key);
}

static pending_key **bucket_of(const pending_table *self, uint32_t hash) {
    return &self->buckets[hash & (self->bucket_count - 1)];
}

static pending_key *find(const pending_table *self, uint32_t hash, key_space space, tyd_bytes key) {
    pending_key *node = self->count > 0 ? *bucket_of(self, hash) : NULL;
    while (node && (node->hash != hash || compare(node, space, key) != 0))
        node = node->next_in_bucket;
    return node;
}

pending_key *pending_find(const pending_table *self, key_space space, tyd_bytes key) {
    return find(self, (uint32_t)hash_key(self, space, key), space, key);
}

/* Gives each level's link to the first node that is not less. */
static void find_links(pending_table *self, key_space space, tyd_bytes key,
                       pending_key **links[PENDING_LEVELS]) {
    pending_key **next = self->first;
    for (size_t level = PENDING_LEVELS; level-- > 0;) {
        while (next[level] && compare(next[level], space, key) < 0) next = next[level]->next;
        links[level] = &next[level];
    }
}

pending_key *pending_seek(pending_table *self, key_space space, tyd_bytes key) {
    pending_key **links[PENDING_LEVELS];
    find_links(self, space, key, links);
    return *links[0];
}

static void add_to_bucket(pending_table *self, pending_key *node) {
    node->next_in_bucket = *bucket_of(self, node->hash);
    *bucket_of(self, node->hash) = node;
}

static bool grow_buckets(pending_table *self) {
    size_t old_count = self->bucket_count, count = MAX(2 * old_count, (size_t)FIRST_BUCKETS);
    pending_key **old = self->buckets, **buckets = calloc(count, sizeof(pending_key *));
    if (!buckets) return false;
    self->buckets = buckets;
    self->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (pending_key *node = old[i], *next; node; node = next) {
            next = node->next_in_bucket;
            add_to_bucket(self, node);
        }
    }
    free(old);
    return true;
}

static size_t node_bytes(size_t levels, size_t key_size) {
    return sizeof(pending_key) + levels * sizeof(pending_key *) + key_size;
}

static pending_key *add_node(pending_table *self, uint64_t hash, key_space space, tyd_bytes key) {
    if (2 * self->count == self->bucket_count && !grow_buckets(self)) return NULL;
    /* A quarter of each level is in the next, by bits that don't choose the bucket. */
    unsigned levels = 1;
    for (uint64_t bits = hash >> 32; levels < PENDING_LEVELS && bits % 4 == 0; bits /= 4) levels++;
    pending_key *node = malloc(node_bytes(levels, key.size)), **links[PENDING_LEVELS];
    if (!node) return NULL;
    *node = (pending_key){.hash = (uint32_t)hash,
                          .size = (uint16_t)key.size,
                          .space = (uint8_t)space,
                          .levels = levels & 0x7f};
    if (key.size > 0) memcpy(node->next + levels, key.data, key.size);
    find_links(self, space, key, links);
    for (unsigned level = 0; level < levels; level++) {
        node->next[level] = *links[level];
        *links[level] = node;
    }
    add_to_bucket(self, node);
    self->count++;
    self->bytes += node_bytes(1, key.size);
    return node;
}

static void remove_node(pending_table *self, pending_key *node) {
    pending_key **links[PENDING_LEVELS], **link = bucket_of(self, node->hash);
    find_links(self, node->space, pending_key_bytes(node), links);
    for (unsigned level = 0; level < node->levels; level++) *links[level] = node->next[level];
    while (*link != node) link = &(*link)->next_in_bucket;
    *link = node->next_in_bucket;
    self->count--;
    self->bytes -= node_bytes(1, node->size); /* with one level, so that the seed decides no fold */
    free(node);
}

static void free_change(pending_table *self, pending_change *change) {
    if (change) self->bytes -= sizeof *change + change->size;
    free(change);
}

static void replace_change(pending_table *self, pending_key *node, pending_change *change) {
    if (node->is_touched) {
        free_change(self, node->change);
    } else {
        node->is_touched = true;
        node->committed = node->change;
        __builtin_prefetch(node->committed); /* which the commit frees */
        node->next_touched = self->touched;
        self->touched = node;
    }
    node->change = change;
}

bool pending_set(pending_table *self, key_space space, const tyd_entry *entry, bool is_erased,
                 uint64_t row) {
    CHECK(entry->key.size <= UINT16_MAX);
    pending_change *change = malloc(sizeof *change + entry->value.size);
    if (!change) return false;
    uint64_t hash = hash_key(self, space, entry->key);
    pending_key *node = find(self, (uint32_t)hash, space, entry->key);
    if (!node) node = add_node(self, hash, space, entry->key);
    if (!node) {
        free(change);
        return false;
    }
    *change = (pending_change){row, entry->version, (uint32_t)entry->value.size, is_erased};
    if (change->size > 0) memcpy(change->value, entry->value.data, change->size);
    self->bytes += sizeof *change + change->size;
    replace_change(self, node, change);
    return true;
}

void pending_drop(pending_table *self, pending_key *node) {
    replace_change(self, node, NULL);
}

static void end_transaction(pending_table *self, bool is_kept) {
    for (pending_key *node = self->touched, *next; node; node = next) {
        next = node->next_touched;
        free_change(self, is_kept ? node->committed : node->change);
        if (!is_kept) node->change = node->committed;
        node->is_touched = false;
        if (!node->change) remove_node(self, node);
    }
    self->touched = NULL;
}

void pending_commit(pending_table *self) {
    end_transaction(self, true);
}

void pending_roll_back(pending_table *self) {
    end_transaction(self, false);
}

void pending_free(pending_table *self) {
    pending_roll_back(self);
    for (pending_key *node = self->first[0], *next; node; node = next) {
        next = node->next[0];
        free(node->change);
        free(node);
    }
    free(self->buckets);
}
