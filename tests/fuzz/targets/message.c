/* A message as JSON, with a field of every kind. */
#include "common/input/text_file.h"
#include "complaints.h"
#include "hero.pb-c.h"
#include "protobuf/from_json.h"
#include "protobuf/to_json.h"

/* For the caller to free, or NULL after a problem. */
static tyd_bytes encode(tyd_bytes input) {
    problems faults = complaints_about(input);
    char *text = text_read((text_source){INPUT_PATH, .bytes = input}, &faults);
    cJSON *root = json_parse(text, INPUT_PATH, &faults);
    message_source source = {&hero__descriptor, root, .path = INPUT_PATH};
    tyd_bytes encoded = {0};
    if (root) encoded.data = message_from_json(source, &encoded.size, &faults);
    CHECK(!encoded.data == (faults.count > 0));
    cJSON_Delete(root);
    free(text);
    return encoded;
}

static char *show(tyd_bytes encoded) {
    bool has_failed;
    json list = json_begin(&has_failed);
    CHECK(!message_to_json(list, "state", &hero__descriptor, encoded) && !has_failed);
    char *text = cJSON_PrintUnformatted(list.node->child);
    cJSON_Delete(list.node);
    return text;
}

/* What is accepted can be shown, and what is shown is read back as the same. */
static void run(tyd_bytes input) {
    tyd_bytes first = input.size > 0 ? encode(input) : TYD_NO_BODY;
    if (!first.data) return;
    char *shown = show(first);
    tyd_bytes second = encode(tyd_text(shown));
    CHECK(second.data && bytes_equal(first, second));
    cJSON_free(shown);
    free((void *)first.data);
    free((void *)second.data);
}

static void sow(void) {
    add_seed_in_two_encodings("{\"gold\": \"-9223372036854775808\", \"steps\": 7, // lazy\n"
                              "\"name\": \"a\\n\\u00e9\", \"rank\": \"KNIGHT\", \"cart\": 0,}");
    add_seed(LITERAL("{\"bag\": [{\"item\": {\"@base64\": \"/w==\"}, \"count\": 4294967295}],"
                     "\"hand\": {\"@unknown\": \"ogEBeA==\"}, \"banner\": \"AAH+/w\"}"));
    add_seed(LITERAL("{\"marks\": [\"NaN\", \"-Infinity\", \"-0\", 5e-324], \"luck\": 0.1,"
                     "\"seed\": \"18446744073709551615\", \"is_banned\": true, \"rank\": -3}"));
    add_seed(LITERAL("{\"deed\": {\"acres\": 40, \"owner\": null, \"seal\": \"\"}, \"heir\": {"
                     "\"horse\": \"\", \"debts\": [{\"key\": \"a\", \"value\": -1}]}}"));
}

const fuzz_target message_target = {"message", 1024, .sow = sow, .run = run};
