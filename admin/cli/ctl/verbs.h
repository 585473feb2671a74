/* What tickyard ctl can ask, and how each answer is shown. */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

#include "arguments.h"

typedef struct {
    const char *name;
    const char *operand; /* as help shows it, a word for each; or NULL */
    const char *help;
    const char *path;    /* under /api/v1/, up to the operand; NULL if it asks nothing */
    const char *action;  /* what follows the operand, for a POST; NULL for a GET */
    const char *filters; /* the flags that it takes */
    const char *list;    /* the array to show as a table, */
    const char *fields;  /* with these columns; */
    void (*show)(const cJSON *response); /* or else this shows the response */
    int patience_seconds;                /* for its answer; default: the usual */
    const char *between;                 /* in the path, between two operands */
    bool sends_file;   /* the operand's text is the body, and it is not in the path */
    bool takes_module; /* its FILE may be an installed module's name */
    /* In place of `show`, for one that may fail. False after a report. */
    bool (*pick)(const cJSON *response, const arguments *given);
} verb;

/* NULL past the last. */
const verb *verb_at(size_t index);

/* False after a report. */
bool verb_show(const verb *self, const cJSON *response, const arguments *given);
