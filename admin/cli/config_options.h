/* The options of a configuration, which both its file and flags can give. */
#pragma once

#include "config.h"

typedef enum { OPTION_TEXT, OPTION_NUMBER, OPTION_SWITCH, OPTION_LIST } option_form;

/* A list's `set` gets NULL to clear it, and then each item. */
typedef struct {
    const char *key;
    const char *flag;
    const char *variable; /* of the environment, for one that may have a password; or NULL */
    option_form form;
    tyd_status (*set)(config *self, const char *text, place where, tyd_error *error);
    int items_max; /* of a list */
} config_option;

/* NULL past the last. */
const config_option *config_option_at(size_t index);

extern const flag config_flags[];
