/* Gives each of a module's labels an index. */
#include "timer/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

bool labels_init(struct labels *self, const struct catalog *catalog) {
    self->items = calloc(MODULES_MAX + LABELS_MAX, sizeof *self->items);
    for (size_t i = 0; self->items && i < catalog->module_count; i++)
        labels_add_module(self, catalog->modules[i]);
    return self->items != NULL;
}

/* One whose load has failed before has its entry still. If such have taken all the room, it shares
 * the latest. */
void labels_add_module(struct labels *self, const struct module *module) {
    uint32_t count = atomic_load_explicit(&self->count, memory_order_relaxed), at = 0;
    while (at < count && (self->items[at].module != module || self->items[at].text[0])) at++;
    if (at == count && count - self->with_text < MODULES_MAX) {
        self->items[at].module = module;
        atomic_store(&self->count, ++count);
    }
    self->of_module[module->index] = (uint16_t)MIN(at, count - 1);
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
        if (self->items[found].module != module || strcmp(self->items[found].text, text) != 0)
            continue;
        *index = self->last_found = (uint16_t)found;
        return true;
    }
    uint32_t count = atomic_load_explicit(&self->count, memory_order_relaxed);
    if (self->with_text == LABELS_MAX || !map_put(&self->by_hash, module->index, key, count))
        return false;
    self->with_text++;
    self->items[count].module = module;
    memcpy(self->items[count].text, text, strlen(text) + 1);
    atomic_store(&self->count, count + 1);
    *index = (uint16_t)count;
    return true;
}
