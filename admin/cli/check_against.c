/* Has a console try a reload as a dry run. */
#include "check_against.h"

#include <string.h>

#include "ctl/ask.h"
#include "support/must.h"

static bool applies(const char *flag_name) {
    static const char *const flags[] = {"--against", "--module", "--admin-token", "--set"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        if (strcmp(flag_name, flags[i]) == 0) return true;
    }
    return false;
}

static void check_usage(const arguments *given, problems *faults) {
    if (arguments_count(given, "--module") == 0 || arguments_count(given, NULL) > 0)
        problems_add(faults, COMMAND_LINE,
                     "--against takes only modules: tickyard check --module FILE --against "
                     "HOST:PORT; for tables, use: tickyard ctl reload-tables --check");
    for (const given_value *each = given->items; each < given->items + given->count; each++) {
        if (each->flag && !applies(each->flag))
            problems_add(faults, COMMAND_LINE, "%s does not apply with --against", each->flag);
    }
    check_settings(given, faults);
}

static char *target_of(const arguments *given) {
    char *target = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&target, &size));
    fputs("/api/v1/modules/check?", out);
    const char *module;
    for (size_t i = 0; (module = arguments_at(given, "--module", i)); i++) {
        fputs(i > 0 ? "&path=" : "path=", out);
        target_put_module(out, module);
    }
    target_put_settings(out, given);
    fclose(out);
    return must_have(target);
}

int check_against(const arguments *given) {
    problems faults = {0};
    check_usage(given, &faults);
    console_access console = console_flags_read(given, "--against", &faults);
    if (!problems_finish(&faults)) return EXIT_BAD_INPUT;

    char *target = target_of(given);
    http_question question = {"POST", target, console.token, .patience_seconds = CHANGE_SECONDS};
    http_response response;
    cJSON *body = ask_console(&console, question, &response);
    int status = response.status == HTTP_CONFLICT || response.status == HTTP_BAD_REQUEST
                     ? EXIT_BAD_INPUT
                     : EXIT_FAILURE;
    if (body) show_message(body);
    if (body && report_flush_output()) status = EXIT_SUCCESS;
    cJSON_Delete(body);
    free(response.body);
    free(target);
    return status;
}
