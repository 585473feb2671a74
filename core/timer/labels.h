/* A core's counts of timers, for each module and label. Any thread may read those listed. */
#pragma once

#include "base/counter.h"
#include "base/map.h"
#include "catalog/catalog.h"

enum { LABELS_MAX = 1024 };

struct label {
    counter live;
    counter started;
    counter fired;
    const struct module *module;
    char text[TYD_NAME_MAX + 1];
};

/* Each module has one with no text, for its timers that have no label. */
struct labels {
    struct label *items;
    _Atomic uint32_t count; /* listed */
    uint32_t with_text;
    uint16_t last_found;
    map by_hash;                     /* of the text, within the module */
    uint16_t of_module[MODULES_MAX]; /* the one with no text */
};

bool labels_init(struct labels *self, const struct catalog *catalog);
void labels_free(struct labels *self);

void labels_add_module(struct labels *self, const struct module *module);

/* Finds a label, or adds it. False if there is no room. */
bool labels_find(struct labels *self, const struct module *module, const char *text,
                 uint16_t *index);
