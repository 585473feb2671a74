/* Encodes a request's parts, and asks. */
#include "ctl/ask.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "common/module_path.h"
#include "ctl/print.h"
#include "support/must.h"

void target_put_text(FILE *target, const char *text) {
    for (const unsigned char *next = (const unsigned char *)text; *next; next++)
        fprintf(target, isalnum(*next) ? "%c" : "%%%02X", *next);
}

void target_put_path(FILE *target, const char *path) {
    char *here = path[0] != '/' ? getcwd(NULL, 0) : NULL;
    if (strncmp(path, "./", 2) == 0 && here) path += 2;
    if (here) target_put_text(target, here);
    if (here && path[0] && strcmp(here, "/") != 0) target_put_text(target, "/");
    target_put_text(target, path);
    free(here);
}

void target_put_module(FILE *target, const char *path) {
    (module_is_path(path) ? target_put_path : target_put_text)(target, path);
}

void target_put_settings(FILE *target, const arguments *given) {
    const char *setting;
    for (size_t i = 0; (setting = arguments_at(given, "--set", i)); i++) {
        fputs("&set=", target);
        target_put_text(target, setting);
    }
    if (arguments_count(given, "--set") == 0) return;
    fputs("&folder=", target);
    target_put_path(target, "");
}

void check_settings(const arguments *given, problems *faults) {
    const char *setting;
    for (size_t i = 0; (setting = arguments_at(given, "--set", i)); i++) {
        if (setting[0] == '=' || !strchr(setting, '='))
            problems_add(faults, COMMAND_LINE, "--set: found \"%.80s\"; expected NAME=VALUE",
                         setting);
    }
}

static void print_line(const char *line) {
    puts(line);
}

static void report_line(const char *line) {
    report("%s", line);
}

static void put_lines(const char *text, void (*put)(const char *line)) {
    char *lines = must_format("%s", text);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        char *plain = plain_text(line);
        put(plain);
        free(plain);
    }
    free(lines);
}

static const char *text_in(const cJSON *object, const char *field) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, field));
}

static void report_refusal(int status, const cJSON *body) {
    const char *message = text_in(body, "message");
    char *text =
        must_format("%s%s", message ? message : "That is not a Tickyard console.",
                    status == HTTP_UNAUTHORIZED ? " Give its file with --admin-token." : "");
    put_lines(text, report_line);
    free(text);
}

cJSON *ask_console(const console_access *console, http_question question, http_response *response) {
    tyd_error error;
    if (fetch(&console->address, question, response, &error) != TYD_OK) {
        response->status = 0;
        report("can't ask the console at %s: %s", console->name, error.message);
        return NULL;
    }
    cJSON *body = cJSON_Parse(response->body);
    if (response->status == HTTP_OK && cJSON_IsObject(body)) return body;
    report_refusal(response->status, body);
    cJSON_Delete(body);
    return NULL;
}

void show_message(const cJSON *response) {
    const char *message = text_in(response, "message"), *note = text_in(response, "note");
    put_lines(message ? message : "", print_line);
    if (note) put_lines(note, print_line);
}
