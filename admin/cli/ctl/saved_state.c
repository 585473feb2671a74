/* Picks the part, and lays out its JSON. */
#include "ctl/saved_state.h"

#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"
#include "ctl/print.h"
#include "protobuf/to_json.h"

static const cJSON *field(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* cJSON would pass some control characters on to the terminal. */
static void print_string(const char *text) {
    putchar('"');
    uint32_t character;
    for (size_t size; *text && (size = utf8_decode(text, &character)); text += size) {
        if (character == '\n') {
            fputs("\\n", stdout);
        } else if (character < ' ' || (character >= 0x7f && character < 0xa0)) {
            printf("\\u%04x", character);
        } else {
            printf("%s%.*s", character == '"' || character == '\\' ? "\\" : "", (int)size, text);
        }
    }
    putchar('"');
}

/* And it may round a number's last digit. */
static void print_value(const cJSON *value, int depth) {
    if (cJSON_IsString(value)) {
        print_string(value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        fputs(real_text_of(value->valuedouble, false).text, stdout);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        const char *brackets = cJSON_IsArray(value) ? "[]" : "{}";
        putchar(brackets[0]);
        for (const cJSON *each = value->child; each; each = each->next) {
            printf("\n%*s", 2 * depth + 2, "");
            if (each->string) print_string(each->string);
            fputs(each->string ? ": " : "", stdout);
            print_value(each, depth + 1);
            if (each->next) putchar(',');
        }
        if (value->child) printf("\n%*s", 2 * depth, "");
        putchar(brackets[1]);
    } else {
        fputs(cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null", stdout);
    }
}

static void print_edit(const cJSON *response, const cJSON *part) {
    const char *const names[] = {"type", "key", "module", "stamp", "state"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const cJSON *own = field(part, names[i]);
        printf("%s\n  \"%s\": ", i == 0 ? "{" : ",", names[i]);
        print_value(own ? own : field(response, names[i]), 1);
    }
    puts("\n}");
    fflush(stdout);
}

static void report_hidden(const cJSON *part) {
    const cJSON *each;
    cJSON_ArrayForEach(each, field(part, "secret")) {
        if (cJSON_IsString(each)) report("%.80s is secret, and so is hidden", each->valuestring);
    }
    if (cJSON_IsTrue(field(part, "has_unknown_fields")))
        report("it has fields of another build, which are hidden");
}

static void report_part(const cJSON *part) {
    char *module = value_text(part, "module"), *obstacle = value_text(part, "obstacle");
    if (cJSON_IsString(field(part, "stamp"))) {
        report("it has another part; see --module %s", module);
    } else {
        report("the part of %s can't be edited. %s %s", module, obstacle,
               cJSON_IsObject(field(part, "state")) ? "See --json" : "Its bytes are hidden");
    }
    free(module);
    free(obstacle);
}

static void report_timer(const cJSON *timer) {
    static const char *const fields[][2] = {{"name", "tickyard: durable timer "},
                                            {"handler", ", handler "},
                                            {"due_unix_ms", ", due "},
                                            {"every_ns", ", every "},
                                            {"rule", ", repeats "},
                                            {"catches_up", ", catches up "},
                                            {"failures", ", failures "},
                                            {"next_try_unix_ms", ", next try "}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char *text = value_text(timer, fields[i][0]);
        if (!cJSON_IsNull(field(timer, fields[i][0]))) fprintf(stderr, "%s%s", fields[i][1], text);
        free(text);
    }
    fputc('\n', stderr);
}

bool saved_state_print(const cJSON *response, const arguments *given) {
    if (cJSON_IsTrue(field(response, "is_damaged"))) {
        report("its record is damaged; restore it from a backup");
        return false;
    }
    const char *wanted = arguments_text(given, "--module", NULL);
    const cJSON *chosen = NULL, *each;
    cJSON_ArrayForEach(each, field(response, "parts")) {
        const char *module = cJSON_GetStringValue(field(each, "module"));
        if (!chosen && module && cJSON_IsString(field(each, "stamp")) &&
            (!wanted || strcmp(wanted, module) == 0))
            chosen = each;
    }
    if (chosen) {
        print_edit(response, chosen);
        report_hidden(chosen);
    } else {
        report("it has no part%s%.80s to edit", wanted ? " of " : "", wanted ? wanted : "");
    }
    cJSON_ArrayForEach(each, field(response, "parts")) {
        if (each != chosen) report_part(each);
    }
    cJSON_ArrayForEach(each, field(response, "timers")) report_timer(each);
    return chosen != NULL;
}
