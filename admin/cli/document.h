/* A JSON file that a command is reading, and the complaints that all such files can get. */
#pragma once

#include "common/input/json.h"

typedef struct {
    const char *path;
    problems *faults;
} document;

static inline place place_of(const document *self, const cJSON *value) {
    return (place){self->path, json_line(value)};
}

#define COMPLAIN(self, value, ...) problems_add((self)->faults, place_of(self, value), __VA_ARGS__)

bool has_key(const cJSON *member, const char *key);

/* Each yields whether all is well, after a complaint if it is not. */
bool expect(const document *self, const cJSON *member, bool is_right, const char *expected);
bool expect_at_most(const document *self, const cJSON *member, int most);

/* `known` is a list such as "a|b". `within` says where, as in " in a step". */
void refuse_key(const document *self, const cJSON *member, const char *known, const char *within);
