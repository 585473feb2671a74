/* tickyard gen: code from .proto files. */
#include "gen/gen.h"

#include <stdint.h>

#include "annotations.h"
#include "arguments.h"

/* The first are in the order of the languages. */
static const flag gen_flags[] = {
    {"--c", "DIR", "Write typed handlers, calls and pushes there. CMake does this for a module"},
    {"--csharp", "DIR", "Write a typed C# client there"},
    {"--typescript", "DIR", "Write a typed TypeScript client there"},
    {"--lua", "DIR", "Write annotations there for the Lua language server, with those of the API"},
    {"--imports", "DIR", "Look for imports there too, and not only beside each FILE; repeatable"},
    {0},
};

static int run_gen(const arguments *given) {
    problems faults = {0};
    gen_def def = {0};
    const char *word;
    for (size_t i = 0; (word = arguments_at(given, NULL, i)); i++)
        protoc_add_file(&def.input, word, &faults);
    if (def.input.count == 0) problems_add(&faults, COMMAND_LINE, "name a .proto file");
    for (size_t i = 0; (word = arguments_at(given, "--imports", i)); i++)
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
    annotations_generate(def, &faults);
    return problems_finish(&faults) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const command gen_command = {
    .name = "gen",
    .summary = "Write codecs, typed handlers and typed clients from .proto files",
    .operands = "FILE.proto...",
    .operands_max = SIZE_MAX,
    .flags = {gen_flags},
    .run = run_gen,
};
