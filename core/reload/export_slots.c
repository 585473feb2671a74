/* Gives exports and works their indexes. */
#include "reload/export_slots.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/declared.h"
#include "common/error.h"

/* Code that has kept the index still finds the value, unless that has gone with its script. */
static bool retire_export(struct export *self, const struct catalog *earlier) {
    if (!self->shown.def.name[0]) return true;
    tyd_export_def *def = &self->shown.def;
    if (earlier->builds[self->module->index]->script) *def = (tyd_export_def){.value = ""};
    def->kind = def->name = "";
    self->kind = module_keep_text(self->module, self->kind);
    self->name = module_keep_text(self->module, self->name);
    return self->kind && self->name;
}

static tyd_status order_exports(struct catalog *self, const struct catalog *earlier,
                                tyd_error *error) {
    size_t count = earlier->export_count;
    struct export *all = calloc(count + self->export_count + 1, sizeof *all);
    if (!all) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < self->export_count; i++) {
        const struct export *each = &self->exports[i];
        size_t at = 0;
        while (at < earlier->export_count && (strcmp(earlier->exports[at].name, each->name) != 0 ||
                                              strcmp(earlier->exports[at].kind, each->kind) != 0))
            at++;
        all[at < earlier->export_count ? at : count++] = *each;
    }
    free(self->exports);
    self->exports = all;
    self->export_count = count;
    for (size_t i = 0; i < earlier->export_count; i++) {
        if (all[i].name) continue;
        all[i] = earlier->exports[i];
        if (!retire_export(&all[i], earlier)) return FAIL_NO_MEMORY(error);
    }
    if (count <= MAX(earlier->export_count, EXPORTS_MAX)) return TYD_OK;
    return FAIL(error, TYD_LIMIT, "there have been %d exports since the start, which is the limit",
                EXPORTS_MAX);
}

/* A timer of any type may name it. */
static bool retire_work(struct catalog *self, struct work *work) {
    for (size_t i = NO_TYPE + 1; work->fn && i < self->type_count; i++) {
        if (!type_is_retired(self->types[i])) self->types[i]->narrowed_in = self->generation;
    }
    *work = (struct work){.name = bump_copy(&self->memory, work->name, strlen(work->name))};
    return work->name != NULL;
}

static bool order_works(struct catalog *self, const struct catalog *earlier) {
    size_t count = earlier->work_count;
    struct work *all = calloc(count + self->work_count + 1, sizeof *all);
    if (!all) return false;
    for (size_t i = 0; i < self->work_count; i++) {
        size_t at = 0;
        while (at < earlier->work_count &&
               strcmp(earlier->works[at].name, self->works[i].name) != 0)
            at++;
        all[at < earlier->work_count ? at : count++] = self->works[i];
    }
    free(self->works);
    self->works = all;
    self->work_count = count;
    for (size_t i = 0; i < earlier->work_count; i++) {
        if (all[i].name) continue;
        all[i] = earlier->works[i];
        if (!retire_work(self, &all[i])) return false;
    }
    return true;
}

tyd_status export_slots_assign(struct catalog *self, const struct catalog *earlier,
                               tyd_error *error) {
    TYD_TRY(order_exports(self, earlier, error));
    return order_works(self, earlier) ? TYD_OK : FAIL_NO_MEMORY(error);
}
