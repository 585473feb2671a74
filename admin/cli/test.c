/* tickyard test: finds a project's tests, which are in Lua, and runs each in the simulator. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/check.h"
#include "config_read.h"
#include "support/must.h"
#include "test/script.h"

#define DEFAULT_CONFIG "server.json"
#define DEFAULT_FOLDER "tests"
#define FILE_PATTERN "*_test.lua"
#define INDENT "          "

enum { DEFAULT_CORES = 4, DEFAULT_TIMEOUT = 60, DEPTH_MAX = 16, SEEDS_MAX = 1000000 };

static const flag test_flags[] = {
    {"--module", "NAME|PATH", "Load a module; repeat for more. Replaces the file's list"},
    {"--filter", "TEXT", "Run only the tests that have this in their names"},
    {"--seed", "N", "It decides all that is left to chance (1)"},
    {"--seeds", "N", "Run each test with this many seeds, counting up (1)"},
    {"--cores", "N", "The cores to simulate (the file's, or 4)"},
    {"--timeout", "S", "Real seconds for one run of a test (60)"},
    {"--verbose", NULL, "Show the whole log as it comes, and not only its end after a failure"},
    {0},
};

typedef struct {
    config settings;
    char **files;
    size_t file_count;
    const char *filter;
    uint64_t seed;
    uint64_t seeds;
    child_def child;
    const char *heading; /* the file of the last verdict */
    size_t passed;
    size_t failed;
} session;

static bool is_configuration(const char *path) {
    return fnmatch("*.json", path, FNM_CASEFOLD) == 0;
}

/* Takes the path. A file that a person has named may have any name. */
static void find_files(session *self, char *path, int depth, problems *faults) {
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    bool is_file = count < 0 && errno == ENOTDIR, is_wanted = !fnmatch(FILE_PATTERN, path, 0);
    if (is_file && (depth == 0 || is_wanted)) {
        self->files = must_resize(self->files, (self->file_count + 1) * sizeof *self->files);
        self->files[self->file_count++] = path;
        return;
    }
    if (count < 0 && !is_file)
        problems_add(faults, (place){path, 0}, "can't read it: %s", strerror(errno));
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name, *slash = path[strlen(path) - 1] == '/' ? "" : "/";
        if (name[0] != '.' && depth < DEPTH_MAX)
            find_files(self, must_format("%s%s%s", path, slash, name), depth + 1, faults);
    }
    if (count >= 0) free(entries);
    free(path);
}

static void read_operands(session *self, const arguments *given, problems *faults) {
    const char *file = access(DEFAULT_CONFIG, F_OK) == 0 ? DEFAULT_CONFIG : NULL, *word;
    size_t places = 0;
    for (size_t i = 0; (word = arguments_at(given, NULL, i)); i++) {
        if (is_configuration(word)) {
            file = word;
        } else {
            find_files(self, must_format("%s", word), 0, faults);
            places++;
        }
    }
    config_ignore_environment();
    self->settings = config_read_from(file, given, faults);
    if (faults->count == 0 && self->settings.module_count == 0)
        problems_add(faults, COMMAND_LINE,
                     "there is no module to test; go to the folder that has " DEFAULT_CONFIG
                     ", or give a configuration or --module");
    if (faults->count == 0 && places == 0)
        find_files(self, resolve_path(DEFAULT_FOLDER, (place){file, 0}), 0, faults);
    if (faults->count == 0 && self->file_count == 0)
        problems_add(faults, COMMAND_LINE,
                     "there are no tests; in a folder, their files are named " FILE_PATTERN);
}

static void print_indented(const char *text, const char *indent) {
    for (const char *end; *text; text = end + (*end == '\n')) {
        end = strchrnul(text, '\n');
        printf("%s%.*s\n", indent, (int)(end - text), text);
    }
}

/* False for a fault that would spoil every test. */
static bool run_case(session *self, test_case *asked, child_outcome *outcome) {
    child_def def = self->child;
    def.context = asked;
    if (asked->number == 0) def.timeout = MAX(def.timeout, TYD_SEC(DEFAULT_TIMEOUT));
    child_run(def, outcome);
    if (outcome->status == EXIT_SUCCESS || (outcome->status != EXIT_BAD_INPUT && asked->number > 0))
        return true;
    fputs(outcome->log, stderr);
    if (outcome->status != EXIT_BAD_INPUT) fprintf(stderr, "%s: ", asked->path);
    fputs(outcome->result, stderr);
    free(outcome->result);
    return false;
}

static void print_verdict(session *self, const test_case *asked, const char *name,
                          const child_outcome *outcome) {
    if (self->heading != asked->path) puts(self->heading = asked->path);
    if (outcome->status == EXIT_SUCCESS) {
        printf("  ok      %s\n", name);
        self->passed++;
        return;
    }
    printf("  FAILED  %s (seed %" PRIu64 ")\n", name, asked->seed);
    print_indented(outcome->result, INDENT);
    if (outcome->log[0]) puts(INDENT "The log ends:");
    print_indented(outcome->log, INDENT "  ");
    self->failed++;
}

static bool run_test(session *self, test_case asked, const char *name) {
    for (bool is_over = false; !is_over; asked.seed++) {
        child_outcome outcome;
        if (!run_case(self, &asked, &outcome)) return false;
        is_over = outcome.status != EXIT_SUCCESS || asked.seed + 1 == self->seed + self->seeds;
        if (is_over) print_verdict(self, &asked, name, &outcome);
        free(outcome.result);
    }
    return true;
}

static bool run_file(session *self, const char *path) {
    test_case asked = {&self->settings, path, .seed = self->seed};
    child_outcome names;
    if (!run_case(self, &asked, &names)) return false;
    bool is_sound = true;
    for (char *rest = names.result, *name; is_sound && (name = strsep(&rest, "\n")) && *name;) {
        asked.number++;
        if (strstr(name, self->filter)) is_sound = run_test(self, asked, name);
    }
    free(names.result);
    return is_sound;
}

static int run_files(session *self) {
    if (self->settings.cores == 0) self->settings.cores = DEFAULT_CORES;
    /* A pretend client sends no pings. */
    self->settings.limits.idle_timeout = TYD_FOREVER;
    for (size_t i = 0; i < self->file_count; i++) {
        if (!run_file(self, self->files[i])) return EXIT_BAD_INPUT;
    }
    if (self->passed + self->failed == 0) {
        report("no test has \"%s\" in its name", self->filter);
        return EXIT_BAD_INPUT;
    }
    printf("%zu passed, %zu failed\n", self->passed, self->failed);
    return report_flush_output() && self->failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_tests(const arguments *given) {
    problems faults = {0};
    number_range seeds = {.min = 1, .max = SEEDS_MAX}, seconds = {0.01, 86400, true};
    double timeout = arguments_number(given, "--timeout", seconds, DEFAULT_TIMEOUT, &faults);
    session self = {
        .filter = arguments_text(given, "--filter", ""),
        .seed = (uint64_t)arguments_number(given, "--seed", SEED_RANGE, 1, &faults),
        .seeds = (uint64_t)arguments_number(given, "--seeds", seeds, 1, &faults),
        .child = {script_run, .timeout = (tyd_duration)(timeout * TYD_SEC(1)),
                  .shows_log = arguments_count(given, "--verbose") > 0},
    };
    read_operands(&self, given, &faults);
    int status = problems_finish(&faults) ? run_files(&self) : EXIT_BAD_INPUT;
    while (self.file_count > 0) free(self.files[--self.file_count]);
    free(self.files);
    config_free(&self.settings);
    return status;
}

const command test_command = {
    .name = "test",
    .summary = "Run a project's tests, which are written in Lua, in the simulator",
    .operands = "[CONFIG.json] [FILE|DIR]...",
    .operands_max = SIZE_MAX,
    .flags = {test_flags},
    .run = run_tests,
};
