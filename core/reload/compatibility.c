/* Compares a new build with the one that is running. */
#include "reload/compatibility.h"

#include "common/defs.h"
#include "common/error.h"
#include "reload/part_slots.h"

#define NEEDS_RESTART(error, ...) FAIL(error, TYD_CONFLICT, __VA_ARGS__)

tyd_status compatibility_of_module(const tyd_module_def *earlier, const tyd_module_def *later,
                                   tyd_error *error) {
    if (strcmp(earlier->name, later->name) != 0)
        return NEEDS_RESTART(error, "the new build is named \"%s\"", later->name);
    const char *changed = earlier->state_size != later->state_size         ? "state_size"
                          : earlier->state_version != later->state_version ? "state_version"
                                                                           : NULL;
    return changed ? NEEDS_RESTART(error, "the new build changes the module's %s", changed)
                   : TYD_OK;
}

static tyd_status check_part(const struct actor_type *type, const struct actor_part *was,
                             const struct actor_part *is, bool may_move, tyd_error *error) {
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
    if (may_move || after->state_size <= was->state_room) return TYD_OK;
    return NEEDS_RESTART(
        error,
        "the state of \"%s\" grows to %zu bytes, and it shares the actor with other "
        "modules, which leave it %u; restart with a larger state_room",
        type->name, after->state_size, was->state_room);
}

/* An actor in a wait, or what one restarts with, may be of any version since the start. */
static tyd_status check_migration(const struct actor_type *type, const struct actor_part *part,
                                  tyd_error *error) {
    if (part->def.on_migrate || part->def.state_version == part->first_version) return TYD_OK;
    return NEEDS_RESTART(error,
                         "\"%s\" has no on_migrate, which it needs until a restart, as its "
                         "state_version was %u at first",
                         type->name, part->first_version);
}

static tyd_status check_type(const struct actor_type *was, const struct actor_type *is,
                             tyd_error *error) {
    if (was->original != is->original)
        return FAIL(
            error, TYD_CONFLICT,
            "the %s of \"%s\" has changed; to stop its actors and make it anew, leave it out "
            "of one reload, and bring it back with the next",
            was->module == is->module ? "route or persistence" : "module", is->name);
    for (size_t i = 0; i < is->part_count; i++) {
        if (!part_is_in_both(was, is, i)) continue;
        bool may_move = i == 0 && type_state_may_move(was, is);
        TYD_TRY(check_part(is, &was->parts[i], &is->parts[i], may_move, error));
        TYD_TRY(check_migration(is, &is->parts[i], error));
    }
    return TYD_OK;
}

static tyd_status check_types(const struct catalog *earlier, const struct catalog *later,
                              tyd_error *error) {
    for (size_t i = NO_TYPE + 1; i < earlier->type_count; i++) {
        const struct actor_type *was = earlier->types[i];
        const struct actor_type *is =
            type_is_retired(was) ? NULL : catalog_find_type(later, was->name);
        if (is) TYD_TRY(check_type(was, is, error));
    }
    return TYD_OK;
}

/* `was` or `is` is NULL for an export that is added or retired. */
static tyd_status ask_guard(const struct catalog *earlier, const struct export *export,
                            const tyd_export_def *was, const tyd_export_def *is, tyd_error *error) {
    const tyd_export_def *found = catalog_find_export(earlier, "guard", export->kind);
    tyd_export_guard_def guard = {0};
    if (found) guard = EXPORT_VALUE(tyd_export_guard_def, found);
    if (!guard.fn || (was && is && was->value == is->value)) return TYD_OK;
    if (!is && !guard.judges_removal)
        return NEEDS_RESTART(error, "the %s \"%s\" is no longer exported, and may be in use",
                             export->kind, export->name);
    tyd_error cause = {"its guard refuses it"};
    if (guard.fn(was, is, &cause) == TYD_OK) return TYD_OK;
    return NEEDS_RESTART(error, "the %s \"%s\": %s", export->kind, export->name, cause.message);
}

/* NULL if it is retired, or yet to come. */
static const tyd_export_def *export_at(const struct catalog *catalog, size_t index) {
    const tyd_export_def *def =
        index < catalog->export_count ? &catalog->exports[index].shown.def : NULL;
    return def && def->name[0] ? def : NULL;
}

static tyd_status check_exports(const struct catalog *earlier, const struct catalog *later,
                                tyd_error *error) {
    for (size_t i = 0; i < later->export_count; i++) {
        const tyd_export_def *was = export_at(earlier, i), *is = export_at(later, i);
        if (was || is) TYD_TRY(ask_guard(earlier, &later->exports[i], was, is, error));
    }
    return TYD_OK;
}

tyd_status compatibility_of_code(const struct catalog *earlier, const struct catalog *later,
                                 tyd_error *error) {
    tyd_status status = check_types(earlier, later, error);
    return status == TYD_OK ? check_exports(earlier, later, error) : status;
}
