/* Hands protoc its input, and takes its output, through files in memory. */
#include "schema/protoc.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/must.h"

extern const char options_proto[], standard_descriptors[];
extern const unsigned standard_descriptors_size;

void protoc_add(protoc_arguments *self, const char *format, ...) {
    char *word;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&word, format, values);
    va_end(values);
    self->words = must_resize(self->words, (self->count + 1) * sizeof *self->words);
    self->words[self->count++] = must_have(size < 0 ? NULL : word);
}

/* protoc inherits it. */
static int file_with(tyd_bytes content) {
    int fd = memfd_create("protoc", 0);
    must_have(fd >= 0 && write(fd, content.data, content.size) == (ssize_t)content.size ? &fd
                                                                                        : NULL);
    return fd;
}

/* Each line is a problem, and begins with its own place. */
static void take_complaints(int fd, problems *faults) {
    char text[2048];
    ssize_t size = pread(fd, text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        char *cause = strstr(line, ": ");
        if (!line[0] || strstr(line, ": warning: ") || strstr(line, "[libprotobuf WARNING"))
            continue;
        if (cause) *cause = '\0';
        problems_add(faults, (place){cause ? line : NULL, 0}, "%s", cause ? cause + 2 : line);
    }
}

/* It speaks for itself, unless the problems have a sink. */
static int spawn_and_wait(char **words, int *status, problems *faults) {
    int complaints = faults->sink ? file_with(tyd_text("")) : -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (complaints >= 0) posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    pid_t child;
    int failure = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!failure && TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0) *status = EXIT_FAILURE;
    if (complaints >= 0 && *status != 0) take_complaints(complaints, faults);
    if (complaints >= 0) close(complaints);
    return failure;
}

static bool run(protoc_arguments arguments, problems *faults) {
    char **words = must_allocate(arguments.count + 2, sizeof *words);
    words[0] = "protoc";
    memcpy(words + 1, arguments.words, arguments.count * sizeof *words);
    int status = 0, failure = 0;
    if (faults->count > 0) {
        status = EXIT_FAILURE;
    } else if ((failure = spawn_and_wait(words, &status, faults))) {
        problems_add(faults, COMMAND_LINE,
                     "can't run protoc: %s; install the package protobuf-compiler",
                     strerror(failure));
    } else if (status != 0) {
        problems_add(faults, COMMAND_LINE, "protoc has failed");
    }
    while (arguments.count > 0) free(arguments.words[--arguments.count]);
    free(arguments.words);
    free(words);
    return !failure && status == 0;
}

tyd_bytes protoc_parse(protoc_arguments arguments, problems *faults) {
    int options = file_with(tyd_text(options_proto)), output = file_with(tyd_text(""));
    /* protoc looks there for a file that no folder has. */
    int standard = file_with(tyd_bytes_of(standard_descriptors, standard_descriptors_size));
    protoc_add(&arguments, "--descriptor_set_in=/proc/self/fd/%d", standard);
    protoc_add(&arguments, "-I" OPTIONS_FILE "=/proc/self/fd/%d", options);
    protoc_add(&arguments, "--descriptor_set_out=/proc/self/fd/%d", output);
    protoc_add(&arguments, "--include_imports");
    protoc_add(&arguments, "--include_source_info");
    size_t size = run(arguments, faults) ? (size_t)lseek(output, 0, SEEK_END) : 0;
    void *bytes = must_allocate(size, 1);
    must_have(pread(output, bytes, size, 0) == (ssize_t)size ? bytes : NULL);
    close(standard);
    close(options);
    close(output);
    return tyd_bytes_of(bytes, size);
}

void protoc_generate(protoc_arguments arguments, tyd_bytes descriptors, problems *faults) {
    int input = file_with(descriptors);
    protoc_add(&arguments, "--descriptor_set_in=/proc/self/fd/%d", input);
    run(arguments, faults);
    close(input);
}
