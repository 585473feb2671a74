/* Writes a request to a console, and reports its refusal. */
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

#include "ctl/console_flags.h"
#include "ctl/fetch.h"

#define SET_FLAG \
    { "--set", "NAME=VALUE", "Give the module a setting; repeat for more" }

/* Each writes a part of a request's target. The server has a working folder of its own, so a path
 * is made absolute, unless it is an installed module's name. */
void target_put_text(FILE *target, const char *text);
void target_put_path(FILE *target, const char *path);
void target_put_module(FILE *target, const char *path);

/* Adds each SET_FLAG to a query that has begun. */
void target_put_settings(FILE *target, const arguments *given);
void check_settings(const arguments *given, problems *faults);

/* The console's response, for cJSON_Delete, or NULL after a report. Free `response->body` either
 * way. Its status is 0 if none has come. */
cJSON *ask_console(const console_access *console, http_question question, http_response *response);

/* Prints what an action has done. */
void show_message(const cJSON *response);
