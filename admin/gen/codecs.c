/* Rewrites descriptors for the standard generators. */
#include "gen/codecs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "schema/names.h"
#include "support/must.h"

#define ES_PLUGIN "protoc-gen-es"
#define C_OPTIONS_FILE "protobuf-c/protobuf-c.proto"

static void drop_index(int32_t *indexes, size_t *count, int32_t dropped) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (indexes[i] != dropped) indexes[kept++] = indexes[i] - (indexes[i] > dropped);
    }
    *count = kept;
}

static void drop_import(Pb__File *file, const char *name) {
    for (size_t i = 0; i < file->n_imports; i++) {
        if (strcmp(file->imports[i], name) != 0) continue;
        memmove(&file->imports[i], &file->imports[i + 1], (--file->n_imports - i) * sizeof(char *));
        drop_index(file->public_imports, &file->n_public_imports, (int32_t)i);
        drop_index(file->weak_imports, &file->n_weak_imports, (int32_t)i);
    }
}

static char *name_of_flag(schema *all, const Pb__Message *message, const Pb__Field *field) {
    char *name = schema_format(all, "has_%s", field->name);
    for (size_t i = 0; i < message->n_fields; i++) {
        if (strcmp(message->fields[i]->name, name) == 0)
            return schema_format(all, "%s_field", name);
    }
    return name;
}

static void simplify(schema *all, Pb__Message **messages, size_t count, bool is_for_c) {
    for (Pb__Message **each = messages; count-- > 0; each++) {
        if ((*each)->options) (*each)->options->has_push = false;
        for (size_t i = 0; is_for_c && i < (*each)->n_fields; i++) {
            Pb__Field *field = (*each)->fields[i];
            if (!field->is_proto3_optional) continue;
            field->has_is_proto3_optional = false;
            (*each)->oneofs[field->oneof]->name = name_of_flag(all, *each, field);
        }
        simplify(all, (*each)->messages, (*each)->n_messages, is_for_c);
    }
}

Pb__FileSet *codecs_input(schema *all, bool is_for_c) {
    Pb__FileSet *copy = schema_unpack(all, schema_pack(all, all->set));
    size_t kept = 0;
    for (size_t i = 0; i < copy->n_files; i++) {
        Pb__File *file = copy->files[i];
        if (strcmp(file->name, OPTIONS_FILE) == 0) continue;
        file->n_services = 0;
        drop_import(file, OPTIONS_FILE);
        if (!is_for_c) drop_import(file, C_OPTIONS_FILE);
        simplify(all, file->messages, file->n_messages, is_for_c);
        copy->files[kept++] = file;
    }
    copy->n_files = kept;
    return copy;
}

static bool is_imported_by_game(const Pb__FileSet *input, const char *name) {
    for (size_t i = 0; i < input->n_files; i++) {
        const Pb__File *file = input->files[i];
        for (size_t m = 0; strcmp(file->name, C_OPTIONS_FILE) != 0 && m < file->n_imports; m++) {
            if (strcmp(file->imports[m], name) == 0) return true;
        }
    }
    return false;
}

bool codecs_are_needed(const Pb__FileSet *input, const char *name, bool is_for_c) {
    if (file_is_googles(name)) return is_for_c && is_imported_by_game(input, name);
    return strcmp(name, C_OPTIONS_FILE) != 0;
}

static bool add_plugin_in(protoc_arguments *arguments, const char *folder, size_t size,
                          const char *below) {
    char *path = must_format("%.*s%s/" ES_PLUGIN, (int)size, folder, below);
    bool is_there = access(path, X_OK) == 0;
    if (is_there) protoc_add(arguments, "--plugin=" ES_PLUGIN "=%s", path);
    free(path);
    return is_there;
}

static bool add_plugin_above(protoc_arguments *arguments, const char *start) {
    char *folder = realpath(start, NULL);
    bool is_found = false;
    for (char *end = folder ? strchr(folder, '\0') : NULL; end && !is_found;
         end = memrchr(folder, '/', (size_t)(end - folder)))
        is_found = add_plugin_in(arguments, folder, (size_t)(end - folder), "/node_modules/.bin");
    free(folder);
    return is_found;
}

void codecs_find_es_plugin(protoc_arguments *arguments, const char *folder, problems *faults) {
    if (add_plugin_above(arguments, folder) || add_plugin_above(arguments, ".")) return;
    for (const char *path = getenv("PATH"); path && *path; path += *path == ':') {
        size_t size = strcspn(path, ":");
        if (add_plugin_in(arguments, path, size, "")) return;
        path += size;
    }
    problems_add(faults, COMMAND_LINE,
                 "TypeScript's codecs need " ES_PLUGIN "; in your project, run: npm install "
                 "@bufbuild/protobuf @bufbuild/protoc-gen-es");
}
