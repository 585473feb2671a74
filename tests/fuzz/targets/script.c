/* A script for the bots, whose lines are those that talk takes. */
#include "requests/script.h"

#include "common/input/text_file.h"
#include "complaints.h"
#include "forge.tyd.h"

static vocabulary known;

static void set_up(void) {
    vocabulary_add(&known, forge_schema.descriptors, &(problems){0});
    CHECK(known.term_count == forge_schema.methods.count);
}

/* The generated codec and the one that is made at run time agree. */
static void check_body(typed_request request) {
    if (request.opcode != FORGE_TEMPER_OPCODE) return;
    tyd_bytes body = tyd_bytes_of(request.body, request.size);
    char *made = body_as_json(vocabulary_find(&known, request.opcode)->request, body);
    char *generated = body_as_json(&smithy__v1__blade__descriptor, body);
    CHECK(made && generated ? strcmp(made, generated) == 0 : made == generated);
    free(made);
    free(generated);
}

static void run(tyd_bytes input) {
    if (input.size == 0) return;
    problems faults = complaints_about(input);
    char *text = text_read((text_source){INPUT_PATH, .bytes = input}, &faults);
    script self;
    bool is_sound = script_read(&self, &known, text, INPUT_PATH, &faults);
    CHECK(is_sound == (faults.count == 0));
    random_source random = {seed_of(input)};
    for (size_t i = 0; is_sound && i <= self.count; i++) {
        typed_request request;
        if (script_expand(&self, script_line_at(&self, i), i + 1, &random, &request, &faults))
            check_body(request);
        free(request.body);
    }
    script_free(&self);
    free(text);
}

static void sow(void) {
    add_seed_in_two_encodings(
        "# in\nEnter {\"name\": \"$$ $bot\"}\r\nrepeat\nInn.Rest\n100 hi\n4001 0x0a 00");
    add_seed(
        LITERAL("temper{\"metal\": \"STEEL\", \"notches\": [$random(-5, 5)], \"is_sharp\": false,"
                "\"weights\": [{\"key\": \"a\", \"value\": 1}], \"spirit\": {\"word\": \"w\"}}"));
}

const fuzz_target script_target = {"script", 512, set_up, sow, run};
