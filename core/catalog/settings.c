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

static const char *copy_value(struct module *module, const tyd_setting_def *def, const char *value,
                              const char *folder) {
    if (def->kind != TYD_PATH || !folder || !value[0] || value[0] == '/')
        return module_keep_text(module, value);
    size_t size = strlen(folder) + sizeof "/" + strlen(value);
    char *path = bump_take(&module->memory, size);
    if (path) snprintf(path, size, "%s/%s", folder, value);
    return path;
}

static tyd_status add_setting(struct module *module, const tyd_setting_def *def,
                              const tyd_load_def *load, tyd_error *error) {
    tyd_setting chosen = {.value = def->fallback};
    for (size_t i = 0; i < load->settings.count; i++) {
        tyd_setting given = load->settings.items[i];
        if (strcmp(given.name, def->name) == 0) chosen = given;
    }
    place where = place_of(module, chosen.origin);
    if (!chosen.value)
        return FAIL(error, TYD_INVALID, "%s needs the setting \"%s\"", where.text, def->name);
    struct setting *setting = &module->settings[module->setting_count];
    *setting = (struct setting){.name = module_keep_text(module, def->name),
                                .text = copy_value(module, def, chosen.value, load->folder)};
    if (!setting->name || !setting->text) return FAIL_NO_MEMORY(error);
    module->setting_count++;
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

tyd_status settings_resolve(struct module *module, const tyd_module_def *own,
                            const tyd_load_def *load, tyd_error *error) {
    if (!LIST_IS_SOUND(load->settings))
        return FAIL(error, TYD_INVALID, "the settings' list is broken");
    module->settings =
        bump_take(&module->memory, (own->settings.count + 1) * sizeof *module->settings);
    if (!module->settings) return FAIL_NO_MEMORY(error);

    TYD_TRY(check_declared(own, error));
    for (size_t i = 0; i < load->settings.count; i++)
        TYD_TRY(check_given(module, own, &load->settings.items[i], error));
    for (size_t i = 0; i < own->settings.count; i++)
        TYD_TRY(add_setting(module, &own->settings.items[i], load, error));
    return TYD_OK;
}
