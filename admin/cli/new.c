/* tickyard new: writes a module's project. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "annotations.h"
#include "arguments.h"
#include "common/input/words.h"
#include "embedded.h"
#include "folders.h"
#include "support/must.h"

/* It stands for the module's name, in the names and the texts of the files. */
#define TEMPLATE_NAME "starter"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* CMake's own targets, and the gameplay library's module. */
#define TAKEN_NAMES \
    "all|clean|help|install|package|test|depend|preinstall|edit_cache|rebuild_cache|game"

enum { PROJECT_NAME_MAX = 50 };

static const flag new_flags[] = {
    {"--lua", NULL, "Write it in Lua, which needs no compiler, and not in C"},
    {0},
};

static bool check_name(const char *name) {
    if (!name[0] || !strchr(LETTERS, name[0]) || name[strspn(name, LETTERS "0123456789_-")] ||
        strlen(name) > PROJECT_NAME_MAX) {
        report("\"%.80s\" can't name a module; use up to %d letters, digits, _ and -, and begin "
               "with a letter",
               name, PROJECT_NAME_MAX);
        return false;
    }
    if (list_position(TAKEN_NAMES, span_of(name)) < 0) return true;
    report("the name \"%s\" is CMake's or Tickyard's own; choose another", name);
    return false;
}

static char *fill_in(const char *text, const char *name) {
    char *filled = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&filled, &size));
    for (const char *next; (next = strstr(text, TEMPLATE_NAME));
         text = next + strlen(TEMPLATE_NAME))
        fprintf(out, "%.*s%s", (int)(next - text), text, name);
    fputs(text, out);
    fclose(out);
    return must_have(filled);
}

static void write_files(const embedded_file *files, const char *folder, const char *name,
                        problems *faults) {
    for (const embedded_file *file = files; file->name && faults->count == 0; file++) {
        char *own = fill_in(file->name, name), *text = fill_in(file->text, name);
        folder_write(folder, own, text, faults);
        free(text);
        free(own);
    }
}

static void annotate(const char *folder, problems *faults) {
    gen_def def = {.folders[LANGUAGE_LUA] = must_format("%s/annotations", folder)};
    protoc_add(&def.input, "-I%s", folder);
    protoc_add(&def.input, "protocol.proto");
    protoc_add(&def.input, "saved.proto");
    annotations_generate(def, faults);
    free((void *)def.folders[LANGUAGE_LUA]);
}

/* CMake and the shell find the system's own prefixes unaided. */
static void say_what_is_next(const char *folder, bool is_lua) {
    char prefix[PATH_MAX];
    if (!realpath("/proc/self/exe", prefix)) prefix[0] = '\0';
    for (int level = 0; level < 2 && strrchr(prefix, '/'); level++) *strrchr(prefix, '/') = '\0';
    bool is_found = !prefix[0] || strcmp(prefix, "/usr") == 0 || strcmp(prefix, "/usr/local") == 0;
    char *program = is_found ? must_format("tickyard") : must_format("'%s/bin/tickyard'", prefix);
    printf("Made %s. Next, in that folder:\n\n", folder);
    if (is_lua) {
        printf("  %s test\n", program);
    } else {
        printf("  cmake -S . -B build");
        if (!is_found) printf(" -DCMAKE_PREFIX_PATH='%s'", prefix);
        printf(" && cmake --build build\n  ctest --test-dir build\n");
    }
    printf("  %s run server.json --watch\n", program);
    free(program);
}

static int make_project(const char *folder, bool is_lua) {
    const char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    if (!check_name(name)) return EXIT_BAD_INPUT;
    bool is_made = mkdir(folder, ACCESSPERMS) == 0;
    if (!is_made && errno != EEXIST) {
        report("can't make the folder %s: %s", folder, strerror(errno));
        return EXIT_FAILURE;
    }
    if (!is_made && !folder_is_empty(folder)) {
        report("%s is there already, and is not an empty folder; choose another name", folder);
        return EXIT_BAD_INPUT;
    }
    problems faults = {0};
    write_files(is_lua ? lua_template_files : c_template_files, folder, name, &faults);
    if (is_lua) annotate(folder, &faults);
    if (faults.count > 0) {
        folder_clear(folder);
        if (is_made) rmdir(folder);
        return EXIT_FAILURE;
    }
    say_what_is_next(folder, is_lua);
    return report_flush_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_new(const arguments *given) {
    if (arguments_count(given, NULL) == 0) {
        report("say what to call it: tickyard new NAME");
        return EXIT_BAD_INPUT;
    }
    char *folder = must_format("%s", arguments_at(given, NULL, 0));
    for (size_t size = strlen(folder); size > 0 && folder[size - 1] == '/';) folder[--size] = '\0';
    int status = make_project(folder, arguments_count(given, "--lua") > 0);
    free(folder);
    return status;
}

const command new_command = {
    .name = "new",
    .summary = "Write a module's project into a new folder, ready to build and test",
    .operands = "NAME",
    .operands_max = 1,
    .flags = {new_flags},
    .run = run_new,
};
