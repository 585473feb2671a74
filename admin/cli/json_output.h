/* JSON that the command writes. If memory runs out, the process exits. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>
#include <stdio.h>

/* With every digit, which a double would not keep. */
cJSON *json_integer(int64_t value);

/* Each takes `value`, which is NULL if it could not be made. The key must outlast the object. */
void json_put(cJSON *object, const char *key, cJSON *value);
void json_print(FILE *stream, cJSON *value);
