/* Parses the files, writes what is Tickyard's, and has the standard generators write the codecs. */
#include "gen/gen.h"

#include <stdlib.h>
#include <string.h>

#include "gen/clashes.h"
#include "gen/codecs.h"
#include "gen/emit.h"
#include "gen/output.h"
#include "schema/names.h"

typedef struct {
    const char *suffix;
    bool is_for_every_file; /* or only for those that have methods */
    void (*emit)(const emitter *self);
} output;

static const output outputs[LANGUAGES][2] = {
    [LANGUAGE_C] = {{".tyd.h", true, emit_c_header}, {".tyd.c", true, emit_c_source}},
    [LANGUAGE_CSHARP] = {{".Tickyard.cs", false, emit_csharp}},
    [LANGUAGE_TYPESCRIPT] = {{"_tickyard.ts", false, emit_typescript}},
    [LANGUAGE_LUA] = {{".proto.lua", true, emit_lua}},
};

static void write_output(emitter *self, char *path, const output *kind, problems *faults) {
    if ((self->out = output_open(path))) kind->emit(self);
    output_close(self->out, path, faults);
}

static void write_file(schema *all, const Pb__File *file, language which, const char *folder,
                       problems *faults) {
    emitter self = {.all = all, .file = file};
    for (size_t i = 0; i < all->method_count; i++) {
        if (all->methods[i].file == file && self.method_count++ == 0)
            self.methods = &all->methods[i];
    }
    const char *stem = file_stem(all, file);
    if (which == LANGUAGE_CSHARP) stem = name_in_pascal_case(all, basename(stem));
    for (const output *kind = outputs[which]; kind < outputs[which] + 2 && kind->emit; kind++) {
        if (kind->is_for_every_file || self.method_count > 0)
            write_output(&self, schema_format(all, "%s/%s%s", folder, stem, kind->suffix), kind,
                         faults);
    }
}

/* C# and TypeScript have Google's own types in their libraries. */
static void generate(schema *all, const gen_def *def, language which, problems *faults) {
    const char *folder = def->folders[which];
    Pb__FileSet *plain = codecs_input(all, which == LANGUAGE_C);
    protoc_arguments arguments = {0};
    output_make_folders(schema_format(all, "%s/", folder));
    for (size_t i = 0; i < plain->n_files; i++) {
        const Pb__File *file = schema_find_file(all, plain->files[i]->name);
        if (def->only ? strcmp(file->name, def->only) != 0
                      : !codecs_are_needed(plain, file->name, which == LANGUAGE_C))
            continue;
        protoc_add(&arguments, "%s", file->name);
        if (!file_is_googles(file->name)) write_file(all, file, which, folder, faults);
    }
    if (which == LANGUAGE_TYPESCRIPT) codecs_find_es_plugin(&arguments, folder, faults);
    static const char *const flags[LANGUAGES] = {
        "--c_out=", "--csharp_out=", "--es_out=target=ts:"};
    protoc_add(&arguments, "%s%s", flags[which], folder);
    protoc_generate(arguments, schema_pack(all, plain), faults);
}

/* Lua needs no codecs. */
static void annotate(schema *all, const gen_def *def, language which, problems *faults) {
    for (size_t i = 0; i < all->set->n_files; i++) {
        const Pb__File *file = all->set->files[i];
        if (strcmp(file->name, OPTIONS_FILE) != 0 &&
            strcmp(file->name, "google/protobuf/descriptor.proto") != 0)
            write_file(all, file, which, def->folders[which], faults);
    }
}

bool gen_run(gen_def def, problems *faults) {
    tyd_bytes descriptors = protoc_parse(def.input, faults);
    schema all = {0};
    schema_read(&all, descriptors, faults);
    free((void *)descriptors.data);
    for (language which = 0; which < LANGUAGES && faults->count == 0; which++) {
        if (def.folders[which]) clashes_find(&all, which, faults);
    }
    for (language which = 0; which < LANGUAGES && faults->count == 0; which++) {
        if (def.folders[which])
            (which == LANGUAGE_LUA ? annotate : generate)(&all, &def, which, faults);
    }
    schema_free(&all);
    return faults->count == 0;
}
