/* tickyard ctl: asks a running server's console, or has it act. */
#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/input/hint.h"
#include "common/input/text_file.h"
#include "ctl/ask.h"
#include "ctl/verbs.h"
#include "support/must.h"

static const flag ctl_flags[] = {
    {"--admin", "HOST:PORT", "The server's console (" DEFAULT_ADMIN ")"},
    TOKEN_FLAG,
    {"--json", NULL, "Print the console's response as it is"},
    {"--limit", "N", "The most rows"},
    {"--core", "N", "Only this core's actors, timers or clients"},
    {"--search", "TEXT", "Only what has this in its name, label or key; a client's account or id"},
    {"--node", "NAME", "Ask or change only that node; by name or number"},
    {"--prefix", "TEXT", "Only keys that start with this; \\xNN is any byte"},
    {"--after", "TEXT", "The next page of keys, as the one before says"},
    {"--module", "NAME", "Show this module's part of the saved state"},
    {"--type", "NAME", "Only actors of this type, or the type of a key"},
    {"--sort", "ORDER", "Actors by depth, age, busy, type, core or match"},
    SET_FLAG,
    {"--from", "FILE", "Reload from this file, which is the module's from then on"},
    {"--check", NULL, "Say whether a load, reload or rollback would be accepted; change nothing"},
    {0},
};

static void put_one(FILE *target, const char *value) {
    fputc('1', target);
}

static const struct {
    const char *flag;
    const char *parameter; /* NULL if the server has no use for it, or it is written apart */
    void (*put)(FILE *target, const char *value); /* default: as text */
} filters[] = {
    {"--limit", .parameter = "limit"},     {"--core", .parameter = "core"},
    {"--search", .parameter = "q"},        {"--type", .parameter = "type"},
    {"--sort", .parameter = "sort"},       {"--prefix", .parameter = "prefix"},
    {"--after", .parameter = "after"},     {"--module", .parameter = NULL},
    {"--node", .parameter = "node"},       {"--set", .parameter = NULL},
    {"--from", "path", target_put_module}, {"--check", "check", put_one},
};

static void describe_verbs(void) {
    puts("Requests:");
    const verb *each;
    for (size_t i = 0; (each = verb_at(i)); i++) {
        int used = printf("  %s %s", each->name, each->operand ? each->operand : "");
        printf("%*s%s\n", HELP_COLUMN - used, "", each->help);
    }
    putchar('\n');
}

static const verb *find_verb(const char *name, problems *faults) {
    hint advice = hint_for(name, faults);
    const verb *each;
    for (size_t i = 0; (each = verb_at(i)); i++) {
        if (strcmp(each->name, name) == 0) return each;
        hint_offer(&advice, each->name);
    }
    problems_add(faults, COMMAND_LINE, "ctl has no request \"%.80s\"; %s", name,
                 hint_text(&advice));
    return NULL;
}

static void check_usage(const verb *asked, const arguments *given, problems *faults) {
    size_t wanted = (size_t)(asked->operand != NULL) + (asked->between != NULL);
    const char *operand = asked->operand ? arguments_at(given, NULL, wanted) : NULL;
    const char *surplus = arguments_at(given, NULL, wanted + 1);
    if (asked->operand && (!operand || (!operand[0] && strcmp(asked->operand, "FILE") == 0))) {
        problems_add(faults, COMMAND_LINE, "say which: tickyard ctl %s %s", asked->name,
                     asked->operand);
    } else if (surplus) {
        problems_add(faults, COMMAND_LINE, "\"%.80s\" is an argument too many for %s", surplus,
                     asked->name);
    } else if (operand && strcmp(asked->operand, "ID") == 0 &&
               (!operand[0] || operand[strspn(operand, "0123456789")])) {
        problems_add(faults, COMMAND_LINE, "\"%.80s\" is not an id; the lists give those", operand);
    }
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        bool applies = asked->filters && strstr(asked->filters, filters[i].flag);
        if (!applies && arguments_count(given, filters[i].flag) > 0)
            problems_add(faults, COMMAND_LINE, "%s does not apply to %s", filters[i].flag,
                         asked->name);
    }
    check_settings(given, faults);
}

static void put_operand(FILE *out, const verb *asked, const char *operand) {
    if (asked->takes_module) {
        target_put_module(out, operand);
    } else {
        (strcmp(asked->operand, "FILE") == 0 ? target_put_path : target_put_text)(out, operand);
    }
}

static char *target_of(const verb *asked, const arguments *given) {
    char *target = NULL, separator = strchr(asked->path, '?') ? '&' : '?';
    size_t size;
    FILE *out = must_have(open_memstream(&target, &size));
    fprintf(out, "/api/v1/%s", asked->path);
    if (asked->operand && !asked->sends_file) put_operand(out, asked, arguments_at(given, NULL, 1));
    if (asked->between) {
        fputs(asked->between, out);
        target_put_text(out, arguments_at(given, NULL, 2));
    }
    if (asked->action) fputs(asked->action, out);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        const char *value = arguments_text(given, filters[i].flag, NULL);
        if (!value || !filters[i].parameter) continue;
        fprintf(out, "%c%s=", separator, filters[i].parameter);
        (filters[i].put ? filters[i].put : target_put_text)(out, value);
        separator = '&';
    }
    target_put_settings(out, given);
    fclose(out);
    return must_have(target);
}

static int ask_and_show(const verb *asked, const console_access *console, http_question question,
                        const arguments *given) {
    http_response response;
    cJSON *body = ask_console(console, question, &response);
    int status = EXIT_SUCCESS;
    if (!body) {
        status = response.status == HTTP_BAD_REQUEST ? EXIT_BAD_INPUT : EXIT_FAILURE;
    } else if (arguments_count(given, "--json") > 0) {
        puts(response.body);
    } else if (!verb_show(asked, body, given)) {
        status = EXIT_FAILURE;
    }
    cJSON_Delete(body);
    free(response.body);
    return report_flush_output() ? status : EXIT_FAILURE;
}

static int show_token(const char *token, const char *address) {
    if (!token[0]) {
        report(
            "you have no token for %s; if the server was given --admin-token, it is in that file",
            address);
        return EXIT_FAILURE;
    }
    puts(token);
    return report_flush_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* NULL after adding a problem. */
static char *read_body(const char *path, problems *faults) {
    if (strcmp(path, "-") == 0) path = "/dev/stdin";
    char *text = text_read((text_source){.path = path}, faults);
    if (!text || text[0]) return text;
    problems_add(faults, (place){path, 0},
                 "it is empty; start from what `tickyard ctl show` prints");
    free(text);
    return NULL;
}

static int run_ctl(const arguments *given) {
    problems faults = {0};
    const verb *asked = arguments_count(given, NULL) > 0
                            ? find_verb(arguments_at(given, NULL, 0), &faults)
                            : verb_at(0);
    if (asked) check_usage(asked, given, &faults);
    console_access console = console_flags_read(given, "--admin", &faults);
    if (!problems_finish(&faults) || !asked) return EXIT_BAD_INPUT;
    if (!asked->path) return show_token(console.token, console.name);

    char *body = asked->sends_file ? read_body(arguments_at(given, NULL, 1), &faults) : NULL;
    if (!problems_finish(&faults)) return EXIT_BAD_INPUT;
    char *target = target_of(asked, given);
    http_question question = {asked->action ? "POST" : "GET", target, console.token, body,
                              asked->patience_seconds};
    int status = ask_and_show(asked, &console, question, given);
    free(target);
    free(body);
    return status;
}

const command ctl_command = {
    .name = "ctl",
    .summary = "Look into a running server, or act on it",
    .operands = "[REQUEST [OPERAND]...]",
    .operands_max = 3,
    .flags = {ctl_flags},
    .describe_operands = describe_verbs,
    .run = run_ctl,
};
