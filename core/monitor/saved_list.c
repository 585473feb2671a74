/* Lists persistent actors: those in the store, merged with those that are loaded, which may not be
 * there yet. */
#include "monitor/rows.h"
#include "monitor/store_pages.h"
#include "persist/directory.h"

/* A record's key, or a part of one. A query holds no pointers. */
typedef struct {
    size_t size;
    char bytes[RECORD_KEY_MAX];
} key_copy;

static key_copy copy_of(tyd_bytes key) {
    key_copy copy = {.size = MIN(key.size, sizeof copy.bytes)};
    if (key.size > 0) memcpy(copy.bytes, key.data, copy.size);
    return copy;
}

static tyd_bytes bytes_of_copy(const key_copy *copy) {
    return (tyd_bytes){copy->bytes, copy->size};
}

typedef struct {
    key_copy key;
    size_t size;
    uint64_t actor;
    bool is_damaged;
} finding;

/* The first `room` records that match. After `found` come as many places in that, in keys' order.
 */
typedef struct {
    key_copy range; /* what their keys start with */
    key_copy prefix, search, after;
    key_copy last; /* none beyond it counts, unless it is empty */
    uint32_t next_actor;
    size_t room;
    size_t count;
    finding found[];
} shortlist;

static size_t shortlist_size(size_t room) {
    return sizeof(shortlist) + room * (sizeof(finding) + sizeof(uint32_t));
}

static uint32_t *order_of(shortlist *self) {
    return (uint32_t *)(void *)&self->found[self->room];
}

static tyd_bytes key_at(shortlist *self, size_t place) {
    return bytes_of_copy(&self->found[order_of(self)[place]].key);
}

static tyd_bytes actor_key_in(tyd_bytes key) {
    size_t skipped = key.size > 0 ? MIN(strnlen(key.data, key.size) + 1, key.size) : 0;
    return tyd_bytes_of((const char *)key.data + skipped, key.size - skipped);
}

static bool matches(const shortlist *self, tyd_bytes key) {
    return key_starts_with(key, bytes_of_copy(&self->range)) &&
           keys_compare(key, bytes_of_copy(&self->after)) > 0 &&
           (self->last.size == 0 || keys_compare(key, bytes_of_copy(&self->last)) <= 0) &&
           key_matches(actor_key_in(key), bytes_of_copy(&self->prefix),
                       bytes_of_copy(&self->search));
}

/* It replaces one with the same key, and may push the last out. */
static void add(shortlist *self, const finding *added) {
    tyd_bytes key = bytes_of_copy(&added->key);
    size_t place = 0;
    for (size_t end = self->count; place < end;) {
        size_t middle = (place + end) / 2;
        if (keys_compare(key_at(self, middle), key) < 0) {
            place = middle + 1;
        } else {
            end = middle;
        }
    }
    if (place == self->room) return;
    uint32_t *order = order_of(self);
    if (place == self->count || keys_compare(key_at(self, place), key) != 0) {
        uint32_t slot = self->count < self->room ? (uint32_t)self->count++ : order[self->count - 1];
        memmove(order + place + 1, order + place, (self->count - 1 - place) * sizeof *order);
        order[place] = slot;
    }
    self->found[order[place]] = *added;
}

static bool take_stored(void *context, const tyd_entry *entry, bool is_intact) {
    shortlist *self = context;
    if (self->count == self->room) return false;
    if (matches(self, entry->key))
        add(self, &(finding){copy_of(entry->key), entry->value.size, .is_damaged = !is_intact});
    return true;
}

static bool take_loaded(struct shard *shard, void *given) {
    shortlist *self = given;
    uint32_t end = actor_table_end(&shard->actors);
    for (uint32_t stop = MIN(end, self->next_actor + SLICE_ITEMS); self->next_actor < stop;) {
        const struct actor *actor = actor_at(shard, self->next_actor++);
        const struct record *record = actor_is_live(actor) ? loaded_record(shard, actor) : NULL;
        if (record && matches(self, bytes_in(record->entry->key)))
            add(self, &(finding){copy_of(bytes_in(record->entry->key)), record->image.size,
                                 .actor = actor->id});
    }
    return self->next_actor >= end;
}

/* The store goes first, since where its page ends bounds what the cores have to keep. */
static tyd_status gather(tyd_runtime *runtime, shortlist *self, key_page *page, row_list *actors) {
    key_range range = {SPACE_ACTORS, bytes_of_copy(&self->range), page->after};
    TYD_TRY(key_page_scan(page, runtime, range, take_stored, self));
    self->last = copy_of(tyd_bytes_of(page->next, page->next_size));
    shortlist asked = *self;
    asked.count = 0;
    answers all;
    tyd_status status =
        query_all(&all, runtime, TYD_ALL_CORES,
                  (question){take_loaded, TYD_BODY(asked), shortlist_size(self->room)});
    for (uint32_t core = 0; core < all.core_count; core++) {
        const shortlist *loaded = answer_of(&all, core);
        actors->is_unavailable[core] = !loaded;
        for (size_t i = 0; loaded && i < loaded->count; i++) add(self, &loaded->found[i]);
    }
    answers_free(&all);
    return status;
}

static void give_rows(const struct catalog *catalog, shortlist *self, const row_list *actors) {
    for (size_t i = 0; i < MIN(self->count, actors->limit); i++) {
        const finding *each = &self->found[order_of(self)[i]];
        char stored_name[NAME_SIZE] = "";
        memcpy(stored_name, each->key.bytes, MIN(each->key.size, sizeof stored_name - 1));
        const struct actor_type *type = catalog_find_stored_type(catalog, stored_name);
        saved_row row = {type ? type->original->name : stored_name,
                         actor_key_in(bytes_of_copy(&each->key)), each->size, each->actor,
                         each->is_damaged};
        actors->rows.take(actors->rows.context, &row);
    }
}

static tyd_status list_saved(tyd_runtime *runtime, const struct catalog *catalog, const char *type,
                             key_page *page, row_list *actors, row_sink types) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *each = catalog->types[i];
        if (each->def.is_persistent && !type_is_retired(each))
            types.take(types.context, &(type_row){each->original->name, each->module->name, 0});
    }
    const struct actor_type *only = catalog_find_type(catalog, type);
    if (type[0] && !(only && only->def.is_persistent)) return TYD_NOT_FOUND;

    /* One more than the page has tells whether another follows. */
    shortlist *self = malloc(shortlist_size(actors->limit + 1));
    if (!self) return TYD_NO_MEMORY;
    char room[RECORD_KEY_MAX];
    *self = (shortlist){copy_of(only ? record_key(only, page->prefix, room) : TYD_NO_BODY),
                        copy_of(page->prefix),
                        copy_of(page->search),
                        copy_of(page->after),
                        .next_actor = 1,
                        .room = actors->limit + 1};
    tyd_status status = gather(runtime, self, page, actors);
    if (self->count == self->room) key_page_set_next(page, key_at(self, actors->limit - 1));
    if (status == TYD_OK) give_rows(catalog, self, actors);
    free(self);
    return status;
}

tyd_status tyd_monitor_saved(tyd_runtime *runtime, const char *type, key_page *page,
                             row_list *actors, row_sink types) {
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    tyd_status status = list_saved(runtime, latest, type, page, actors, types);
    hold_release(&latest->holds);
    return status;
}
