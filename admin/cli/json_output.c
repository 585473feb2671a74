/* Makes and prints JSON values. */
#include "json_output.h"

#include <inttypes.h>

#include "must.h"

cJSON *json_integer(int64_t value) {
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    return cJSON_CreateRaw(digits);
}

void json_put(cJSON *object, const char *key, cJSON *value) {
    cJSON_AddItemToObjectCS(object, key, must_have(value));
}

void json_print(FILE *stream, cJSON *value) {
    char *text = must_have(cJSON_PrintUnformatted(must_have(value)));
    fputs(text, stream);
    cJSON_free(text);
    cJSON_Delete(value);
}
