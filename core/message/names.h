/* Names that all cores share: of actors, or of clients' accounts. Readers take no lock, and write
 * nothing. It changes under a lock that is held for one probe of the table, or as a node comes or
 * goes, for one pass. */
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

/* Tells other nodes that a name has a holder of this node, or with `is_gone`, has it no more. A
 * holder of 0 then stands for any. It is called under the lock. */
typedef struct {
    actor_name name;
    uint64_t holder;
    uint64_t stamp; /* of two claims, the one with the greater holds */
    bool is_gone;
} name_news;

struct names;
typedef void name_teller(void *context, const struct names *table, const name_news *news);

struct names {
    _Atomic uint64_t version; /* odd during a change */
    struct name_cell *cells;
    size_t mask;
    size_t count;
    size_t limit;
    pthread_mutex_t changing;

    /* In a cluster, every node has a copy of the table. */
    uint32_t node;
    uint64_t *stamps; /* beside the cells */
    uint64_t last_stamp;
    name_teller *tell;
    void *context;
};

/* False unless `text` is 1 to TYD_NAME_MAX bytes. */
bool name_from_text(actor_name *name, const char *text);

bool names_init(struct names *self, size_t limit);
void names_free(struct names *self);

/* TYD_EXISTS, TYD_LIMIT. */
tyd_status names_add(struct names *self, const actor_name *name, uint64_t actor);

/* As names_add, for a name that each node has for itself, and tells no other of. */
tyd_status names_add_private(struct names *self, const actor_name *name, uint64_t actor);

/* As names_add, but takes the name from whoever has it. `*former` is that one, or 0. */
tyd_status names_seize(struct names *self, const actor_name *name, uint64_t actor,
                       uint64_t *former);

/* The second does nothing unless `holder` still has it. */
void names_remove(struct names *self, const actor_name *name);
void names_give_up(struct names *self, const actor_name *name, uint64_t holder);

tyd_actor names_find(const struct names *self, const char *text);

/* While it is empty. The names that it gets before `tell` is set stay this node's alone. */
bool names_share(struct names *self, uint32_t node);

/* Takes another node's news. Returns the holder of this node that has lost the name, or 0. */
uint64_t names_hear(struct names *self, const name_news *news);

/* For a node that has come, and one that has gone. */
void names_tell_own(struct names *self, name_teller *tell, void *context);
void names_forget_node(struct names *self, uint32_t node);
