/* Compares a new build with the one that is running. */
#include "reload/compatibility.h"

#include "common/defs.h"
#include "common/error.h"

#define NEEDS_RESTART(error, ...) FAIL(error, TYD_CONFLICT, __VA_ARGS__)

static bool texts_match(const char *left, const char *right) {
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool settings_match(const tyd_module_def *earlier, const tyd_module_def *later) {
    if (earlier->settings.count != later->settings.count) return false;
    for (size_t i = 0; i < later->settings.count; i++) {
        tyd_setting_def was = earlier->settings.items[i], is = later->settings.items[i];
        if (!texts_match(was.name, is.name) || was.kind != is.kind ||
            !texts_match(was.fallback, is.fallback) || was.min != is.min || was.max != is.max)
            return false;
    }
    return true;
}

static bool metrics_match(const tyd_module_def *earlier, const tyd_module_def *later) {
    if (earlier->metrics.count != later->metrics.count || !LIST_IS_SOUND(later->metrics))
        return false;
    for (size_t i = 0; i < later->metrics.count; i++) {
        tyd_metric_def was = earlier->metrics.items[i], is = later->metrics.items[i];
        if (!texts_match(was.name, is.name) || was.kind != is.kind ||
            was.bounds.count != is.bounds.count)
            return false;
        for (size_t b = 0; b < is.bounds.count; b++) {
            if (!is.bounds.items || is.bounds.items[b] != was.bounds.items[b]) return false;
        }
    }
    return true;
}

tyd_status compatibility_of_module(const tyd_module_def *earlier, const tyd_module_def *later,
                                   tyd_error *error) {
    if (strcmp(earlier->name, later->name) != 0)
        return NEEDS_RESTART(error, "the new build is named \"%s\"", later->name);
    const char *changed = earlier->state_size != later->state_size         ? "state_size"
                          : earlier->state_version != later->state_version ? "state_version"
                          : earlier->login_gate != later->login_gate       ? "login_gate"
                          : !settings_match(earlier, later)                ? "settings"
                          : !metrics_match(earlier, later)                 ? "metrics"
                                                                           : NULL;
    return changed ? NEEDS_RESTART(error, "the new build changes the module's %s", changed)
                   : TYD_OK;
}

static tyd_status check_part(const struct actor_type *type, const struct actor_part *was,
                             const struct actor_part *is, tyd_error *error) {
    const tyd_actor_def *before = &was->def, *after = &is->def;
    if (strcmp(part_stored_name(was), part_stored_name(is)) != 0)
        return NEEDS_RESTART(error, "the stored_as of a part of \"%s\" has changed", type->name);
    if (after->saved_version < before->saved_version)
        return NEEDS_RESTART(error, "the saved_version of \"%s\" goes back from %u to %u",
                             type->name, before->saved_version, after->saved_version);
    if (after->saved_version > before->saved_version && !after->on_migrate)
        return NEEDS_RESTART(
            error, "the saved_version of \"%s\" is raised, but it has no on_migrate", type->name);
    if (after->state_version == before->state_version) {
        if (after->state_size == before->state_size) return TYD_OK;
        return NEEDS_RESTART(
            error,
            "the state_size of \"%s\" has changed; raise its state_version, and add an on_migrate",
            type->name);
    }
    if (after->state_version < before->state_version)
        return NEEDS_RESTART(error, "the state_version of \"%s\" goes back from %u to %u",
                             type->name, before->state_version, after->state_version);
    if (type->part_count == 1 || after->state_size <= was->state_room) return TYD_OK;
    return NEEDS_RESTART(
        error,
        "the state of \"%s\" grows to %zu bytes, and it shares the actor with other "
        "modules, which leave it %u; restart with a larger state_room",
        type->name, after->state_size, was->state_room);
}

/* An actor in a wait, or what one restarts with, may be of any version since the start. */
static tyd_status check_migration(const struct actor_type *type, const struct actor_part *first,
                                  const struct actor_part *is, tyd_error *error) {
    if (is->def.on_migrate || is->def.state_version == first->def.state_version) return TYD_OK;
    return NEEDS_RESTART(error,
                         "\"%s\" has no on_migrate, which it needs until a restart, as its "
                         "state_version was %u at the start",
                         type->name, first->def.state_version);
}

static tyd_status check_handlers(const struct actor_type *was, const struct actor_type *is,
                                 tyd_error *error) {
    for (uint32_t offset = 0; offset < was->opcode_span; offset++) {
        if (was->handlers[offset] == NO_HANDLER) continue;
        const struct handler *before = &was->catalog->handlers[was->handlers[offset]];
        const struct handler *after = &is->catalog->handlers[type_handler(is, before->opcode)];
        if (!after->fn || after->part != before->part)
            return NEEDS_RESTART(error,
                                 "\"%s\" has lost its handler for opcode %u, which messages and "
                                 "timers may be waiting for",
                                 is->name, before->opcode);
        if (after->min_size > before->min_size || after->max_size < before->max_size)
            return NEEDS_RESTART(error,
                                 "opcode %u of \"%s\" no longer takes every size of body that it "
                                 "did, and such messages may be waiting",
                                 before->opcode, is->name);
    }
    return TYD_OK;
}

static tyd_status check_type(const struct actor_type *was, const struct actor_type *is,
                             tyd_error *error) {
    if (was->def.route != is->def.route || was->def.is_on_each_node != is->def.is_on_each_node ||
        was->def.is_persistent != is->def.is_persistent ||
        strcmp(type_stored_name(was), type_stored_name(is)) != 0)
        return NEEDS_RESTART(error, "the route or persistence of \"%s\" has changed", is->name);
    if (was->def.restarts == 0 && is->def.restarts > 0)
        return NEEDS_RESTART(error, "\"%s\" now has restarts, which only a spawn prepares for",
                             is->name);
    for (size_t i = 0; i < MAX(was->part_count, is->part_count); i++) {
        if (was->part_count != is->part_count || was->parts[i].module != is->parts[i].module)
            return NEEDS_RESTART(error, "an extension of \"%s\" is added or removed", is->name);
        TYD_TRY(check_part(is, &was->parts[i], &is->parts[i], error));
        TYD_TRY(check_migration(is, &was->original->parts[i], &is->parts[i], error));
    }
    return check_handlers(was, is, error);
}

static tyd_status check_types(const struct catalog *earlier, const struct catalog *later,
                              tyd_error *error) {
    for (size_t i = NO_TYPE + 1; i < later->type_count; i++) {
        if (!catalog_find_type(earlier, later->types[i]->name))
            return NEEDS_RESTART(error, "the actor type \"%s\" is new", later->types[i]->name);
    }
    for (size_t i = NO_TYPE + 1; i < earlier->type_count; i++) {
        const struct actor_type *was = earlier->types[i], *is = catalog_find_type(later, was->name);
        if (!is || is->index != i)
            return NEEDS_RESTART(error, "the actor type \"%s\" has %s", was->name,
                                 is ? "moved in the list" : "gone");
        TYD_TRY(check_type(was, is, error));
    }
    return TYD_OK;
}

static tyd_status ask_guard(const struct catalog *earlier, const tyd_export_def *export,
                            tyd_error *error) {
    const tyd_export_def *found = catalog_find_export(earlier, "guard", export->kind);
    const tyd_export_def *was = catalog_find_export(earlier, export->kind, export->name);
    tyd_export_guard_fn *guard = found ? EXPORT_VALUE(tyd_export_guard_def, found).fn : NULL;
    tyd_error cause = {"its guard refuses it"};
    if (!guard || (was && was->value == export->value) || guard(was, export, &cause) == TYD_OK)
        return TYD_OK;
    return NEEDS_RESTART(error, "the %s \"%s\": %s", export->kind, export->name, cause.message);
}

static tyd_status check_exports(const struct catalog *earlier, const struct catalog *later,
                                tyd_error *error) {
    for (size_t i = 0; i < earlier->export_count; i++) {
        const tyd_export_def *was = &earlier->exports[i].def;
        if (!catalog_find_export(later, was->kind, was->name))
            return NEEDS_RESTART(error, "the %s \"%s\" is no longer exported", was->kind,
                                 was->name);
    }
    if (earlier->work_count == 0 && later->work_count > 0)
        return NEEDS_RESTART(error, "the work \"%s\" is the first, so no workers have been started",
                             later->works[0].name);
    for (size_t i = 0; i < later->export_count; i++)
        TYD_TRY(ask_guard(earlier, &later->exports[i].def, error));
    return TYD_OK;
}

tyd_status compatibility_of_code(const struct catalog *earlier, const struct catalog *later,
                                 tyd_error *error) {
    tyd_status status = check_types(earlier, later, error);
    return status == TYD_OK ? check_exports(earlier, later, error) : status;
}
