/* Starts and stops consoles as a program that embeds the runtime does.
 * A plain program, so that it also runs under ThreadSanitizer. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <tickyard/console.h>
#include <tickyard/metrics.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "common/check.h"
#include "common/json_output.h"

static const char *address_of(const tyd_console *console) {
    return tyd_console_url(console) + strlen("http://");
}

static tyd_console *start(tyd_runtime *runtime, const char *listen) {
    tyd_console *console;
    CHECK(tyd_console_start(runtime, &(tyd_console_def){.listen = listen}, &console, NULL) ==
          TYD_OK);
    return console;
}

static bool is_refused(tyd_runtime *runtime, const char *listen, tyd_status expected,
                       const char *cause) {
    tyd_console *console;
    tyd_error error;
    tyd_status status =
        tyd_console_start(runtime, &(tyd_console_def){.listen = listen}, &console, &error);
    return status == expected && !console && strstr(error.message, listen) &&
           strstr(error.message, cause);
}

/* The caller deletes the result. */
static cJSON *get_json(const tyd_console *console, const char *path) {
    endpoint address;
    CHECK(endpoint_parse_ipv4(address_of(console), &address, NULL) == TYD_OK);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(connect(fd, &address.any, endpoint_size(&address)) == 0);
    CHECK(dprintf(fd, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path) > 0);

    char response[65536] = "";
    CHECK(recv(fd, response, sizeof response - 1, MSG_WAITALL) > 0);
    close(fd);
    cJSON *body = cJSON_Parse(strstr(response, "\r\n\r\n"));
    CHECK(body);
    return body;
}

static int cores_shown(const tyd_console *console) {
    cJSON *status = get_json(console, "/api/v1/status");
    int cores = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(status, "cores"));
    cJSON_Delete(status);
    return cores;
}

static tyd_runtime *start_runtime(uint32_t cores) {
    tyd_runtime *runtime;
    CHECK(tyd_runtime_create(&(tyd_runtime_def){.cores = cores}, &runtime, NULL) == TYD_OK);
    CHECK(tyd_runtime_start(runtime, NULL) == TYD_OK);
    return runtime;
}

static void bad_addresses_are_refused_with_the_cause(tyd_runtime *runtime) {
    CHECK(is_refused(runtime, "0.0.0.0:0", TYD_INVALID, "not loopback"));
    CHECK(is_refused(runtime, "[::1]:0", TYD_INVALID, "IPv6"));
    /* To civetweb, a bare port means every interface, and an "s" after it means TLS. */
    CHECK(is_refused(runtime, "0", TYD_INVALID, "HOST:PORT"));
    CHECK(is_refused(runtime, "127.0.0.1:0s", TYD_INVALID, "port"));
}

static void a_port_is_held_until_the_stop(tyd_runtime *runtime) {
    tyd_console *console = start(runtime, "127.0.0.1:0");
    char address[ENDPOINT_TEXT_SIZE];
    snprintf(address, sizeof address, "%s", address_of(console));
    CHECK(is_refused(runtime, address, TYD_FAILED, "in use"));
    CHECK(cores_shown(console) == 1);
    tyd_console_stop(console);

    console = start(runtime, address);
    CHECK(strcmp(address_of(console), address) == 0);
    tyd_console_stop(console);
}

static void bad_arguments_get_a_status(tyd_runtime *runtime) {
    tyd_console_def def = {.listen = "127.0.0.1:0"};
    tyd_console *console;
    CHECK(tyd_console_start(NULL, &def, &console, NULL) == TYD_INVALID);
    CHECK(tyd_console_start(runtime, NULL, &console, NULL) == TYD_INVALID);
    CHECK(tyd_console_start(runtime, &def, NULL, NULL) == TYD_INVALID);
    tyd_console_stop(NULL);
}

static void two_consoles_each_show_their_own_runtime(tyd_runtime *runtime) {
    tyd_runtime *other = start_runtime(2);
    tyd_console *first = start(runtime, "127.0.0.1:0");
    tyd_console *second = start(other, "127.0.0.1:0");
    CHECK(cores_shown(first) == 1);
    tyd_console_stop(first);
    CHECK(cores_shown(second) == 2);
    tyd_console_stop(second);
    tyd_runtime_destroy(other);
}

static void a_core_has_its_index_and_every_metric(tyd_runtime *runtime) {
    tyd_console *console = start(runtime, "127.0.0.1:0");
    cJSON *body = get_json(console, "/api/v1/cores");
    const cJSON *core = cJSON_GetArrayItem(cJSON_GetObjectItem(body, "cores"), 0);
    size_t count = 0;
    for (; tyd_metric_at(count); count++) {
        CHECK(cJSON_IsNumber(cJSON_GetObjectItem(core, tyd_metric_at(count)->name)));
        CHECK(strcmp(tyd_metric_at(count)->name, "index") != 0);
    }
    CHECK(cJSON_IsNull(cJSON_GetObjectItem(core, "stuck")));
    CHECK((size_t)cJSON_GetArraySize(core) == count + 2);
    cJSON_Delete(body);
    tyd_console_stop(console);
}

static void no_listener_is_shown_as_null(tyd_runtime *runtime) {
    tyd_console *console = start(runtime, "127.0.0.1:0");
    cJSON *status = get_json(console, "/api/v1/status");
    CHECK(cJSON_IsNull(cJSON_GetObjectItem(status, "game_address")));
    cJSON_Delete(status);
    tyd_console_stop(console);
}

/* A console thread that took this signal would end the process. */
static void signals_are_left_to_the_program(tyd_runtime *runtime) {
    tyd_console *console = start(runtime, "127.0.0.1:0");
    CHECK(cores_shown(console) == 1); /* so its threads are running */
    sigset_t wanted, before;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, &before);
    CHECK(!sigismember(&before, SIGUSR1));
    kill(getpid(), SIGUSR1);
    CHECK(sigwaitinfo(&wanted, NULL) == SIGUSR1);
    tyd_console_stop(console);
}

static void big_integers_keep_every_digit(void) {
    bool has_failed;
    json object = json_begin(&has_failed);
    json_integer(object, "a", 5000000000000001);
    json_integer(object, "b", UINT64_MAX);
    char *text = json_finish(object);
    CHECK(strcmp(text, "{\"a\":5000000000000001,\"b\":18446744073709551615}") == 0);
    cJSON_free(text);
}

int main(void) {
    tyd_runtime *runtime = start_runtime(1);
    bad_addresses_are_refused_with_the_cause(runtime);
    a_port_is_held_until_the_stop(runtime);
    bad_arguments_get_a_status(runtime);
    two_consoles_each_show_their_own_runtime(runtime);
    a_core_has_its_index_and_every_metric(runtime);
    no_listener_is_shown_as_null(runtime);
    signals_are_left_to_the_program(runtime);
    big_integers_keep_every_digit();
    tyd_runtime_destroy(runtime);
    return 0;
}
