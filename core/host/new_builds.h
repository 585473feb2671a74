/* Opens the builds that a reload or a live load asks for. */
#pragma once

#include "reload/loaded_code.h"

typedef struct {
    struct loaded_code *code;
    const struct catalog *earlier;
    tyd_setting_source setting_source;
    bool only_adds;
    struct build *builds;        /* a list, until it is taken */
    struct module *added_module; /* that has been made for one of them, and goes with that */
    bool adds;                   /* a module */
    char name[TYD_NAME_MAX + 1]; /* of the module that a fault would be about, or "" */
} new_builds;

tyd_status new_builds_open(new_builds *self, const tyd_reload_def *def, tyd_error *error);

/* Closes those that have not been taken. */
void new_builds_close(new_builds *self);
