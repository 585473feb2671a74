/* Builds a catalog afresh, with every check of a first load, and then fits it to the earlier one.
 */
#include "reload/catalog_rebuild.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/modules.h"
#include "common/error.h"
#include "reload/compatibility.h"
#include "reload/export_slots.h"
#include "reload/layouts.h"
#include "reload/slots.h"

static bool list_builds(struct catalog *self, rebuild_def def) {
    const struct catalog *earlier = def.earlier;
    self->modules = calloc(earlier->module_count + 1, sizeof(void *));
    self->builds = calloc(earlier->module_count + 1, sizeof(void *));
    if (!self->modules || !self->builds) return false;
    self->module_count = earlier->module_count - def.withdraws;
    self->build_count = def.withdraws ? earlier->module_count : earlier->build_count;
    if (self->build_count > 0) {
        memcpy(self->modules, earlier->modules, self->build_count * sizeof(void *));
        memcpy(self->builds, earlier->builds, self->build_count * sizeof(void *));
    }
    for (struct build *each = def.builds; each; each = each->next) {
        self->modules[each->module->index] = each->module;
        self->builds[each->module->index] = each;
        if (each->module->index == earlier->module_count) self->build_count = ++self->module_count;
    }
    return true;
}

static bool inherit_metrics(struct catalog *self, const struct catalog *earlier) {
    if (earlier->metric_count == 0) return true;
    size_t size = earlier->metric_count * sizeof *earlier->metrics;
    if (!(self->metrics = malloc(size))) return false;
    memcpy(self->metrics, earlier->metrics, size);
    self->metric_count = earlier->metric_count;
    self->metric_cells = earlier->metric_cells;
    return true;
}

static tyd_status fill(struct catalog *self, rebuild_def def, const tyd_limits *limits,
                       tyd_error *error) {
    const struct catalog *earlier = def.earlier;
    self->generation = earlier->generation + 1;
    self->oldest_generation = def.oldest_generation;
    self->reshared_in = earlier->reshared_in;
    self->is_on_probation = def.is_on_probation;
    if (!catalog_init(self, earlier->runtime_code) || !list_builds(self, def) ||
        !inherit_metrics(self, earlier))
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < self->module_count; i++)
        TYD_TRY(modules_add_code(self, self->builds[i], limits, error));
    TYD_TRY(slots_assign(self, earlier, error));
    TYD_TRY(export_slots_assign(self, earlier, error));
    if (def.withdraws) return TYD_OK;
    TYD_TRY(compatibility_of_code(earlier, self, error));
    return layouts_compare(earlier, self, error);
}

tyd_status catalog_rebuild(rebuild_def def, const tyd_limits *limits, struct catalog **made,
                           tyd_error *error) {
    struct catalog *self = calloc(1, sizeof *self);
    tyd_status status = self ? fill(self, def, limits, error) : FAIL_NO_MEMORY(error);
    if (status == TYD_OK) {
        *made = self;
    } else {
        rebuilt_catalog_free(self);
    }
    return status;
}

void rebuilt_catalog_free(struct catalog *self) {
    if (self) catalog_free(self);
    free(self);
}
