/* tickyard check: reads configurations, certificates, tables, levels and scenarios as a server
 * would, and compares modules with the store. */
#include <tickyard/sim.h>

#include "base/clock.h"
#include "check_against.h"
#include "check_levels.h"
#include "config_file.h"
#include "config_read.h"
#include "ctl/ask.h"
#include "inputs.h"
#include "loading.h"
#include "sim/director.h"
#include "sim/scenario_file.h"
#include "table/table.h"
#include "table_json.h"

enum { FILES_MAX = 1024 };

static const flag check_flags[] = {
    {"--module", "NAME|PATH", "Load a module, for its tables and effects; repeat for more"},
    {"--data", "DIR", "The store to compare modules with (as for run)"},
    {"--store", "URL", "Or the database"},
    {"--tls-cert", "FILE", "A certificate to check"},
    {"--tls-key", "FILE", "Its key (in the same file)"},
    ENCODING_FLAG,
    {"--format", "FORMAT", "text, or json to print each table as it was read (text)"},
    {"--against", "HOST:PORT",
     "Ask the server with this console whether it would take the modules"},
    TOKEN_FLAG,
    SET_FLAG,
    {0},
};

/* The tables are checked together, and with the modules of each configuration. */
static struct {
    bool prints_json;
    inputs given;
    const char *levels[FILES_MAX];
    size_t level_count;
} checking;

static void show_table(const tyd_export_def *export, const tyd_table *table) {
    size_t rows = tyd_table_count(table);
    if (checking.prints_json) {
        table_print_json(stdout, export, table);
    } else {
        const char *notes = tyd_table_passed_over(table);
        printf("%s: ok, %zu row%s of %s%s%s%s%s\n", tyd_table_path(table), rows,
               rows == 1 ? "" : "s", export->name, table->sheets ? ", from " : "",
               table->sheets ? table->sheets : "", notes ? "; passed over: " : "",
               notes ? notes : "");
    }
}

static tyd_status show_all(tyd_ctx *ctx) {
    const tyd_export *each;
    for (size_t i = 0; (each = tyd_export_at(ctx, i)); i++) {
        const tyd_table *table =
            strcmp(each->def.kind, "table") ? NULL : tyd_table_get(ctx, each->def.name);
        if (table && table->path) show_table(&each->def, table);
    }
    return check_levels(ctx, checking.levels, checking.level_count, !checking.prints_json);
}

static const tyd_module_def checker =
    TYD_MODULE_DEF(.name = "tickyard check", .on_prepare = show_all);

static bool check_modules_in(tyd_runtime *runtime, const config *settings, problems *faults) {
    bool needs_game = checking.given.table_count + checking.level_count > 0 ||
                      config_find_game(settings) < settings->module_count;
    loading_extras extras = {&checker, checking.given.tables, checking.given.table_count};
    if (loading_run(runtime, settings, needs_game ? &extras : NULL, faults) != TYD_OK) return false;
    tyd_error error;
    if (tyd_runtime_check_store(runtime, &error) == TYD_OK) return true;
    problems_add(faults, (place){settings->data, 0}, "%s", error.message);
    return false;
}

/* A simulation has no database. */
static bool check_with_database(const config *settings, place where, problems *faults) {
    tyd_runtime *runtime;
    tyd_error error;
    tyd_runtime_def def = {.cores = 1,
                           .log_level = TYD_LOG_WARNING,
                           .limits = &settings->limits,
                           .store = settings->store};
    if (tyd_runtime_create(&def, &runtime, &error) != TYD_OK) {
        problems_add(faults, where, "%s", error.message);
        return false;
    }
    bool is_sound = check_modules_in(runtime, settings, faults);
    tyd_runtime_destroy(runtime);
    return is_sound;
}

static bool check_modules(const config *settings, place where, problems *faults) {
    if (settings->store) return check_with_database(settings, where, faults);
    tyd_sim *sim;
    tyd_error error;
    tyd_sim_def def = {
        .log_level = TYD_LOG_WARNING, .limits = &settings->limits, .data = settings->data};
    if (tyd_sim_create(&def, &sim, &error) != TYD_OK) {
        problems_add(faults, where, "%s", error.message);
        return false;
    }
    bool is_sound = check_modules_in(tyd_sim_runtime(sim), settings, faults);
    tyd_sim_destroy(sim);
    return is_sound;
}

static void approve(const input *file, const char *what) {
    if (!checking.prints_json && !file->repeats_a_key) printf("%s: ok, %s\n", file->path, what);
}

static void review_certificate(const tyd_listener_info *listener, place where, problems *faults) {
    const char *warning = listener->tls_warning.message;
    tyd_duration left = listener->tls_expires_at - clock_read(CLOCK_REALTIME);
    if (warning[0]) {
        (left > 0 ? problems_warn : problems_add)(faults, where, "%s", warning);
    } else if (!checking.prints_json) {
        printf("%s: ok, a certificate that matches its key, with %lld days left\n",
               listener->tls_cert, (long long)(left / TYD_DAYS(1)));
    }
}

/* A runtime reads them as it is made, and takes no port until it starts. */
static void check_listeners(const config *settings, place where, problems *faults) {
    tyd_runtime_def def = config_listeners(settings);
    def.cores = 1;
    tyd_runtime *runtime;
    tyd_error error;
    if (tyd_runtime_create(&def, &runtime, &error) != TYD_OK)
        problems_add(faults, where, "%s", error.message);
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(runtime, i, &each) == TYD_OK; i++) {
        if (each.tls_cert) review_certificate(&each, where, faults);
    }
    tyd_runtime_destroy(runtime);
}

/* Returns whether there were any. */
static bool check_tls_flags(const arguments *given, problems *faults) {
    config settings = {0};
    config_take_flag(&settings, "--tls-cert", given, faults);
    config_take_flag(&settings, "--tls-key", given, faults);
    bool has_any = arguments_count(given, "--tls-cert") + arguments_count(given, "--tls-key") > 0;
    if (has_any && faults->count == 0) check_listeners(&settings, COMMAND_LINE, faults);
    config_free(&settings);
    return has_any;
}

static void check_configuration(const input *file, const arguments *given, problems *faults) {
    size_t earlier_faults = faults->count;
    config settings = {0};
    config_file_read(&settings, &(document){file->path, faults}, file->root);
    config_take_module_flags(&settings, given, faults);
    config_choose_data(&settings, file->path, given, faults);
    config_check(&settings, faults);
    if (faults->count == earlier_faults) check_listeners(&settings, (place){file->path, 0}, faults);
    if (faults->count == earlier_faults &&
        check_modules(&settings, (place){file->path, 0}, faults)) {
        approve(file, "a configuration");
    }
    config_free(&settings);
}

static void check_scenario(const input *file, const arguments *given, problems *faults) {
    scenario story;
    bool is_read = scenario_read(&story, &(document){file->path, faults}, file->text, file->root);
    config_take_module_flags(&story.modules, given, faults);
    if (director_check(&story, faults) && is_read) approve(file, "a scenario");
    scenario_free(&story);
}

static void check_files(const input *files, size_t count, const arguments *given,
                        problems *faults) {
    bool has_configuration = false;
    for (const input *each = files; each < files + count; each++) {
        if (!each->root || level_is_likely(each->root)) continue;
        bool is_scenario = scenario_is_likely(each->root);
        has_configuration |= !is_scenario;
        (is_scenario ? check_scenario : check_configuration)(each, given, faults);
    }
    if (has_configuration || (count > 0 && checking.given.table_count + checking.level_count == 0))
        return;
    config settings = {0};
    config_take_module_flags(&settings, given, faults);
    config_choose_data(&settings, NULL, given, faults);
    config_check(&settings, faults);
    if (check_modules(&settings, COMMAND_LINE, faults) && arguments_count(given, NULL) == 0 &&
        faults->count == 0 && !checking.prints_json)
        printf("%s: ok, nothing in it contradicts the modules\n",
               settings.store ? "the database" : settings.data);
    config_free(&settings);
}

static void add_file(const char *path, const arguments *given, problems *faults) {
    inputs *others = &checking.given;
    if (!level_is_likely_by_name(path)) {
        inputs_add(others, path, given, faults);
        if (!level_is_likely(others->files[others->count - 1].root)) return;
    }
    checking.levels[checking.level_count++] = path;
}

static int check(const arguments *given) {
    if (arguments_count(given, "--against") > 0) return check_against(given);
    problems faults = {0};
    if (arguments_count(given, "--set") + arguments_count(given, "--admin-token") > 0) {
        problems_add(&faults, COMMAND_LINE, "--set and --admin-token apply only with --against");
        return EXIT_BAD_INPUT;
    }
    size_t count = arguments_count(given, NULL);
    checking.prints_json = arguments_want_json(given, false, &faults);
    bool has_work = count > 0 || arguments_count(given, "--module") > 0;
    if (!check_tls_flags(given, &faults) && !has_work) {
        problems_add(&faults, COMMAND_LINE,
                     "check needs a file or a --module: tickyard check FILE...");
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < count; i++) add_file(arguments_at(given, NULL, i), given, &faults);
    if (has_work) check_files(checking.given.files, checking.given.count, given, &faults);
    inputs_free(&checking.given);
    if (!report_flush_output()) return EXIT_FAILURE;
    return problems_finish(&faults) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const command check_command = {
    .name = "check",
    .summary = "Check configurations, tables, levels, scenarios and the store",
    .operands = "[FILE]...",
    .operands_max = FILES_MAX,
    .flags = {check_flags},
    .run = check,
};
