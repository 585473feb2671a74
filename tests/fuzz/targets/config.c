/* A configuration's file. Its modules are named, and never loaded. */
#include <stdio.h>

#include "base/limits.h"
#include "common/input/text_file.h"
#include "common/utf8.h"
#include "complaints.h"
#include "config_file.h"
#include "config_read.h"

/* What the file lets through, the runtime's own ranges allow. */
static void check_accepted(config *read) {
    const limit_info *limit;
    for (size_t i = 0; (limit = limit_at(i)); i++) {
        int64_t value = *limit_field(&read->limits, limit);
        CHECK(value == 0 || (value >= limit->min && value <= limit->max));
    }
    CHECK(read->cores <= TYD_CORES_MAX);
    CHECK(endpoint_parse(config_listeners(read).listen, &(endpoint){0}, NULL) == TYD_OK);
    CHECK(read->also_count <= ALSO_LISTEN_MAX);
    for (size_t i = 0; i < read->also_count; i++)
        CHECK(endpoint_parse(read->also_listen[i].listen, &(endpoint){0}, NULL) == TYD_OK);
    for (const config_module *each = read->modules;
         read->module_count > 0 && each < read->modules + read->module_count; each++) {
        CHECK(each->path[0] && utf8_is_valid(each->path));
        for (size_t i = 0; i < each->setting_count; i++)
            CHECK(utf8_is_valid(each->settings[i].value));
    }
}

static void run(tyd_bytes input) {
    problems faults = complaints_about(input);
    char *text = text_read((text_source){.path = INPUT_PATH, .bytes = input}, &faults);
    CHECK(text ? utf8_is_valid(text) && !strchr(text, '\r') : faults.count > 0);
    cJSON *root = json_parse(text, INPUT_PATH, &faults);
    config read = {0};
    config_file_read(&read, &(document){INPUT_PATH, &faults}, root);
    config_check(&read, &faults);

    /* This is also what it says if cJSON refuses text that the check of syntax has passed. */
    CHECK(!faults.lacked_memory);
    CHECK(cJSON_IsObject(root) || faults.count > 0);
    if (faults.count == 0) check_accepted(&read);
    config_free(&read);
    cJSON_Delete(root);
    free(text);
}

static void sow(void) {
    const limit_info *limit;
    for (size_t i = 0; (limit = limit_at(i)); i++) {
        char text[100];
        int size = snprintf(text, sizeof text, "{\"limits\":{\"%s\":1}}", limit->key);
        add_seed(tyd_bytes_of(text, (size_t)size));
    }
    add_seed_in_two_encodings("{\"cores\": 4, \"backend\": \"epoll\", \"watch\": true, // why\r\n"
                              "\"log_level\": \"debug\", \"log_format\": \"json\", /* and */}");
    add_seed(LITERAL(
        "{\"listen\": \"[::1]:7100\", \"admin\": \"192.0.2.1:1\", \"data\": \"a/b\",\n"
        "\"admin_token\": \"t\", \"origins\": [\"https://a\"], \"proxy_protocol\": false}"));
    add_seed(
        LITERAL("{\"modules\": [\"echo\", \"a/b.so\", {\"name\": \"\\ud83d\\ude00\\n\",\n"
                "\"settings\": {\"a\": 5e3, \"b\": \"\\u00e9\", \"c\": true, \"d\": -0.5}}]}"));
    add_seed(LITERAL("{\"limits\": {\"clients\": 20000, \"tick_ms\": 0.5, \"spin_ms\": 1e-3,\n"
                     "\"idle_timeout_ms\": \"never\", \"frame_timeout_ms\": 9e12}}"));
    add_seed(LITERAL("{\"tls_cert\": \"a\", \"tls_key\": \"b\", \"also_listen\": [\"[::1]:1\",\n"
                     "{\"listen\": \"[::]:2\", \"tls_cert\": \"c\", \"proxy_protocol\": true}]}"));
    add_seed(LITERAL("{\"listne\": null, \"mailbox\": [[1]], \"listen\": \"host:1\"}"));
}

const fuzz_target config_target = {"config", 4096, .sow = sow, .run = run};
