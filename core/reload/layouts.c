/* Tells compare-layouts which states a reload keeps, and words what it finds. */
#include "reload/layouts.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tickyard/runtime.h>
#include <unistd.h>

#include "common/error.h"
#include "common/part.h"
#include "reload/module_file.h"

enum { FIRST_SIZE = 4, VERDICT_SIZE = 300 };

typedef struct {
    const char *type; /* NULL for the module's own */
    char size[sizeof "18446744073709551615"];
} kept_state;

typedef struct {
    kept_state *states;
    size_t count;
    const char *scope;
} question;

static void add_state(question *self, const char *type, size_t size) {
    if (size == 0) return;
    kept_state *added = &self->states[self->count++];
    added->type = type;
    snprintf(added->size, sizeof added->size, "%zu", size);
}

/* Other structs may be in timers' bodies, in a brain's memory or in shared data. But once a version
 * is raised, any of them may belong to that state. */
static void find_kept_states(question *self, const struct catalog *earlier,
                             const struct catalog *later, const struct module *module) {
    self->scope = atomic_load(&module->has_shared) ? "all" : "size";
    for (size_t i = NO_TYPE + 1; i < earlier->type_count; i++) {
        const struct actor_type *type = earlier->types[i];
        const struct actor_part *was = type_find_part(type, module);
        if (!was || !part_is_in_both(type, later->types[i], (size_t)(was - type->parts))) continue;
        if (was->def.state_version == later->types[i]->parts[was - type->parts].def.state_version) {
            add_state(self, type->name, was->def.state_size);
        } else {
            self->scope = "none";
        }
    }
    add_state(self, NULL, catalog_def_of(earlier, module)->state_size);
}

/* Returns 0 or an errno value. The program that embeds the runtime may reap children itself, so
 * only the output counts. */
static int run(char **arguments, char verdict[VERDICT_SIZE]) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t child = 0;
    int failure = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!failure) failure = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    ssize_t size = failure ? 0 : TEMP_FAILURE_RETRY(read(ends[0], verdict, VERDICT_SIZE - 1));
    verdict[MAX(size, 0)] = '\0';
    close(ends[0]);
    if (!failure) TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return failure || size > 0 ? failure : ENODATA;
}

static tyd_status explain(const question *asked, const char *verdict, tyd_error *error) {
    if (strcmp(verdict, "same") == 0) return TYD_OK;
    const char *finding = strchrnul(verdict, ' ');
    if (verdict[0] == 'b') {
        if (asked->count == 0 && strcmp(asked->scope, "all") != 0) return TYD_OK;
        return FAIL(error, TYD_CONFLICT,
                    "the%s build has no debug information, so nothing shows that its state has the "
                    "same layout; build with -g, and don't strip it",
                    finding);
    }
    size_t place = strtoul(verdict, NULL, 10);
    if (place >= asked->count)
        return FAIL(error, TYD_CONFLICT,
                    "a struct that timers, messages or shared data may hold has changed:%s; give "
                    "the new one another name, or restart",
                    finding);
    if (!asked->states[place].type)
        return FAIL(error, TYD_CONFLICT, "the module's state has changed:%s; that needs a restart",
                    finding);
    return FAIL(
        error, TYD_CONFLICT,
        "the state of \"%s\" has changed:%s; raise its state_version, and add an on_migrate",
        asked->states[place].type, finding);
}

static tyd_status ask(question *asked, struct module_file *was, struct module_file *is,
                      tyd_error *error) {
    char **arguments = calloc(FIRST_SIZE + asked->count + 1, sizeof *arguments);
    if (!arguments) return FAIL_NO_MEMORY(error);
    char program[PATH_MAX + NAME_MAX], verdict[VERDICT_SIZE] = "";
    part_path("compare-layouts", program, sizeof program);
    memcpy(arguments, (const char *[]){program, was->copy, is->copy, asked->scope},
           FIRST_SIZE * sizeof *arguments);
    for (size_t i = 0; i < asked->count; i++) arguments[FIRST_SIZE + i] = asked->states[i].size;
    int failure = run(arguments, verdict);
    free(arguments);
    return failure ? FAIL(error, TYD_FAILED, "can't run %s: %s", program, strerrordesc_np(failure))
                   : explain(asked, verdict, error);
}

tyd_status layouts_compare(const struct catalog *earlier, const struct catalog *later,
                           tyd_error *error) {
    kept_state *states = calloc(earlier->type_count + 1, sizeof *states);
    tyd_status status = states ? TYD_OK : FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < earlier->module_count && status == TYD_OK; i++) {
        struct module_file *was = earlier->builds[i]->file, *is = later->builds[i]->file;
        if (!was || !is || strcmp(earlier->builds[i]->id, later->builds[i]->id) == 0) continue;
        question asked = {.states = states};
        find_kept_states(&asked, earlier, later, earlier->modules[i]);
        status = ask(&asked, was, is, error);
    }
    free(states);
    return status;
}
