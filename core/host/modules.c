/* Checks a module's descriptor, and adds it to the catalog. */
#include "host/modules.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "common/error.h"
#include "common/sized.h"
#include "common/utf8.h"
#include "host/module_metrics.h"
#include "host/settings.h"
#include "host/types.h"

enum { FIRST_MODULE_OPCODE = 100, MODULES_MAX = 1024 };

bool name_is_valid(const char *name) {
    if (!name || !name[0] || strlen(name) > TYD_NAME_MAX) return false;
    for (const char *next = name; *next; next++) {
        if ((unsigned char)*next < ' ' || *next == 0x7f) return false;
    }
    return utf8_is_valid(name);
}

bool array_grow(void *array_pointer, size_t count, size_t item_size) {
    void *array;
    memcpy(&array, array_pointer, sizeof array);
    array = realloc(array, (count + 1) * item_size);
    if (array) memcpy(array_pointer, &array, sizeof array);
    return array != NULL;
}

static tyd_opcode_range range_at(const struct module *module, size_t index) {
    tyd_opcode_range range;
    LIST_ITEM(module->def.opcodes, index, &range);
    return range;
}

bool module_claims(const struct module *module, uint16_t opcode) {
    for (size_t i = 0; i < module->def.opcodes.count; i++) {
        tyd_opcode_range range = range_at(module, i);
        if (opcode >= range.first && opcode <= range.last) return true;
    }
    return false;
}

static tyd_status check_range(const struct catalog *catalog, const struct module *module,
                              tyd_opcode_range range, tyd_error *error) {
    if (range.first > range.last || range.first < FIRST_MODULE_OPCODE) {
        return FAIL(error, TYD_INVALID,
                    "module \"%s\" claims opcodes %u-%u; a range goes upward, from %d or more",
                    module->def.name, range.first, range.last, FIRST_MODULE_OPCODE);
    }
    for (size_t m = 0; m < catalog->module_count; m++) {
        const struct module *other = catalog->modules[m];
        for (size_t i = 0; i < other->def.opcodes.count; i++) {
            tyd_opcode_range taken = range_at(other, i);
            if (range.first > taken.last || taken.first > range.last) continue;
            return FAIL(error, TYD_EXISTS,
                        "module \"%s\" claims opcodes %u-%u, which overlap %u-%u of module \"%s\"",
                        module->def.name, range.first, range.last, taken.first, taken.last,
                        other->def.name);
        }
    }
    return TYD_OK;
}

static tyd_status read_descriptor(const struct catalog *catalog, struct module *module,
                                  const tyd_module_def *descriptor, tyd_error *error) {
    if (descriptor->abi == 0 || descriptor->abi > TYD_ABI) {
        return FAIL(error, TYD_UNSUPPORTED,
                    "the module was built for ABI %u, and this runtime has ABI %d; rebuild it "
                    "against this release, with TYD_MODULE",
                    descriptor->abi, TYD_ABI);
    }
    tyd_module_def *def = &module->def;
    if (!sized_copy(def, sizeof *def, descriptor, descriptor->size)) return FAIL_TOO_NEW(error);
    if (!name_is_valid(def->name)) {
        return FAIL(error, TYD_INVALID, "the module needs a name of " NAME_RULE);
    }
    if (!LIST_IS_SOUND(def->opcodes) || !LIST_IS_SOUND(def->actors) ||
        !LIST_IS_SOUND(def->exports) || !LIST_IS_SOUND(def->settings)) {
        return FAIL(error, TYD_INVALID,
                    "module \"%s\" has a broken list; write each with its macro, such as "
                    "TYD_OPCODES({1000, 1999})",
                    def->name);
    }
    if (catalog_find_module(catalog, def->name)) {
        return FAIL(error, TYD_EXISTS, "a module named \"%s\" is loaded already", def->name);
    }
    tyd_status status = TYD_OK;
    for (size_t i = 0; i < def->opcodes.count && status == TYD_OK; i++) {
        status = check_range(catalog, module, range_at(module, i), error);
    }
    return status;
}

static tyd_status add_work(struct catalog *catalog, const struct module *module,
                           const tyd_export_def *export, tyd_error *error) {
    tyd_work_def def;
    if (!sized_copy(&def, sizeof def, export->value, export->size)) return FAIL_TOO_NEW(error);
    if (!def.fn) {
        return FAIL(error, TYD_INVALID, "module \"%s\": the work \"%s\" has no function",
                    module->def.name, export->name);
    }
    if (!array_grow(&catalog->works, catalog->work_count, sizeof(struct work))) {
        return FAIL_NO_MEMORY(error);
    }
    catalog->works[catalog->work_count++] =
        (struct work){export->name, def.fn, module, LANE_WORKERS};
    return TYD_OK;
}

static tyd_status add_exports(struct catalog *catalog, const struct module *module,
                              tyd_error *error) {
    const tyd_module_def *def = &module->def;
    for (size_t i = 0; i < def->exports.count; i++) {
        tyd_export_def export;
        if (!LIST_ITEM(def->exports, i, &export)) return FAIL_TOO_NEW(error);
        if (!name_is_valid(export.kind) || !name_is_valid(export.name) || !export.value ||
            export.size == 0) {
            return FAIL(error, TYD_INVALID,
                        "module \"%s\": export %zu needs a value, its size, and a kind and a name "
                        "of " NAME_RULE,
                        def->name, i + 1);
        }
        if (catalog_find_export(catalog, export.kind, export.name)) {
            return FAIL(error, TYD_EXISTS, "module \"%s\": the %s \"%s\" is exported already",
                        def->name, export.kind, export.name);
        }
        if (!array_grow(&catalog->exports, catalog->export_count, sizeof(tyd_export))) {
            return FAIL_NO_MEMORY(error);
        }
        catalog->exports[catalog->export_count++] = (tyd_export){def->name, export};
        bool is_work = strcmp(export.kind, "work") == 0;
        tyd_status status = is_work ? add_work(catalog, module, &export, error) : TYD_OK;
        if (status != TYD_OK) return status;
    }
    return TYD_OK;
}

static void module_free(struct module *module) {
    settings_free(module);
    free(module->metrics);
    free(module);
}

tyd_status modules_add(struct catalog *catalog, const tyd_module_def *descriptor, void *library,
                       const tyd_load_def *load, const tyd_limits *limits, tyd_error *error) {
    if (catalog->module_count == MODULES_MAX) {
        return FAIL(error, TYD_LIMIT, "there are %d modules already, which is the limit",
                    MODULES_MAX);
    }
    if (!array_grow(&catalog->modules, catalog->module_count, sizeof(void *))) {
        return FAIL_NO_MEMORY(error);
    }
    struct module *module = calloc(1, sizeof *module);
    if (!module) return FAIL_NO_MEMORY(error);
    module->index = (uint32_t)catalog->module_count;
    module->library = library;

    size_t export_count = catalog->export_count;
    size_t work_count = catalog->work_count;
    tyd_status status = read_descriptor(catalog, module, descriptor, error);
    if (status == TYD_OK) status = settings_resolve(module, load, error);
    size_t metric_cells = 0;
    if (status == TYD_OK) status = module_metrics_resolve(catalog, module, &metric_cells, error);
    if (status == TYD_OK) status = add_exports(catalog, module, error);
    if (status == TYD_OK) status = types_add(catalog, module, limits, error);
    if (status == TYD_OK) {
        catalog->modules[catalog->module_count++] = module;
        catalog->metric_cells = metric_cells;
    } else {
        catalog->export_count = export_count;
        catalog->work_count = work_count;
        types_remove(catalog, module);
        module_free(module);
    }
    return status;
}

bool modules_init(struct catalog *catalog) {
    catalog->types = calloc(1, sizeof(void *));
    catalog->handlers = calloc(1, sizeof *catalog->handlers);
    if (!catalog->types || !catalog->handlers) return false;
    catalog->type_count = catalog->handler_count = 1;
    catalog->handlers[NO_HANDLER].min_size = 1; /* and a max_size of 0: it accepts nothing */
    return true;
}

void modules_free(struct catalog *catalog) {
    while (catalog->module_count > 0) {
        struct module *module = catalog->modules[--catalog->module_count];
        void *library = module->library;
        types_remove(catalog, module);
        module_free(module);
        if (library) dlclose(library);
    }
    free(catalog->modules);
    free(catalog->types);
    free(catalog->handlers);
    free(catalog->exports);
    free(catalog->works);
}
