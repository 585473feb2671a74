/* Checks a module's descriptor, and adds it to the catalog. */
#include "catalog/modules.h"

#include "catalog/declared.h"
#include "catalog/module_metrics.h"
#include "catalog/settings.h"
#include "catalog/types.h"
#include "common/array.h"
#include "common/defs.h"
#include "common/error.h"

static tyd_status check_range(const struct catalog *catalog, const tyd_module_def *def,
                              tyd_opcode_range range, tyd_error *error) {
    if (range.first > range.last || range.first < FIRST_MODULE_OPCODE) {
        return FAIL(error, TYD_INVALID,
                    "module \"%s\" claims opcodes %u-%u; a range goes upward, from %d or more",
                    def->name, range.first, range.last, FIRST_MODULE_OPCODE);
    }
    for (size_t m = 0; m < catalog->module_count; m++) {
        const tyd_module_def *other = &catalog->builds[m]->def;
        for (size_t i = 0; strcmp(other->name, def->name) != 0 && i < other->opcodes.count; i++) {
            tyd_opcode_range taken = other->opcodes.items[i];
            if (range.first > taken.last || taken.first > range.last) continue;
            return FAIL(error, TYD_EXISTS,
                        "module \"%s\" claims opcodes %u-%u, which overlap %u-%u of module \"%s\"",
                        def->name, range.first, range.last, taken.first, taken.last, other->name);
        }
    }
    return TYD_OK;
}

static tyd_status check_schema(const tyd_module_def *def, const tyd_schema *schema,
                               tyd_error *error) {
    for (size_t i = 0; i < schema->methods.count; i++) {
        const tyd_method *method = &schema->methods.items[i];
        const tyd_method *first = module_find_method(def, method->opcode);
        if (!module_claims(def, method->opcode))
            return FAIL(error, TYD_INVALID,
                        "%s: opcode %u of %s is outside the ranges that module \"%s\" has in "
                        "TYD_OPCODES",
                        method->origin, method->opcode, method->name, def->name);
        if (first != method)
            return FAIL(error, TYD_EXISTS, "%s: opcode %u of %s is that of %s too, at %s",
                        method->origin, method->opcode, method->name, first->name, first->origin);
    }
    return TYD_OK;
}

tyd_status modules_read_descriptor(tyd_module_def *def, const tyd_module_def *descriptor,
                                   tyd_error *error) {
    if (strncmp(descriptor->built_for, TYD_VERSION, sizeof descriptor->built_for) != 0)
        return FAIL(error, TYD_UNSUPPORTED, "the module " BUILT_FOR_ANOTHER ", with TYD_MODULE");
    *def = *descriptor;
    if (!name_is_valid(def->name))
        return FAIL(error, TYD_INVALID, "the module needs a name of " NAME_RULE);
    if (!LIST_IS_SOUND(def->opcodes) || !LIST_IS_SOUND(def->actors) ||
        !LIST_IS_SOUND(def->exports) || !LIST_IS_SOUND(def->settings) ||
        !LIST_IS_SOUND(def->schemas)) {
        return FAIL(error, TYD_INVALID,
                    "module \"%s\" has a broken list; write each with its macro, such as "
                    "TYD_OPCODES({1000, 1999})",
                    def->name);
    }
    return TYD_OK;
}

static tyd_status add_work(struct catalog *catalog, const struct module *module,
                           const tyd_export_def *export, tyd_error *error) {
    tyd_work_def def = EXPORT_VALUE(tyd_work_def, export);
    if (!def.fn)
        return FAIL(error, TYD_INVALID, "module \"%s\": the work \"%s\" has no function",
                    module->name, export->name);
    if (!ARRAY_EXTEND(catalog->works, catalog->work_count)) return FAIL_NO_MEMORY(error);
    catalog->works[catalog->work_count++] =
        (struct work){export->name, def.fn, module, POOL_WORKERS, .catalog = catalog};
    return TYD_OK;
}

static tyd_status add_exports(struct catalog *catalog, const struct build *build,
                              tyd_error *error) {
    struct module *module = build->module;
    const tyd_module_def *def = &build->def;
    for (size_t i = 0; i < def->exports.count; i++) {
        tyd_export_def export = def->exports.items[i];
        if (!name_is_valid(export.kind) || !name_is_valid(export.name) || !export.value ||
            export.size == 0)
            return FAIL(error, TYD_INVALID,
                        "module \"%s\": export %zu needs a value, its size, and a kind and a name "
                        "of " NAME_RULE,
                        def->name, i + 1);
        if (catalog_find_export(catalog, export.kind, export.name))
            return FAIL(error, TYD_EXISTS, "module \"%s\": the %s \"%s\" is exported already",
                        def->name, export.kind, export.name);
        if (!ARRAY_EXTEND(catalog->exports, catalog->export_count)) return FAIL_NO_MEMORY(error);
        catalog->exports[catalog->export_count++] =
            (struct export){{module->name, export}, export.kind, export.name, module};
        if (strcmp(export.kind, "work") == 0) TYD_TRY(add_work(catalog, module, &export, error));
    }
    return TYD_OK;
}

tyd_status modules_add_code(struct catalog *catalog, struct build *build, const tyd_limits *limits,
                            tyd_error *error) {
    TYD_TRY(module_metrics_resolve(catalog, build, error));
    for (size_t i = 0; i < build->def.opcodes.count; i++)
        TYD_TRY(check_range(catalog, &build->def, build->def.opcodes.items[i], error));
    for (size_t i = 0; i < build->def.schemas.count; i++)
        TYD_TRY(check_schema(&build->def, build->def.schemas.items[i], error));
    TYD_TRY(add_exports(catalog, build, error));
    TYD_TRY(types_add(catalog, build, limits, error));
    catalog->has_login_gate |=
        build->def.login_gate && !module_is_on_probation(catalog, build->module);
    return TYD_OK;
}

void module_free(struct module *module) {
    if (module) bump_free(&module->memory);
    free(module);
}

struct module *module_create(const char *name, size_t index) {
    struct module *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->index = (uint32_t)index;
    if ((self->name = module_keep_text(self, name))) return self;
    module_free(self);
    return NULL;
}

tyd_status modules_check_room(const struct catalog *catalog, const char *name, tyd_error *error) {
    if (catalog->module_count == MODULES_MAX)
        return FAIL(error, TYD_LIMIT, "there are %d modules already, which is the limit",
                    MODULES_MAX);
    if (!catalog_find_module(catalog, name)) return TYD_OK;
    return FAIL(error, TYD_EXISTS, "a module named \"%s\" is loaded already", name);
}

tyd_status modules_add(struct catalog *catalog, struct build *build, const char *path,
                       const tyd_load_def *load, const tyd_limits *limits, tyd_error *error) {
    TYD_TRY(modules_check_room(catalog, build->def.name, error));
    struct module *module = NULL;
    if (!ARRAY_EXTEND(catalog->modules, catalog->module_count) ||
        !ARRAY_EXTEND(catalog->builds, catalog->module_count) ||
        !(module = module_create(build->def.name, catalog->module_count)) ||
        (path && !(build->path = module_keep_text(module, path)))) {
        module_free(module);
        return FAIL_NO_MEMORY(error);
    }
    module->hooks = (uint16_t)catalog->handler_count;
    build->module = module;

    size_t export_count = catalog->export_count, work_count = catalog->work_count;
    size_t metric_count = catalog->metric_count, metric_cells = catalog->metric_cells;
    tyd_status status = settings_resolve(build, load, error);
    if (status == TYD_OK) status = modules_add_code(catalog, build, limits, error);
    if (status == TYD_OK) {
        catalog->builds[catalog->build_count++] = build;
        catalog->modules[catalog->module_count++] = module;
        atomic_init(&build->holds.count, 1);
    } else {
        catalog->export_count = export_count;
        catalog->work_count = work_count;
        catalog->metric_count = metric_count;
        catalog->metric_cells = metric_cells;
        types_remove(catalog, module);
        module_free(module);
    }
    return status;
}

bool catalog_init(struct catalog *catalog, const struct runtime_code *runtime_code) {
    catalog->runtime_code = runtime_code;
    catalog->types = calloc(1, sizeof(void *));
    catalog->handlers = calloc(1, sizeof *catalog->handlers);
    if (!catalog->types || !catalog->handlers) return false;
    catalog->type_count = catalog->handler_count = 1;
    catalog->handlers[NO_HANDLER].min_size = 1; /* and a max_size of 0: it accepts nothing */
    return true;
}

void catalog_free(struct catalog *catalog) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        if (catalog->types[i]->catalog) type_free(catalog->types[i]); /* an original has none */
    }
    free(catalog->modules);
    free(catalog->builds);
    free(catalog->types);
    free(catalog->handlers);
    free(catalog->exports);
    free(catalog->works);
    free(catalog->metrics);
    free(catalog->births);
    bump_free(&catalog->memory);
}
