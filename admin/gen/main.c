/* `tickyard gen` as CMake runs it, which builds before the command does, and without it:
 *
 *   gen c|csharp|typescript|lua FOLDER NAME [ARGUMENT FOR PROTOC]...
 *
 * It makes the code for that one file. */
#include <stdlib.h>
#include <string.h>

#include "gen/gen.h"
#include "support/report.h"

enum { AT_LANGUAGE = 1, AT_FOLDER, AT_NAME };

int main(int count, char **words) {
    static const char *const names[LANGUAGES] = {"c", "csharp", "typescript", "lua"};
    for (language which = 0; count > AT_NAME && which < LANGUAGES; which++) {
        if (strcmp(words[AT_LANGUAGE], names[which]) != 0) continue;
        gen_def def = {.only = words[AT_NAME]};
        def.folders[which] = words[AT_FOLDER];
        for (int i = AT_NAME; i < count; i++) protoc_add(&def.input, "%s", words[i]);
        return gen_run(def, &(problems){0}) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    report("this is for Tickyard's CMake functions; run `tickyard gen` instead");
    return EXIT_FAILURE;
}
