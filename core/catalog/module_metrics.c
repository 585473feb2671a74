/* Checks modules' metrics against what Prometheus allows. */
#include "catalog/module_metrics.h"

#include <stdlib.h>

#include "catalog/declared.h"
#include "common/defs.h"
#include "common/error.h"

static bool ends_with(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static const char *metric_fault(const tyd_metric_def *def) {
    if (!name_is_valid(def->name) ||
        def->name[strspn(def->name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return "needs a name of 1 to 55 of a-z, 0-9 and _";
    static const char *const reserved[] = {"_total", "_count", "_sum", "_bucket"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (ends_with(def->name, reserved[i])) return "has an ending that Prometheus adds itself";
    }
    if ((unsigned)def->kind > TYD_HISTOGRAM || def->kind == TYD_PEAK)
        return "is no counter, gauge or histogram";
    if (def->kind != TYD_HISTOGRAM)
        return def->bounds.count > 0 ? "has bounds, but is no histogram" : NULL;
    bool is_sound =
        def->bounds.count >= 1 && def->bounds.count <= TYD_BOUNDS_MAX && def->bounds.items;
    for (size_t i = 1; is_sound && i < def->bounds.count; i++)
        is_sound = def->bounds.items[i] > def->bounds.items[i - 1];
    return is_sound ? NULL : "needs 1 to 32 TYD_BOUNDS, each above the last";
}

static const struct module_metric *find_in(const struct module *module, const char *name) {
    for (size_t i = 0; i < module->metric_count; i++) {
        if (strcmp(module->metrics[i].def.name, name) == 0) return &module->metrics[i];
    }
    return NULL;
}

const struct module_metric *module_metrics_find(const struct catalog *catalog, const char *name) {
    const struct module_metric *found = NULL;
    for (size_t i = 0; i < catalog->module_count && !found; i++)
        found = find_in(catalog->modules[i], name);
    return found;
}

static bool keep(struct module *module, tyd_metric_def *def) {
    size_t size = def->bounds.count * sizeof *def->bounds.items;
    void *bounds = bump_take(&module->memory, size + 1);
    if (bounds && size > 0) memcpy(bounds, def->bounds.items, size);
    def->bounds.items = bounds;
    def->help = module_keep_text(module, def->help && def->help[0] ? def->help : def->name);
    def->name = module_keep_text(module, def->name);
    return bounds && def->help && def->name;
}

tyd_status module_metrics_resolve(const struct catalog *catalog, struct module *module,
                                  const tyd_module_def *own, size_t *cells_end, tyd_error *error) {
    *cells_end = catalog->metric_cells;
    if (!LIST_IS_SOUND(own->metrics) || own->metrics.count > TYD_METRICS_MAX)
        return FAIL(error, TYD_INVALID, "module \"%s\": write up to %d metrics with TYD_METRICS",
                    own->name, TYD_METRICS_MAX);
    if (!(module->metrics =
              bump_take(&module->memory, (own->metrics.count + 1) * sizeof *module->metrics)))
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < own->metrics.count; i++) {
        tyd_metric_def *def = &module->metrics[i].def;
        *def = own->metrics.items[i];
        const char *fault = metric_fault(def);
        if (fault)
            return FAIL(error, TYD_INVALID, "module \"%s\": metric %zu %s", own->name, i + 1,
                        fault);
        if (find_in(module, def->name) || module_metrics_find(catalog, def->name))
            return FAIL(error, TYD_EXISTS, "module \"%s\": there is a metric \"%s\" already",
                        own->name, def->name);
        if (!keep(module, def)) return FAIL_NO_MEMORY(error);
        module->metric_count++;
        module->metrics[i].first_cell = *cells_end;
        *cells_end += def->kind == TYD_HISTOGRAM ? 2 + def->bounds.count : 1;
    }
    return TYD_OK;
}
