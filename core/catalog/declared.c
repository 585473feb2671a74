/* Checks names and opcodes, and keeps copies of what must outlast a build. */
#include "catalog/declared.h"

#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"

bool name_is_valid(const char *name) {
    if (!name || !name[0] || strlen(name) > TYD_NAME_MAX) return false;
    for (const char *next = name; *next; next++) {
        if ((unsigned char)*next < ' ' || *next == 0x7f) return false;
    }
    return utf8_is_valid(name);
}

struct kept {
    struct kept *next;
    size_t size;
    char bytes[];
};

const void *module_keep(struct module *module, tyd_bytes bytes) {
    if (bytes.size == 0) return "";
    for (const struct kept *each = module->kept; each; each = each->next) {
        if (each->size == bytes.size && memcmp(each->bytes, bytes.data, bytes.size) == 0)
            return each->bytes;
    }
    struct kept *added = bump_take(&module->memory, sizeof *added + bytes.size);
    if (!added) return NULL;
    *added = (struct kept){module->kept, bytes.size};
    module->kept = added;
    return memcpy(added->bytes, bytes.data, bytes.size);
}

const char *module_keep_text(struct module *module, const char *text) {
    return module_keep(module, tyd_bytes_of(text, strlen(text) + 1));
}

bool types_are_namesakes(const struct actor_type *a, const struct actor_type *b) {
    return a->module == b->module && strcmp(a->name, b->name) == 0 &&
           a->def.route == b->def.route && a->def.is_on_each_node == b->def.is_on_each_node &&
           a->def.is_persistent == b->def.is_persistent &&
           strcmp(type_stored_name(a), type_stored_name(b)) == 0;
}

const struct actor_type *module_keep_original(struct module *module,
                                              const struct actor_type *type) {
    for (const struct actor_type *each = module->originals; each; each = each->next_original) {
        if (types_are_namesakes(each, type) && each->index == type->index &&
            each->route_slot == type->route_slot)
            return each;
    }
    struct actor_type *self = bump_take(&module->memory, sizeof *self);
    char *first_owner = bump_take(&module->memory, TYD_NAME_MAX + 1);
    const char *stored_as = module_keep_text(module, type_stored_name(type));
    if (!self || !first_owner || !stored_as) return NULL;
    *self = (struct actor_type){.index = type->index,
                                .route_slot = type->route_slot,
                                .original = self,
                                .module = module,
                                .def = {.name = self->name,
                                        .route = type->def.route,
                                        .is_on_each_node = type->def.is_on_each_node,
                                        .is_persistent = type->def.is_persistent,
                                        .stored_as = stored_as},
                                .first_owner = first_owner,
                                .next_original = module->originals};
    memcpy(self->name, type->name, sizeof self->name);
    return module->originals = self;
}

bool module_claims(const tyd_module_def *def, uint16_t opcode) {
    for (size_t i = 0; i < def->opcodes.count; i++) {
        tyd_opcode_range range = def->opcodes.items[i];
        if (opcode >= range.first && opcode <= range.last) return true;
    }
    return false;
}
