/* Checks the settings given to a module against those that it declares. */
#include "catalog/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "catalog/declared.h"
#include "common/defs.h"
#include "common/error.h"
#include "common/spelling.h"

typedef struct {
    char text[320];
} place;

/* The start of an error message. */
static place place_of(const struct module *module, const char *origin) {
    place where;
    snprintf(where.text, sizeof where.text, "%s%smodule \"%s\"", origin ? origin : "",
             origin ? ": " : "", module->name);
    return where;
}

static tyd_status parse_value(struct setting *setting, const tyd_setting_def *def, place where,
                              tyd_error *error) {
    const char *text = setting->text;
    if (def->kind == TYD_TEXT || def->kind == TYD_PATH) return TYD_OK;
    if (def->kind == TYD_BOOLEAN) {
        setting->integer = strcmp(text, "true") == 0;
        if (setting->integer || strcmp(text, "false") == 0) return TYD_OK;
        return FAIL(error, TYD_INVALID, "%s: the setting \"%s\" must be true or false, not \"%s\"",
                    where.text, def->name, text);
    }
    int64_t min = def->min;
    int64_t max = def->max == TYD_ZERO ? 0 : def->max ? def->max : INT64_MAX;
    char *end;
    errno = 0;
    setting->integer = strtoll(text, &end, 10);
    if (end > text && !*end && !errno && setting->integer >= min && setting->integer <= max)
        return TYD_OK;
    return FAIL(error, TYD_INVALID,
                "%s: the setting \"%s\" must be a whole number from %" PRId64 " to %" PRId64
                ", not \"%s\"",
                where.text, def->name, min, max, text);
}

static const char *keep_value(struct module *module, const tyd_setting_def *def, const char *value,
                              const char *folder) {
    if (def->kind != TYD_PATH || !folder || !value[0] || value[0] == '/')
        return module_keep_text(module, value);
    size_t size = strlen(folder) + sizeof "/" + strlen(value);
    char *path = malloc(size);
    if (path) snprintf(path, size, "%s/%s", folder, value);
    const char *kept = path ? module_keep_text(module, path) : NULL;
    free(path);
    return kept;
}

/* The count of them if there is none of that name. */
static size_t find_given(const struct build *build, const char *name) {
    size_t at = 0;
    while (at < build->given_count && strcmp(build->given[at].given.name, name) != 0) at++;
    return at;
}

static tyd_status resolve(struct build *build, size_t index, tyd_error *error) {
    const tyd_setting_def *def = &build->def.settings.items[index];
    size_t at = find_given(build, def->name);
    struct given_setting chosen = {{.value = def->fallback}, build->folder};
    if (at < build->given_count) chosen = build->given[at];
    place where = place_of(build->module, chosen.given.origin);
    if (!chosen.given.value)
        return FAIL(error, TYD_INVALID, "%s needs the setting \"%s\"", where.text, def->name);
    struct setting *setting = &build->settings[index];
    *setting =
        (struct setting){.name = module_keep_text(build->module, def->name),
                         .text = keep_value(build->module, def, chosen.given.value, chosen.folder)};
    if (!setting->name || !setting->text) return FAIL_NO_MEMORY(error);
    return parse_value(setting, def, where, error);
}

static tyd_status check_declared(const tyd_module_def *own, tyd_error *error) {
    for (size_t i = 0; i < own->settings.count; i++) {
        tyd_setting_def def = own->settings.items[i];
        if (name_is_valid(def.name) && (unsigned)def.kind <= TYD_PATH) continue;
        return FAIL(error, TYD_INVALID,
                    "module \"%s\": setting %zu needs a known kind, and a name of " NAME_RULE,
                    own->name, i + 1);
    }
    return TYD_OK;
}

static tyd_status check_given(const struct module *module, const tyd_module_def *own,
                              const tyd_setting *given, tyd_error *error) {
    place where = place_of(module, given->origin);
    if (!given->name || !given->value)
        return FAIL(error, TYD_INVALID, "%s: a setting has no name or no value", where.text);
    spelling guess = {.typed = given->name};
    for (size_t i = 0; i < own->settings.count; i++) {
        tyd_setting_def def = own->settings.items[i];
        if (strcmp(def.name, given->name) == 0) return TYD_OK;
        spelling_consider(&guess, def.name);
    }
    return FAIL(error, TYD_INVALID, "%s has no setting \"%s\"%s%s%s", where.text, given->name,
                SUGGESTION(guess, ""));
}

/* NULL stays so. False if memory runs out. */
static bool keep(struct module *module, const char **text) {
    return !*text || (*text = module_keep_text(module, *text));
}

static bool give(struct build *build, tyd_setting given, const char *folder) {
    struct module *module = build->module;
    size_t at = find_given(build, given.name);
    struct given_setting *all = realloc(build->given, (build->given_count + 1) * sizeof *all);
    if (!all) return false;
    build->given = all;
    if (!keep(module, &given.name) || !keep(module, &given.value) || !keep(module, &given.origin))
        return false;
    all[at] = (struct given_setting){given, folder};
    build->given_count += at == build->given_count;
    return true;
}

bool settings_inherit(struct build *build, const struct build *earlier) {
    build->folder = earlier->folder;
    if (earlier->given_count == 0) return true;
    size_t size = earlier->given_count * sizeof *earlier->given;
    if (!(build->given = malloc(size))) return false;
    memcpy(build->given, earlier->given, size);
    build->given_count = earlier->given_count;
    return true;
}

/* The last of that name, or NULL. */
static const tyd_setting *find_listed(const tyd_load_def *load, const char *name) {
    for (size_t i = LIST_IS_SOUND(load->settings) ? load->settings.count : 0; i-- > 0;) {
        const tyd_setting *each = &load->settings.items[i];
        if (each->name && each->value && strcmp(each->name, name) == 0) return each;
    }
    return NULL;
}

tyd_status settings_take_added(struct build *build, const struct build *earlier,
                               const tyd_load_def *load, tyd_setting_source source,
                               tyd_error *error) {
    TYD_TRY(check_declared(&build->def, error));
    tyd_load_def found = {0};
    bool has_asked = false;
    for (size_t i = 0; source.find && i < build->def.settings.count; i++) {
        const char *name = build->def.settings.items[i].name;
        if ((earlier && build_find_setting(earlier, name)) || find_listed(load, name)) continue;
        if (!has_asked)
            TYD_TRY(source.find(source.context, build->module->name, build->path, &found, error));
        has_asked = true;
        const tyd_setting *value = find_listed(&found, name);
        if (value && !(keep(build->module, &found.folder) && give(build, *value, found.folder)))
            return FAIL_NO_MEMORY(error);
    }
    return TYD_OK;
}

tyd_status settings_resolve(struct build *build, const tyd_load_def *load, tyd_error *error) {
    const tyd_module_def *own = &build->def;
    if (!LIST_IS_SOUND(load->settings))
        return FAIL(error, TYD_INVALID, "the settings' list is broken");
    const char *folder = load->folder;
    build->settings = calloc(own->settings.count + 1, sizeof *build->settings);
    if (!build->settings || !keep(build->module, &folder)) return FAIL_NO_MEMORY(error);
    if (!build->folder) build->folder = folder;

    TYD_TRY(check_declared(own, error));
    for (size_t i = 0; i < load->settings.count; i++) {
        TYD_TRY(check_given(build->module, own, &load->settings.items[i], error));
        if (!give(build, load->settings.items[i], folder)) return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < own->settings.count; i++) TYD_TRY(resolve(build, i, error));
    return TYD_OK;
}
