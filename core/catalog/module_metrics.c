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

static const struct module_metric *find_among(const struct module_metric *metrics, size_t count,
                                              const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(metrics[i].def.name, name) == 0) return &metrics[i];
    }
    return NULL;
}

static const struct module_metric *find_before(const struct catalog *catalog, size_t module,
                                               const char *name) {
    const struct module_metric *found = NULL;
    for (size_t i = 0; i < module && !found; i++)
        found =
            find_among(catalog->builds[i]->metrics, catalog->builds[i]->def.metrics.count, name);
    return found;
}

const struct module_metric *module_metrics_find(const struct catalog *catalog, const char *name) {
    return find_before(catalog, catalog->module_count, name);
}

static bool keep(struct module *module, tyd_metric_def *def) {
    def->bounds.items = module_keep(
        module, tyd_bytes_of(def->bounds.items, def->bounds.count * sizeof *def->bounds.items));
    def->help = module_keep_text(module, def->help && def->help[0] ? def->help : def->name);
    def->name = module_keep_text(module, def->name);
    return def->bounds.items && def->help && def->name;
}

/* What a module has kept is equal only if it is the same. */
static bool are_alike(const struct module_metric *a, const struct module_metric *b) {
    return a->module == b->module && a->def.name == b->def.name && a->def.kind == b->def.kind &&
           a->def.bounds.items == b->def.bounds.items;
}

static tyd_status give_cells(struct catalog *catalog, struct module_metric *own, tyd_error *error) {
    for (size_t i = 0; i < catalog->metric_count; i++) {
        own->first_cell = catalog->metrics[i].first_cell;
        if (are_alike(own, &catalog->metrics[i])) return TYD_OK;
    }
    size_t cells = own->def.kind == TYD_HISTOGRAM ? 2 + own->def.bounds.count : 1;
    if (catalog->metric_cells + cells > METRIC_CELLS_MAX)
        return FAIL(error, TYD_LIMIT,
                    "module \"%s\" goes past the limit of %d values and buckets in all metrics "
                    "since the start",
                    own->module->name, METRIC_CELLS_MAX);
    struct module_metric *all =
        realloc(catalog->metrics, (catalog->metric_count + 1) * sizeof *all);
    if (!all) return FAIL_NO_MEMORY(error);
    own->first_cell = catalog->metric_cells;
    catalog->metric_cells += cells;
    catalog->metrics = all;
    all[catalog->metric_count++] = *own;
    return TYD_OK;
}

static tyd_status read_all(struct catalog *catalog, struct build *build, tyd_error *error) {
    const tyd_module_def *own = &build->def;
    if (!LIST_IS_SOUND(own->metrics) || own->metrics.count > TYD_METRICS_MAX)
        return FAIL(error, TYD_INVALID, "module \"%s\": write up to %d metrics with TYD_METRICS",
                    own->name, TYD_METRICS_MAX);
    if (!(build->metrics = calloc(own->metrics.count + 1, sizeof *build->metrics)))
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < own->metrics.count; i++) {
        struct module_metric *each = &build->metrics[i];
        *each = (struct module_metric){own->metrics.items[i], .module = build->module};
        const char *fault = metric_fault(&each->def);
        if (fault)
            return FAIL(error, TYD_INVALID, "module \"%s\": metric %zu %s", own->name, i + 1,
                        fault);
        if (!keep(build->module, &each->def)) return FAIL_NO_MEMORY(error);
        TYD_TRY(give_cells(catalog, each, error));
    }
    return TYD_OK;
}

tyd_status module_metrics_resolve(struct catalog *catalog, struct build *build, tyd_error *error) {
    if (!build->metrics) TYD_TRY(read_all(catalog, build, error));
    for (size_t i = 0; i < build->def.metrics.count; i++) {
        const char *name = build->metrics[i].def.name;
        if (find_among(build->metrics, i, name) || find_before(catalog, build->module->index, name))
            return FAIL(error, TYD_EXISTS, "module \"%s\": there is a metric \"%s\" already",
                        build->def.name, name);
    }
    return TYD_OK;
}
