/* Asks with civetweb's client. */
#include "ctl/fetch.h"

#include <arpa/inet.h>
#include <civetweb.h>
#include <string.h>

#include "common/error.h"
#include "support/must.h"

/* A console waits up to 15 s for its cores. */
enum { PATIENCE_SECONDS = 20, RESPONSE_MAX = 64 << 20 };

static tyd_status read_response(struct mg_connection *connection, int seconds,
                                http_response *response, tyd_error *error) {
    tyd_error cause;
    if (mg_get_response(connection, cause.message, sizeof cause.message, seconds * 1000) < 0)
        return FAIL(error, TYD_FAILED, "no answer in HTTP within %d s; is that the game's port?",
                    seconds);
    const struct mg_response_info *info = mg_get_response_info(connection);
    if (info->content_length < 0 || info->content_length > RESPONSE_MAX)
        return FAIL(error, TYD_FAILED, "its response has no length, or is over 64 MiB");
    response->status = info->status_code;
    response->body = must_allocate((size_t)info->content_length + 1, 1);
    if (mg_read(connection, response->body, (size_t)info->content_length) == info->content_length)
        return TYD_OK;
    return FAIL(error, TYD_FAILED, "its response is cut short");
}

static void write_request(struct mg_connection *connection, const char *host, http_question asked) {
    size_t size = asked.body ? strlen(asked.body) : 0;
    mg_printf(connection, "%s %s HTTP/1.0\r\nHost: %s\r\nContent-Length: %zu\r\n%s%s%s\r\n",
              asked.method, asked.target, host, size,
              asked.token[0] ? "Authorization: Bearer " : "", asked.token,
              asked.token[0] ? "\r\n" : "");
    if (size > 0) mg_write(connection, asked.body, size);
}

tyd_status fetch(const endpoint *console, http_question asked, http_response *response,
                 tyd_error *error) {
    *response = (http_response){0};
    char address[INET_ADDRSTRLEN], host[ENDPOINT_TEXT_SIZE];
    inet_ntop(AF_INET, &console->v4.sin_addr, address, sizeof address);
    endpoint_format(console, host);
    mg_init_library(0);
    tyd_error cause;
    struct mg_connection *connection =
        mg_connect_client(address, endpoint_port(console), 0, cause.message, sizeof cause.message);
    tyd_status status;
    if (connection) {
        write_request(connection, host, asked);
        int seconds = asked.patience_seconds ? asked.patience_seconds : PATIENCE_SECONDS;
        status = read_response(connection, seconds, response, error);
        mg_close_connection(connection);
    } else {
        const char *reason = strstr(cause.message, "): error "); /* after the address again */
        status =
            FAIL(error, TYD_FAILED, "%s", reason ? reason + strlen("): error ") : cause.message);
    }
    mg_exit_library();
    return status;
}
