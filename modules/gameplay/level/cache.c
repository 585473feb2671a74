/* Keeps the levels that zones hold, and a few that they have let go. The lock is held only to
 * change the lists, so a core may take it. */
#include "level/cache.h"

#include <pthread.h>
#include <string.h>

#include "common/list.h"
#include "level/digest.h"
#include "level/read.h"

enum { IDLE_MAX = 8 };

struct cached_level {
    list in_current; /* until its files change */
    list in_idle;
    size_t holders;
    struct level *level; /* NULL while it is being made */
    file_notes files;
    uint64_t digest; /* of the key */
    size_t key_size;
    char key[]; /* the walls, and then the path or the zone's size */
};

static struct {
    pthread_mutex_t lock;
    list current;
    list idle; /* the least lately used first */
} cache = {PTHREAD_MUTEX_INITIALIZER, {&cache.current, &cache.current}, {&cache.idle, &cache.idle}};

static struct cached_level *make_entry(const level_source *source) {
    size_t walls_size = source->walls.count * sizeof(tyd_wall);
    tyd_bytes rest = source->path ? tyd_text(source->path) : TYD_BODY(source->half_size);
    struct cached_level *self = calloc(1, sizeof *self + walls_size + rest.size + 1);
    if (!self) return NULL;
    if (walls_size > 0) memcpy(self->key, source->walls.items, walls_size);
    memcpy(self->key + walls_size, rest.data, rest.size);
    self->key[walls_size + rest.size] = (char)(source->path != NULL);
    self->key_size = walls_size + rest.size + 1;
    self->digest = digest_add(DIGEST_START, self->key, self->key_size);
    self->holders = 1;
    list_init(&self->in_idle);
    return self;
}

static void free_entry(struct cached_level *self) {
    if (!self) return;
    if (self->level) self->level->ops->free(self->level);
    file_notes_free(&self->files);
    free(self);
}

static struct cached_level *find_like(const struct cached_level *wanted) {
    LIST_FOR_EACH (each, &cache.current, struct cached_level, in_current) {
        if (each->digest == wanted->digest && each->key_size == wanted->key_size &&
            memcmp(each->key, wanted->key, each->key_size) == 0)
            return each;
    }
    return NULL;
}

/* Holds the entry that is like the new one, or else adds that. NULL if it is being made. */
static struct cached_level *claim(struct cached_level *fresh) {
    pthread_mutex_lock(&cache.lock);
    struct cached_level *found = find_like(fresh);
    if (!found) {
        list_append(&cache.current, &(found = fresh)->in_current);
    } else if (found->level) {
        found->holders++;
        list_remove(&found->in_idle);
    } else {
        found = NULL;
    }
    pthread_mutex_unlock(&cache.lock);
    return found;
}

static void let_go(struct cached_level *self, bool is_outdated) {
    pthread_mutex_lock(&cache.lock);
    if (is_outdated) list_remove(&self->in_current);
    struct cached_level *unwanted = --self->holders == 0 ? self : NULL;
    if (unwanted && !list_is_empty(&self->in_current)) {
        list_append(&cache.idle, &self->in_idle);
        unwanted = list_length(&cache.idle) > IDLE_MAX
                       ? LIST_FIRST(&cache.idle, struct cached_level, in_idle)
                       : NULL;
    }
    if (unwanted) list_remove(&unwanted->in_idle), list_remove(&unwanted->in_current);
    pthread_mutex_unlock(&cache.lock);
    free_entry(unwanted);
}

void level_release(const struct level *level) {
    if (level) let_go(level->cached, false);
}

static tyd_status fill(struct cached_level *self, const level_source *source, problems *faults) {
    size_t earlier_faults = faults->count;
    struct level *level = level_read(source, &self->files, faults);
    if (!level) {
        let_go(self, true);
        return faults->lacked_memory            ? TYD_NO_MEMORY
               : faults->count > earlier_faults ? TYD_INVALID
                                                : TYD_CANCELLED;
    }
    level->cached = self;
    pthread_mutex_lock(&cache.lock);
    self->level = level;
    pthread_mutex_unlock(&cache.lock);
    return TYD_OK;
}

tyd_status level_acquire(const level_source *source, problems *faults, const struct level **level) {
    struct cached_level *fresh = make_entry(source), *found;
    if (!problems_need(faults, (place){source->path, 0}, fresh)) return TYD_NO_MEMORY;
    while ((found = claim(fresh)) && found != fresh && !file_notes_hold(&found->files))
        let_go(found, true);
    if (found != fresh) free_entry(fresh);
    if (!found) return TYD_FULL;
    if (!found->level) TYD_TRY(fill(found, source, faults));
    *level = found->level;
    return TYD_OK;
}

static __attribute__((destructor)) void free_idle(void) {
    pthread_mutex_lock(&cache.lock);
    LIST_FOR_EACH (each, &cache.idle, struct cached_level, in_idle) {
        list_remove(&each->in_idle);
        list_remove(&each->in_current);
        free_entry(each);
    }
    pthread_mutex_unlock(&cache.lock);
}
