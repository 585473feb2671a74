/* Reads the tables as a server would, in a simulation that never starts, and writes them. */
#include "gen_tables.h"

#include <stdlib.h>
#include <tickyard/sim.h>

#include "config_file.h"
#include "config_read.h"
#include "gen/tables/tables.h"
#include "loading.h"
#include "support/must.h"

/* A module's hook takes no argument. */
static struct {
    tables_gen_def def;
    problems *faults;
} wanted;

static tyd_status write_tables(tyd_ctx *ctx) {
    tables_gen_run(ctx, wanted.def, wanted.faults);
    return TYD_OK;
}

static const tyd_module_def writer =
    TYD_MODULE_DEF(.name = "tickyard gen", .on_prepare = write_tables);

static config read_settings(const inputs *files, const arguments *given, problems *faults) {
    config settings = {0};
    bool has_one = false;
    for (const input *each = files->files; each < files->files + files->count; each++) {
        if (!each->root) continue;
        if (has_one) {
            problems_add(faults, (place){each->path, 0}, "gen takes one configuration at most");
        } else {
            config_file_read(&settings, &(document){each->path, faults}, each->root);
        }
        has_one = true;
    }
    config_take_module_flags(&settings, given, faults);
    return settings;
}

static void load_and_write(const config *settings, const inputs *files, problems *faults) {
    tyd_sim *sim;
    tyd_error error;
    tyd_sim_def def = {.log_level = TYD_LOG_WARNING, .limits = &settings->limits};
    if (tyd_sim_create(&def, &sim, &error) != TYD_OK) {
        problems_add(faults, COMMAND_LINE, "%s", error.message);
        return;
    }
    loading_extras extras = {&writer, files->tables, files->table_count};
    loading_run(tyd_sim_runtime(sim), settings, &extras, faults);
    tyd_sim_destroy(sim);
}

void gen_tables(const inputs *files, const arguments *given, problems *faults) {
    size_t count = arguments_count(given, "--ship");
    const char **asked = must_allocate(count, sizeof *asked);
    for (size_t i = 0; i < count; i++) asked[i] = arguments_at(given, "--ship", i);
    wanted.faults = faults;
    wanted.def = (tables_gen_def){arguments_text(given, "--csharp", NULL),
                                  arguments_text(given, "--typescript", NULL),
                                  {asked, count}};
    if (!wanted.def.csharp && !wanted.def.typescript)
        problems_add(faults, COMMAND_LINE,
                     "tables are written for --csharp DIR or --typescript DIR");
    config settings = read_settings(files, given, faults);
    if (faults->count == 0) load_and_write(&settings, files, faults);
    config_free(&settings);
    free(asked);
}
