/* Gets descriptors from protoc, or from a console. */
#include "schema_flags.h"

#include <cjson/cJSON.h>
#include <string.h>

#include "ctl/console_flags.h"
#include "ctl/fetch.h"
#include "protobuf/base64.h"
#include "schema/inputs.h"
#include "support/must.h"

const flag schema_flags[] = {
    {"--schema", "FILE", "A .proto file that names the requests; repeatable"},
    {"--imports", "DIR", "Look for its imports there too; repeatable"},
    {"--admin", "HOST:PORT", "In place of files, the server's console (" DEFAULT_ADMIN ")"},
    TOKEN_FLAG,
    {0},
};

static void read_files(vocabulary *self, const arguments *given, problems *faults) {
    protoc_arguments input = {0};
    const char *word;
    for (size_t i = 0; (word = arguments_at(given, "--schema", i)); i++)
        protoc_add_file(&input, word, faults);
    for (size_t i = 0; (word = arguments_at(given, "--imports", i)); i++)
        protoc_add(&input, "-I%s", word);
    tyd_bytes descriptors = protoc_parse(input, faults);
    vocabulary_add(self, descriptors, faults);
    free((void *)descriptors.data);
}

/* False if it is not what the route gives. */
static bool read_response(vocabulary *self, const char *text, problems *faults) {
    cJSON *body = cJSON_Parse(text);
    const cJSON *files = cJSON_GetObjectItem(body, "files"), *file;
    bool is_sound = cJSON_IsArray(files);
    cJSON_ArrayForEach(file, files) {
        const char *encoded = cJSON_GetStringValue(cJSON_GetObjectItem(file, "descriptors"));
        uint8_t *bytes = must_allocate(base64_room(encoded ? strlen(encoded) : 0), 1);
        size_t size;
        is_sound = is_sound && encoded && base64_read(encoded, bytes, &size);
        if (is_sound) vocabulary_add(self, tyd_bytes_of(bytes, size), faults);
        free(bytes);
    }
    cJSON_Delete(body);
    return is_sound;
}

static void ask_console(vocabulary *self, const arguments *given, bool must_answer,
                        problems *faults) {
    console_access console = console_flags_read(given, "--admin", faults);
    if (faults->count > 0 || (!must_answer && !console.token[0])) return;
    http_response response;
    tyd_error error;
    const char *cause = NULL;
    if (fetch(&console.address, (http_question){"GET", "/api/v1/schema", .token = console.token},
              &response, &error) != TYD_OK) {
        cause = error.message;
    } else if (response.status == HTTP_UNAUTHORIZED) {
        cause = "it needs its token; give that file with --admin-token";
    } else if (response.status != HTTP_OK || !read_response(self, response.body, faults)) {
        cause = "it is not the console of this release of Tickyard";
    }
    if (cause && must_answer)
        problems_add(faults, COMMAND_LINE, "can't ask the console at %s for the schema: %s",
                     console.name, cause);
    free(response.body);
}

vocabulary schema_flags_read(const arguments *given, problems *faults) {
    vocabulary self = {0};
    bool names_console =
        arguments_count(given, "--admin") + arguments_count(given, "--admin-token") > 0;
    if (arguments_count(given, "--schema") > 0) {
        read_files(&self, given, faults);
    } else if (names_console ||
               strcmp(arguments_text(given, "--connect", DEFAULT_LISTEN), DEFAULT_LISTEN) == 0) {
        ask_console(&self, given, names_console, faults);
    }
    return self;
}
