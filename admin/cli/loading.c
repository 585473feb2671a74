/* Loads and prepares modules, and reports what goes wrong at the place that asked for it. */
#include "loading.h"

#include <tickyard/game.h>

#include "support/must.h"

/* An error about one setting begins with that setting's origin, "FILE:LINE: ", which is nearer
 * than its module's. Moves it to `where`, and returns the rest. */
static const char *take_origin(const char *message, place *where) {
    size_t size = where->file ? strlen(where->file) : 0;
    if (size == 0 || strncmp(message, where->file, size) != 0 || message[size] != ':')
        return message;
    char *rest;
    long line = strtol(message + size + 1, &rest, 10);
    if (line <= 0 || strncmp(rest, ": ", 2) != 0) return message;
    where->line = (int)line;
    return rest + 2;
}

/* Its settings, with any `encoding` in place of its own. The caller frees the list. */
static tyd_setting *settings_of(const config_module *module, const char *encoding, size_t *count) {
    tyd_setting *all = must_allocate(module->setting_count + 1, sizeof *all);
    *count = 0;
    if (encoding) all[(*count)++] = (tyd_setting){.name = "encoding", .value = encoding};
    for (size_t i = 0; i < module->setting_count; i++) {
        if (!encoding || strcmp(module->settings[i].name, "encoding") != 0)
            all[(*count)++] = module->settings[i];
    }
    return all;
}

static void load_module(tyd_runtime *runtime, const config_module *module, const char *encoding,
                        problems *faults) {
    size_t count;
    tyd_setting *settings = settings_of(module, encoding, &count);
    char *folder = folder_of(module->where);
    tyd_load_def def = {
        .path = module->path,
        .settings = {settings, count},
        .folder = folder,
    };
    tyd_error error;
    tyd_status status = tyd_runtime_load(runtime, &def, &error);
    free(folder);
    free(settings);
    if (status == TYD_OK) return;
    place where = module->where;
    const char *message = take_origin(error.message, &where);
    problems_add(faults, where, "%s", message);
}

static void load_as(tyd_runtime *runtime, tyd_load_def def, problems *faults) {
    tyd_error error;
    if (tyd_runtime_load(runtime, &def, &error) != TYD_OK)
        problems_add(faults, COMMAND_LINE, "%s", error.message);
}

static void load_linked(tyd_runtime *runtime, const tyd_module_def *module, problems *faults) {
    load_as(runtime, (tyd_load_def){.module = module}, faults);
}

/* A module's hook takes no argument. */
static loading_extras given;
static bool is_repeating_warnings;

static void print_report(void *context, tyd_log_level level, const char *text) {
    if (is_repeating_warnings && level != TYD_LOG_ERROR) return;
    ((problems *)context)->count += level == TYD_LOG_ERROR;
    problems_print(NULL, level != TYD_LOG_ERROR, text);
}

static tyd_status read_given_tables(tyd_ctx *ctx) {
    return tyd_tables_load(ctx, given.tables, given.table_count);
}

/* A module may have loaded its own over them. */
static tyd_status restore_given_tables(tyd_ctx *ctx) {
    is_repeating_warnings = true;
    tyd_status status = read_given_tables(ctx);
    is_repeating_warnings = false;
    return status;
}

static const tyd_module_def table_reader =
    TYD_MODULE_DEF(.name = "tickyard tables", .on_prepare = read_given_tables);
static const tyd_module_def table_restorer =
    TYD_MODULE_DEF(.name = "tickyard tables again", .on_prepare = restore_given_tables);

static void load_all(tyd_runtime *runtime, const config *settings, const loading_extras *extras,
                     problems *faults) {
    size_t game = config_find_game(settings);
    if (extras) given = *extras;
    if (extras && game == settings->module_count) {
        tyd_setting encoding = {.name = "encoding", .value = settings->encoding};
        tyd_load_def def = {.module = tyd_game_module(),
                            .settings = {&encoding, settings->encoding != NULL}};
        load_as(runtime, def, faults);
        load_linked(runtime, &table_reader, faults);
    }
    for (size_t i = 0; i < settings->module_count; i++) {
        load_module(runtime, &settings->modules[i], i == game ? settings->encoding : NULL, faults);
        if (extras && i == game) load_linked(runtime, &table_reader, faults);
    }
    if (!extras) return;
    bool is_game_last = settings->module_count == 0 || game == settings->module_count - 1;
    if (extras->table_count > 0 && !is_game_last) load_linked(runtime, &table_restorer, faults);
    load_linked(runtime, extras->module, faults);
}

tyd_status loading_run(tyd_runtime *runtime, const config *settings, const loading_extras *extras,
                       problems *faults) {
    size_t earlier_faults = faults->count;
    load_all(runtime, settings, extras, faults);
    if (faults->count > earlier_faults) return TYD_INVALID;

    tyd_error error;
    problems logged = {0};
    tyd_status status = tyd_runtime_prepare(runtime, print_report, &logged, &error);
    if (status == TYD_OK) return TYD_OK;
    if (logged.count == 0) report("%s", error.message);
    faults->count++;
    return status;
}
