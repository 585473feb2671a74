/* A hash table with linear probing, under a sequence lock. */
#include "message/names.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/id.h"
#include "base/random.h"
#include "common/check.h"

/* The first is for another node's holder, whose own node has yet to claim the name. */
#define STAMP_UNCONFIRMED 1
#define STAMP_PRIVATE UINT64_MAX

bool name_from_text(actor_name *name, const char *text) {
    size_t size = text ? strnlen(text, sizeof name->text) : 0;
    if (size == 0 || size > TYD_NAME_MAX) return false;
    *name = (actor_name){0};
    memcpy(name->text, text, size);
    return true;
}

bool names_init(struct names *self, size_t limit) {
    size_t capacity = 2;
    while (capacity < 2 * limit) capacity *= 2;
    *self =
        (struct names){.mask = capacity - 1, .limit = limit, .changing = PTHREAD_MUTEX_INITIALIZER};
    self->cells = calloc(capacity, sizeof *self->cells);
    return self->cells != NULL;
}

void names_free(struct names *self) {
    free(self->cells);
    free(self->stamps);
}

static size_t home_of(const struct names *self, const actor_name *name) {
    uint64_t hash = 0;
    for (size_t i = 0; i < NAME_WORDS && name->words[i]; i++)
        hash = hash_mix(hash + name->words[i]);
    return hash & self->mask;
}

static actor_name cell_name(const struct name_cell *cell) {
    actor_name name;
    for (size_t i = 0; i < NAME_WORDS; i++) name.words[i] = atomic_load(&cell->words[i]);
    return name;
}

static void cell_set(struct name_cell *cell, const actor_name *name, uint64_t actor) {
    for (size_t i = 0; i < NAME_WORDS; i++)
        atomic_store_explicit(&cell->words[i], name->words[i], memory_order_release);
    atomic_store_explicit(&cell->actor, actor, memory_order_release);
}

/* The name's place, or the empty one where it belongs. */
static size_t probe(const struct names *self, const actor_name *name) {
    for (size_t at = home_of(self, name);; at = (at + 1) & self->mask) {
        if (!atomic_load(&self->cells[at].actor)) return at;
        actor_name held = cell_name(&self->cells[at]);
        if (memcmp(held.text, name->text, sizeof held.text) == 0) return at;
    }
}

static void begin_change(struct names *self) {
    pthread_mutex_lock(&self->changing);
    atomic_fetch_add(&self->version, 1);
}

static void end_change(struct names *self) {
    atomic_fetch_add(&self->version, 1);
    pthread_mutex_unlock(&self->changing);
}

static uint64_t new_stamp(struct names *self) {
    return self->last_stamp = (self->last_stamp / NODES + 1) * NODES + self->node;
}

static uint64_t stamp_for(struct names *self, uint64_t holder) {
    if (!self->tell) return STAMP_PRIVATE;
    return id_node(holder) == self->node ? new_stamp(self) : STAMP_UNCONFIRMED;
}

static bool is_told(const struct names *self, size_t at) {
    return self->stamps && self->stamps[at] && self->stamps[at] != STAMP_PRIVATE &&
           id_node(atomic_load(&self->cells[at].actor)) == self->node;
}

static name_news news_of(const struct names *self, size_t at, bool is_gone) {
    return (name_news){cell_name(&self->cells[at]), atomic_load(&self->cells[at].actor),
                       self->stamps[at], is_gone};
}

static void tell_of(const struct names *self, size_t at, bool is_gone) {
    if (!is_told(self, at)) return;
    name_news news = news_of(self, at, is_gone);
    self->tell(self->context, self, &news);
}

static tyd_status claim(struct names *self, const actor_name *name, uint64_t actor, bool is_private,
                        uint64_t *former) {
    begin_change(self);
    size_t at = probe(self, name);
    struct name_cell *cell = &self->cells[at];
    uint64_t holder = atomic_load(&cell->actor);
    tyd_status status = holder || self->count < self->limit ? TYD_OK : TYD_LIMIT;
    if (holder && !former) status = TYD_EXISTS;
    if (status == TYD_OK) {
        cell_set(cell, name, actor);
        self->count += !holder;
        if (self->stamps) self->stamps[at] = is_private ? STAMP_PRIVATE : stamp_for(self, actor);
        tell_of(self, at, false);
    }
    end_change(self);
    if (former) *former = holder;
    return status;
}

tyd_status names_add(struct names *self, const actor_name *name, uint64_t actor) {
    return claim(self, name, actor, false, NULL);
}

tyd_status names_add_private(struct names *self, const actor_name *name, uint64_t actor) {
    return claim(self, name, actor, true, NULL);
}

tyd_status names_seize(struct names *self, const actor_name *name, uint64_t actor,
                       uint64_t *former) {
    return claim(self, name, actor, false, former);
}

static void empty_cell(struct names *self, size_t gap) {
    for (size_t at = (gap + 1) & self->mask;; at = (at + 1) & self->mask) {
        uint64_t actor = atomic_load(&self->cells[at].actor);
        if (!actor) break;
        actor_name later = cell_name(&self->cells[at]);
        if (((at - home_of(self, &later)) & self->mask) < ((at - gap) & self->mask)) continue;
        cell_set(&self->cells[gap], &later, actor);
        if (self->stamps) self->stamps[gap] = self->stamps[at];
        gap = at;
    }
    if (self->stamps) self->stamps[gap] = 0;
    atomic_store(&self->cells[gap].actor, 0);
    self->count--;
}

void names_remove(struct names *self, const actor_name *name) {
    begin_change(self);
    size_t at = probe(self, name);
    if (atomic_load(&self->cells[at].actor)) empty_cell(self, at);
    if (self->tell) self->tell(self->context, self, &(name_news){*name, 0, new_stamp(self), true});
    end_change(self);
}

void names_give_up(struct names *self, const actor_name *name, uint64_t holder) {
    begin_change(self);
    size_t at = probe(self, name);
    if (atomic_load(&self->cells[at].actor) == holder) {
        tell_of(self, at, true);
        empty_cell(self, at);
    }
    end_change(self);
}

tyd_actor names_find(const struct names *self, const char *text) {
    actor_name name;
    if (!name_from_text(&name, text)) return (tyd_actor){0};
    for (;; sched_yield()) {
        uint64_t version = atomic_load(&self->version);
        uint64_t actor = atomic_load(&self->cells[probe(self, &name)].actor);
        if (version % 2 == 0 && version == atomic_load(&self->version)) return (tyd_actor){actor};
    }
}

bool names_share(struct names *self, uint32_t node) {
    self->node = node;
    return (self->stamps = calloc(self->mask + 1, sizeof *self->stamps)) != NULL;
}

uint64_t names_hear(struct names *self, const name_news *news) {
    begin_change(self);
    self->last_stamp = MAX(self->last_stamp, news->stamp);
    size_t at = probe(self, &news->name);
    uint64_t holder = atomic_load(&self->cells[at].actor), loser = 0;
    bool is_later = holder ? news->stamp > self->stamps[at] : self->count < self->limit;
    if (news->is_gone) {
        if (holder && (news->holder ? news->holder == holder : is_later)) empty_cell(self, at);
    } else if (is_later) {
        /* A third node may hear of the two claims, and of the winner's end, in any order. */
        if (is_told(self, at)) loser = holder;
        tell_of(self, at, true);
        cell_set(&self->cells[at], &news->name, news->holder);
        self->stamps[at] = news->stamp;
        self->count += !holder;
    }
    end_change(self);
    return loser;
}

void names_tell_own(struct names *self, name_teller *tell, void *context) {
    pthread_mutex_lock(&self->changing);
    for (size_t at = 0; self->count > 0 && at <= self->mask; at++) {
        if (!is_told(self, at)) continue;
        name_news news = news_of(self, at, false);
        tell(context, self, &news);
    }
    pthread_mutex_unlock(&self->changing);
}

void names_forget_node(struct names *self, uint32_t node) {
    begin_change(self);
    for (size_t at = 0; self->count > 0 && at <= self->mask; at++) {
        while (self->stamps[at] && id_node(atomic_load(&self->cells[at].actor)) == node)
            empty_cell(self, at);
    }
    end_change(self);
}
