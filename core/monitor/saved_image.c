/* Asks the actor's core first, as a loaded actor is ahead of the store. */
#include "monitor/saved_image.h"

#include "monitor/rows.h"
#include "monitor/store_pages.h"
#include "persist/directory.h"
#include "persist/members.h"

enum { FIRST_ROOM = 16 << 10 };

typedef struct {
    key_digest digest;
    size_t room;
    uint64_t actor;
    size_t size;
    char image[]; /* if it fits */
} query_data;

static bool copy_loaded(struct shard *shard, void *given) {
    query_data *self = given;
    uint64_t id = directory_find(shard, self->digest);
    const struct actor *actor = id ? actor_find(shard, id) : NULL;
    const struct record *record = actor ? loaded_record(shard, actor) : NULL;
    if (!record) return true;
    self->actor = id;
    tyd_bytes image = member_settled_image(record);
    self->size = image.size;
    if (image.size <= self->room) memcpy(self->image, image.data, image.size);
    return true;
}

static tyd_status keep(saved_image *self, tyd_bytes image) {
    self->bytes = (owned_bytes){malloc(image.size + 1), image.size};
    if (self->bytes.data && image.size > 0) memcpy(self->bytes.data, image.data, image.size);
    return self->bytes.data ? TYD_OK : TYD_NO_MEMORY;
}

/* TYD_NOT_FOUND if it is not loaded, TYD_FULL if it needs more room. */
static tyd_status ask_core(saved_image *self, tyd_runtime *runtime, tyd_bytes key, size_t room,
                           uint64_t *actor) {
    query_data asked = {key_digest_of(key), .room = room};
    uint32_t core = key_home(&runtime->shared, asked.digest);
    answers all;
    tyd_status status = query_one(
        &all, runtime, core, (question){copy_loaded, TYD_BODY(asked), sizeof asked + asked.room});
    if (status == TYD_OK) {
        const query_data *answer = answer_of(&all, core);
        *actor = answer->actor;
        status = !answer->actor ? TYD_NOT_FOUND
                 : answer->size > asked.room
                     ? TYD_FULL
                     : keep(self, tyd_bytes_of(answer->image, answer->size));
    }
    answers_free(&all);
    return status;
}

typedef struct {
    saved_image *image;
    tyd_bytes key;
    bool is_intact;
    tyd_status status;
} lookup;

static bool take_stored(void *context, const tyd_entry *entry, bool is_intact) {
    lookup *self = context;
    self->is_intact = is_intact;
    self->status = keep(self->image, entry->value);
    return false;
}

static bool get_stored(struct backend *backend, void *context) {
    const lookup *self = context;
    return backend->ops->get(backend, SPACE_ACTORS, self->key, take_stored, context);
}

static bool is_readable(tyd_bytes image) {
    image_reader reader = image_reader_of(image);
    for (image_part passed; image_next_part(&reader, &passed);) continue;
    return reader.rest.status == TYD_OK;
}

tyd_status saved_image_read(saved_image *self, tyd_runtime *runtime, saved_state *state) {
    *self = (saved_image){.type = loaded_code_find_type(&runtime->loaded_code, state->type)};
    const char *stored_name = self->type ? type_stored_name(self->type) : state->type;
    if (strlen(stored_name) > TYD_NAME_MAX || state->key.size == 0 ||
        state->key.size > TYD_ACTOR_KEY_MAX)
        return TYD_NOT_FOUND;
    char room[RECORD_KEY_MAX];
    char *end = mempcpy(stpcpy(room, stored_name) + 1, state->key.data, state->key.size);
    lookup stored = {self, {room, (size_t)(end - room)}, true, TYD_NOT_FOUND};

    tyd_status status = ask_core(self, runtime, stored.key, FIRST_ROOM, &state->actor);
    if (status == TYD_FULL)
        status = ask_core(self, runtime, stored.key, TYD_VALUE_MAX, &state->actor);
    if (status == TYD_NOT_FOUND) {
        TYD_TRY(store_peek(runtime, get_stored, &stored, &state->error));
        status = stored.status;
    }
    TYD_TRY(status);
    state->size = self->bytes.size;
    state->is_damaged = !stored.is_intact || !is_readable(bytes_in(self->bytes));
    return TYD_OK;
}
