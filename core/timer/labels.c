/* Gives each of a module's labels an index. */
#include "timer/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

bool labels_init(struct labels *self, const struct catalog *catalog) {
    self->capacity = (uint32_t)catalog->module_count + LABELS_MAX;
    self->items = calloc(self->capacity, sizeof *self->items);
    if (!self->items) return false;
    for (size_t i = 0; i < catalog->module_count; i++) self->items[i].module = catalog->modules[i];
    atomic_store(&self->count, (uint32_t)catalog->module_count);
    return true;
}

void labels_free(struct labels *self) {
    free(self->items);
    map_free(&self->by_hash);
}

bool labels_find(struct labels *self, const struct module *module, const char *text,
                 uint16_t *index) {
    const struct label *last = &self->items[self->last_found];
    if (last->module == module && strcmp(last->text, text) == 0) {
        *index = self->last_found;
        return true;
    }
    uint64_t key = hash_text(text);
    for (uint32_t found; (found = map_get(&self->by_hash, module->index, key)); key++) {
        if (strcmp(self->items[found].text, text) != 0) continue;
        *index = self->last_found = (uint16_t)found;
        return true;
    }
    uint32_t count = atomic_load_explicit(&self->count, memory_order_relaxed);
    if (count == self->capacity || !map_put(&self->by_hash, module->index, key, count))
        return false;
    self->items[count].module = module;
    memcpy(self->items[count].text, text, strlen(text) + 1);
    atomic_store(&self->count, count + 1);
    *index = (uint16_t)count;
    return true;
}
