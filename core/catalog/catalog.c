/* Looks things up in the catalog by name. */
#include "catalog/catalog.h"

#include <string.h>

static bool is_named(const char *known, const char *name) {
    return name && known[0] == name[0] && strcmp(known, name) == 0;
}

const struct module *catalog_find_module(const struct catalog *catalog, const char *name) {
    for (size_t i = 0; i < catalog->module_count; i++) {
        if (is_named(catalog->modules[i]->name, name)) return catalog->modules[i];
    }
    return NULL;
}

const struct actor_part *type_find_part(const struct actor_type *type,
                                        const struct module *module) {
    for (size_t i = 0; i < type->part_count; i++) {
        if (type->parts[i].module == module && !type->parts[i].is_retired) return &type->parts[i];
    }
    return NULL;
}

const struct actor_type *catalog_find_type(const struct catalog *catalog, const char *name) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (is_named(type->name, name) && !type_is_retired(type)) return type;
    }
    return NULL;
}

const struct actor_type *catalog_find_stored_type(const struct catalog *catalog, const char *name) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (type->def.is_persistent && is_named(type_stored_name(type), name) &&
            !type_is_retired(type))
            return type;
    }
    return NULL;
}

const struct handler *type_find_handler(const struct actor_type *type, const char *name) {
    for (uint32_t i = 0; i < type->opcode_span; i++) {
        const struct handler *handler = &type->catalog->handlers[type->handlers[i]];
        if (handler->name && is_named(handler->name, name)) return handler;
    }
    return NULL;
}

const tyd_export_def *catalog_find_export(const struct catalog *catalog, const char *kind,
                                          const char *name) {
    for (size_t i = 0; i < catalog->export_count; i++) {
        const tyd_export_def *export = &catalog->exports[i].shown.def;
        if (is_named(export->name, name) && is_named(export->kind, kind) && name[0]) return export;
    }
    return NULL;
}

const struct work *catalog_find_work(const struct catalog *catalog, const char *name) {
    for (size_t i = 0; i < catalog->work_count; i++) {
        if (is_named(catalog->works[i].name, name) && catalog->works[i].fn)
            return &catalog->works[i];
    }
    return NULL;
}

const tyd_method *module_find_method(const tyd_module_def *def, uint16_t opcode) {
    for (size_t i = 0; i < def->schemas.count; i++) {
        const tyd_schema *schema = def->schemas.items[i];
        for (size_t m = 0; m < schema->methods.count; m++) {
            if (schema->methods.items[m].opcode == opcode) return &schema->methods.items[m];
        }
    }
    return NULL;
}

const struct setting *build_find_setting(const struct build *build, const char *name) {
    for (size_t i = 0; i < build->def.settings.count; i++) {
        if (is_named(build->settings[i].name, name)) return &build->settings[i];
    }
    return NULL;
}

bool catalog_has_persistent_type(const struct catalog *catalog) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        if (catalog->types[i]->def.is_persistent && !type_is_retired(catalog->types[i]))
            return true;
    }
    return false;
}

bool catalog_has_work(const struct catalog *catalog) {
    for (size_t i = 0; i < catalog->work_count; i++) {
        if (catalog->works[i].fn) return true;
    }
    return false;
}
