/* Writes the API's annotations beside those of a schema. */
#include "annotations.h"

#include <stdlib.h>

#include "embedded.h"
#include "folders.h"
#include "support/must.h"

void annotations_generate(gen_def def, problems *faults) {
    if (!gen_run(def, faults) || !def.folders[LANGUAGE_LUA]) return;
    /* Apart, or its game.lua could replace a project's own. */
    char *folder = must_format("%s/tickyard", def.folders[LANGUAGE_LUA]);
    for (const embedded_file *file = annotation_files; file->name; file++)
        folder_write(folder, file->name, file->text, faults);
    free(folder);
}
