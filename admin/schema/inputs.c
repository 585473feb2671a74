/* Finds and checks the files that a person names. */
#include "schema/inputs.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/runtime.h>
#include <unistd.h>

#include "schema/names.h"
#include "support/must.h"

/* To protoc that ends no line, so a comment would swallow what follows. */
static bool has_lone_return(FILE *file) {
    for (int before = 0, byte; (byte = getc(file)) != EOF; before = byte) {
        if (before == '\r' && byte != '\r' && byte != '\n') return true;
    }
    return false;
}

static const char *advice_for_missing(const char *path, const char *modules) {
    char *services = must_format("%s/protocol/tickyard/%s", modules, basename(path));
    bool is_a_services = access(services, F_OK) == 0;
    free(services);
    return is_a_services ? "; for the service's, put tickyard/ before its name" : "";
}

static void check_text(const char *path, const char *modules, problems *faults) {
    char start[2] = "";
    FILE *file = fopen(path, "rbe");
    if (!file || (fread(start, 1, sizeof start, file) == 0 && ferror(file))) {
        const char *cause = strerror(errno);
        problems_add(faults, (place){path, 0}, "can't read it: %s%s", cause,
                     file ? "" : advice_for_missing(path, modules));
    } else if (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0) {
        problems_add(faults, (place){path, 0},
                     "it is UTF-16, which protoc can't read: save it as UTF-8");
    } else if (has_lone_return(file)) {
        problems_add(faults, (place){path, 0},
                     "a line ends in CR alone, which protoc can't read: save it with LF or CRLF");
    }
    if (file) fclose(file);
}

const char *protoc_name_of(const char *path) {
    return file_is_tickyards(path) ? path : basename(path);
}

/* The services' files are beside their modules. */
void protoc_add_file(protoc_arguments *self, const char *path, problems *faults) {
    char modules[PATH_MAX];
    tyd_module_folder(modules, sizeof modules);
    const char *name = protoc_name_of(path);
    char *whole = file_is_tickyards(path) ? must_format("%s/protocol/%s", modules, path) : NULL;
    check_text(whole ? whole : path, modules, faults);
    if (self->count == 0) protoc_add(self, "-Itickyard=%s/protocol/tickyard", modules);
    for (size_t i = 0; i < self->count; i++) {
        if (strcmp(self->words[i], name) == 0)
            problems_add(
                faults, (place){path, 0},
                whole
                    ? "it is given twice"
                    : "another file given has its name; rename one, or give each its own command");
    }
    if (!whole)
        name == path ? protoc_add(self, "-I.")
                     : protoc_add(self, "-I%.*s", (int)(name - path), path);
    protoc_add(self, "%s", name);
    free(whole);
}
