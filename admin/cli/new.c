/* tickyard new: writes a module's project. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arguments.h"
#include "common/input/words.h"
#include "support/must.h"
#include "template.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* CMake's own targets, and the gameplay library's module. */
#define TAKEN_NAMES \
    "all|clean|help|install|package|test|depend|preinstall|edit_cache|rebuild_cache|game"

enum { PROJECT_NAME_MAX = 50 };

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

static bool is_empty_folder(const char *path) {
    DIR *listing = opendir(path);
    size_t entries = 0;
    while (listing && readdir(listing)) entries++;
    if (listing) closedir(listing);
    return listing && entries <= 2;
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

static char *path_of(const template_file *file, const char *folder, const char *name) {
    char *own = fill_in(file->name, name), *path = must_format("%s/%s", folder, own);
    free(own);
    return path;
}

static bool write_file(const template_file *file, const char *folder, const char *name) {
    char *path = path_of(file, folder, name), *text = fill_in(file->text, name);
    FILE *out = fopen(path, "wxe");
    bool is_written = out && fputs(text, out) >= 0;
    if (out && fclose(out) != 0) is_written = false;
    if (!is_written) report("can't write %s: %s", path, strerror(errno));
    if (!is_written && out) unlink(path);
    free(text);
    free(path);
    return is_written;
}

/* All of them, or none. */
static bool write_files(const char *folder, const char *name) {
    const template_file *file = template_files;
    while (file->name && write_file(file, folder, name)) file++;
    if (!file->name) return true;
    while (file > template_files) {
        char *path = path_of(--file, folder, name);
        unlink(path);
        free(path);
    }
    return false;
}

/* CMake finds the system's own prefixes unaided. */
static void say_what_is_next(const char *folder) {
    char prefix[PATH_MAX];
    if (!realpath("/proc/self/exe", prefix)) prefix[0] = '\0';
    for (int level = 0; level < 2 && strrchr(prefix, '/'); level++) *strrchr(prefix, '/') = '\0';
    bool is_found = !prefix[0] || strcmp(prefix, "/usr") == 0 || strcmp(prefix, "/usr/local") == 0;
    printf("Made %s. Next, in that folder:\n\n  cmake -S . -B build", folder);
    if (!is_found) printf(" -DCMAKE_PREFIX_PATH='%s'", prefix);
    printf(" && cmake --build build\n  ctest --test-dir build\n  %s%s%stickyard%s run server.json "
           "--watch\n",
           is_found ? "" : "'", is_found ? "" : prefix, is_found ? "" : "/bin/",
           is_found ? "" : "'");
}

static int make_project(const char *folder) {
    const char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    if (!check_name(name)) return EXIT_BAD_INPUT;
    bool is_made = mkdir(folder, ACCESSPERMS) == 0;
    if (!is_made && errno != EEXIST) {
        report("can't make the folder %s: %s", folder, strerror(errno));
        return EXIT_FAILURE;
    }
    if (!is_made && !is_empty_folder(folder)) {
        report("%s is there already, and is not an empty folder; choose another name", folder);
        return EXIT_BAD_INPUT;
    }
    if (!write_files(folder, name)) {
        if (is_made) rmdir(folder);
        return EXIT_FAILURE;
    }
    say_what_is_next(folder);
    return report_flush_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_new(const arguments *given) {
    if (arguments_count(given, NULL) == 0) {
        report("say what to call it: tickyard new NAME");
        return EXIT_BAD_INPUT;
    }
    char *folder = must_format("%s", arguments_at(given, NULL, 0));
    for (size_t size = strlen(folder); size > 0 && folder[size - 1] == '/';) folder[--size] = '\0';
    int status = make_project(folder);
    free(folder);
    return status;
}

const command new_command = {
    .name = "new",
    .summary = "Write a module's project into a new folder, ready to build and test",
    .operands = "NAME",
    .operands_max = 1,
    .run = run_new,
};
