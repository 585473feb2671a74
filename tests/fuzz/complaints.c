/* The sink for a reader's problems. */
#include "complaints.h"

static void check_problem(void *most_lines, bool is_warning, const char *text) {
    CHECK(strncmp(text, INPUT_PATH ":", strlen(INPUT_PATH ":")) == 0);
    char *rest;
    long line = strtol(text + strlen(INPUT_PATH ":"), &rest, 10);
    CHECK(line >= 0 && line <= (intptr_t)most_lines);
    CHECK(strlen(rest) > strlen(is_warning ? ": warning: " : ": "));
}

problems complaints_about(tyd_bytes input) {
    intptr_t most_lines = 1;
    for (const char *at = input.data; at < (const char *)input.data + input.size; at++)
        most_lines += *at == '\n' || *at == '\r';
    return (problems){.sink = check_problem, .context = (void *)most_lines};
}

void add_seed_in_two_encodings(const char *text) {
    char wide[4096];
    tyd_writer writer = tyd_writer_of(wide, sizeof wide);
    tyd_write_u16(&writer, 0xfeff);
    for (const char *at = text; *at; at++) tyd_write_u16(&writer, (uint8_t)*at);
    add_seed(tyd_bytes_of(text, strlen(text)));
    add_seed(tyd_written(&writer));
}
