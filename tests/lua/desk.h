/* A folder of files that a test writes, and a simulated server that loads them. */
#pragma once

#include <criterion/criterion.h>
#include <tickyard/sim.h>

extern struct desk {
    char folder[64];
    tyd_sim *sim;
    tyd_runtime *runtime;
    tyd_error error;
} desk;

/* The log is kept for expect_log. */
void desk_open(void);
void desk_close(void);

/* Each is relative to the folder. A path lasts until the next. */
const char *desk_path(const char *name);
void desk_write(const char *name, const char *text);

/* In a new server, whose store is in the folder. */
tyd_status desk_load(const char *name);
void desk_start(const char *name);
tyd_status desk_reload(const char *module);

/* Calls a service's handler of plain bytes. Gives its reply, or its status's name in brackets. */
const char *desk_ask(const char *service, uint16_t opcode, const char *body);
int64_t desk_metric(const char *name);

void expect_log(const char *text);

#define EXPECT_TEXT(actual, expected) cr_assert_str_eq(actual, expected)
#define EXPECT_ERROR(text) cr_assert(strstr(desk.error.message, text), "%s", desk.error.message)
