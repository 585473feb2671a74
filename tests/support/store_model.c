/* Drives a back end and an array with the same seeded operations, and compares each read. */
#include "support/store_model.h"

#include <stdio.h>

#include "base/random.h"
#include "common/check.h"

/* The keys are all those of up to 4 of these bytes. */
static const char letters[] = {0, 'a', 'b', (char)0xff};
enum { KEY_SIZE_MAX = 4, KEYS = 1 + 4 + 16 + 64 + 256, SPACES = 3, VALUE_MAX = 20000 };

typedef struct {
    uint64_t last_version;
    struct model_entry {
        uint64_t version; /* 0 if there is none. The value's bytes follow from it */
        size_t size;
    } entries[SPACES][KEYS];
} model;

static struct {
    char bytes[KEY_SIZE_MAX];
    size_t size;
} keys[KEYS];

static random_source dice;
static model now, committed;
bool model_is_flaky;

size_t model_roll(size_t bound) {
    return random_below(&dice, bound);
}

static tyd_bytes key_at(size_t index) {
    return tyd_bytes_of(keys[index].size > 0 ? keys[index].bytes : NULL, keys[index].size);
}

/* In the store's order. Returns the index after the last that starts with this one. */
static size_t list_keys(size_t index) {
    size_t next = index + 1;
    for (size_t i = 0; i < sizeof letters && keys[index].size < KEY_SIZE_MAX; i++) {
        keys[next] = keys[index];
        keys[next].bytes[keys[next].size++] = letters[i];
        next = list_keys(next);
    }
    return next;
}

void model_begin(uint64_t seed) {
    dice.state = seed;
    CHECK(list_keys(0) == KEYS);
}

static void require(bool holds, const struct backend *store) {
    if (!holds) fprintf(stderr, "%s\n", store->fault.message);
    CHECK(holds);
}

static tyd_bytes value_of(struct model_entry entry) {
    static char bytes[VALUE_MAX];
    for (size_t i = 0; i < entry.size; i++) bytes[i] = (char)(entry.version * 31 + i);
    return tyd_bytes_of(entry.size > 0 ? bytes : NULL, entry.size);
}

typedef struct {
    size_t count, limit;
    size_t indexes[KEYS];
    const struct model_entry *entries;
    size_t seen;
} expectation;

static bool compare_entry(void *context, const tyd_entry *entry, bool is_intact) {
    expectation *wanted = context;
    CHECK(is_intact && wanted->seen < wanted->count);
    size_t index = wanted->indexes[wanted->seen++];
    CHECK(keys_compare(entry->key, key_at(index)) == 0);
    CHECK(entry->version == wanted->entries[index].version);
    CHECK(keys_compare(entry->value, value_of(wanted->entries[index])) == 0);
    return wanted->seen < wanted->limit;
}

static bool scan(struct backend *store, const model *state, key_range range, size_t limit) {
    expectation wanted = {.limit = limit, .entries = state->entries[range.space]};
    for (size_t i = 0; i < KEYS && wanted.count < limit; i++) {
        if (wanted.entries[i].version && key_starts_with(key_at(i), range.prefix) &&
            (range.after.size == 0 || keys_compare(key_at(i), range.after) > 0))
            wanted.indexes[wanted.count++] = i;
    }
    if (!store->ops->scan(store, range, compare_entry, &wanted)) return false;
    CHECK(wanted.seen == wanted.count);
    return true;
}

static bool get(struct backend *store, key_space space, size_t index) {
    expectation wanted = {
        now.entries[space][index].version != 0, 1, {index}, .entries = now.entries[space]};
    if (!store->ops->get(store, space, key_at(index), compare_entry, &wanted)) return false;
    CHECK(wanted.seen == wanted.count);
    return true;
}

static size_t any_size(void) {
    if (model_roll(8)) return model_roll(40);
    return model_roll(10) ? model_roll(VALUE_MAX / 4) : VALUE_MAX - model_roll(VALUE_MAX / 4);
}

static bool act(struct backend *store, bool writes) {
    key_space space = (key_space)model_roll(SPACES);
    size_t index = 1 + model_roll(model_roll(2) ? KEYS - 1 : 6),
           choice = model_roll(writes ? 20 : 5);
    for (size_t i = 0; choice == 0 && store->ops->expect && i < 20; i++)
        store->ops->expect(store, (key_space)model_roll(SPACES), key_at(1 + model_roll(KEYS - 1)));
    if (choice < 2 && store->ops->expect) store->ops->expect(store, space, key_at(index));
    if (choice < 4) return get(store, space, index);
    if (choice == 4) {
        key_range range = {space, key_at(index), key_at(model_roll(2) ? 0 : model_roll(KEYS))};
        range.prefix.size = model_roll(range.prefix.size + 1);
        return scan(store, &now, range, 1 + model_roll(40));
    }
    struct model_entry *entry = &now.entries[space][index];
    if (choice < 9) {
        entry->version = 0;
        return store->ops->erase(store, space, key_at(index));
    }
    *entry = (struct model_entry){++now.last_version, any_size()};
    return store->ops->put(store, space,
                           &(tyd_entry){key_at(index), value_of(*entry), entry->version});
}

void model_transact(struct backend *store) {
    bool writes = model_roll(8) > 0, is_done = store->ops->begin(store, writes);
    require(is_done, store);
    model_is_flaky = model_roll(8) == 0;
    for (size_t left = model_roll(model_roll(4) ? 20 : 400); left > 0 && is_done; left--)
        is_done = act(store, writes);
    store->last_version = now.last_version;
    bool is_given_up = model_roll(10) == 0;
    is_done = is_done && !is_given_up && store->ops->commit(store);
    require(is_done || is_given_up || model_is_flaky, store);
    model_is_flaky = false;
    if (is_done && writes) committed = now;
    if (!is_done) {
        store->ops->roll_back(store);
        memcpy(now.entries, committed.entries, sizeof now.entries);
    }
}

void model_compare_all(struct backend *store) {
    CHECK(store->last_version == committed.last_version);
    require(store->ops->begin(store, false), store);
    for (key_space space = 0; space < (key_space)SPACES; space++)
        require(scan(store, &committed, (key_range){.space = space}, KEYS), store);
    require(store->ops->commit(store), store);
}
