/* tickyard gen: code from .proto files, and tables for clients. */
#include "gen/gen.h"

#include <stdint.h>
#include <string.h>

#include "annotations.h"
#include "arguments.h"
#include "config_read.h"
#include "gen_tables.h"
#include "schema/inputs.h"
#include "table/sources.h"

/* The first are in the order of the languages. */
static const flag gen_flags[] = {
    {"--c", "DIR", "Write typed handlers, calls and pushes there. CMake does this for a module"},
    {"--csharp", "DIR", "Write a typed C# client there, or tables with their types"},
    {"--typescript", "DIR", "Write the same for TypeScript there"},
    {"--lua", "DIR", "Write annotations there for the Lua language server, with those of the API"},
    {"--imports", "DIR", "Look for imports there too, and not only beside each FILE; repeatable"},
    {"--ship", "TABLE[.COLUMN]", "Give clients this too, or with * every table; repeatable"},
    {"--module", "NAME|PATH", "Load a module, for its tables; repeat for more"},
    ENCODING_FLAG,
    {0},
};

/* A configuration, or a table. */
static bool is_for_tables(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && list_position(TEXT_ENDINGS "|" WORKBOOK_ENDINGS "|" OTHER_ENDINGS,
                                span_of(dot + 1)) >= 0;
}

static int run_gen(const arguments *given) {
    problems faults = {0};
    gen_def def = {0};
    inputs files = {0};
    const char *word;
    for (size_t i = 0; (word = arguments_at(given, NULL, i)); i++) {
        is_for_tables(word) ? inputs_add(&files, word, given, &faults)
                            : protoc_add_file(&def.input, word, &faults);
    }
    bool has_schemas = def.input.count > 0;
    bool has_tables = files.count + arguments_count(given, "--module") > 0;
    if (!has_schemas && !has_tables)
        problems_add(&faults, COMMAND_LINE,
                     "name a .proto file, or a configuration for its tables");
    if (has_schemas && !has_tables && arguments_count(given, "--ship") > 0)
        problems_add(&faults, COMMAND_LINE, "--ship needs a configuration, or tables' files");
    for (size_t i = 0; has_schemas && (word = arguments_at(given, "--imports", i)); i++)
        protoc_add(&def.input, "-I%s", word);

    bool has_language = false;
    for (language which = 0; which < LANGUAGES; which++)
        has_language |=
            (def.folders[which] = arguments_text(given, gen_flags[which].name, NULL)) != NULL;
    for (language which = 0; which < LANGUAGES; which++) {
        if (def.folders[which] && !def.folders[which][0])
            problems_add(&faults, COMMAND_LINE, "%s: give a folder", gen_flags[which].name);
    }
    if (!has_language)
        problems_add(
            &faults, COMMAND_LINE,
            "say what to write, and where: --c DIR, --csharp DIR, --typescript DIR or --lua DIR");
    if (has_tables && faults.count == 0) gen_tables(&files, given, &faults);
    inputs_free(&files);
    if (has_schemas) annotations_generate(def, &faults);
    if (!report_flush_output()) return EXIT_FAILURE;
    return problems_finish(&faults) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const command gen_command = {
    .name = "gen",
    .summary = "Write codecs, handlers and clients from .proto files, and tables for clients",
    .operands = "FILE...",
    .operands_max = SIZE_MAX,
    .flags = {gen_flags},
    .run = run_gen,
};
