/* Names that all cores share: of actors, or of clients' accounts. Readers take no lock, and write
 * nothing. Only cores change it, under a lock that is held for one probe of the table. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <tickyard/actor.h>

enum { NAME_WORDS = (TYD_NAME_MAX + 1) / sizeof(uint64_t) };

/* Padded with zeros, so that it compares by words. */
typedef union {
    char text[TYD_NAME_MAX + 1];
    uint64_t words[NAME_WORDS];
} actor_name;

struct name_cell {
    _Atomic uint64_t actor; /* 0 marks an empty cell */
    _Atomic uint64_t words[NAME_WORDS];
};

struct names {
    _Atomic uint64_t version; /* odd during a change */
    struct name_cell *cells;
    size_t mask;
    size_t count;
    size_t limit;
    pthread_mutex_t changing;
};

/* False unless `text` is 1 to TYD_NAME_MAX bytes. */
bool name_from_text(actor_name *name, const char *text);

bool names_init(struct names *self, size_t limit);
void names_free(struct names *self);

/* TYD_EXISTS, TYD_LIMIT. */
tyd_status names_add(struct names *self, const actor_name *name, uint64_t actor);

/* As names_add, but takes the name from whoever has it. `*former` is that one, or 0. */
tyd_status names_seize(struct names *self, const actor_name *name, uint64_t actor,
                       uint64_t *former);

/* The second does nothing unless `holder` still has it. */
void names_remove(struct names *self, const actor_name *name);
void names_give_up(struct names *self, const actor_name *name, uint64_t holder);

tyd_actor names_find(const struct names *self, const char *text);
