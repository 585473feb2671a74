/* Drives libpq without blocking, and words what goes wrong. */
#include "postgresql/connection.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <tickyard/body.h>

#include "common/error.h"

#define NO_ANSWER "it has not answered in time"

bool pg_refuse(pg_connection *self, const char *format, ...) {
    tyd_error rest;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest.message, sizeof rest.message, format, arguments);
    va_end(arguments);
    error_write(self->fault, "%s %s", self->address.name, rest.message);
    return false;
}

/* libpq's messages have several lines. */
static bool explain(pg_connection *self, const char *deed, const char *cause) {
    tyd_error line;
    size_t size = 0;
    for (const char *at = cause; *at && size + 1 < sizeof line.message; at++) {
        bool is_blank = isspace((unsigned char)*at);
        if (is_blank && (!at[1] || isspace((unsigned char)at[1]))) continue;
        line.message[size++] = (char)(is_blank ? ' ' : *at);
    }
    line.message[size] = '\0';
    error_write(self->fault, "can't %s %s: %s", deed, self->address.name, line.message);
    return false;
}

bool pg_lack_memory(pg_connection *self) {
    return explain(self, "use", "memory ran out");
}

/* With no cause, libpq has one. */
static bool give_up(pg_connection *self, const char *deed, const char *cause) {
    explain(self, deed, cause ? cause : PQerrorMessage(self->link));
    pg_disconnect(self);
    return false;
}

/* False at the deadline. It looks once more then, as this process may be the one that stalled. */
static bool await_socket(const pg_connection *self, short events) {
    for (;;) {
        tyd_duration left = MAX(self->deadline - clock_monotonic(), 0);
        struct timespec time = time_to_timespec(left);
        int ready = ppoll(&(struct pollfd){PQsocket(self->link), .events = events}, 1, &time, NULL);
        if (ready >= 0 || errno != EINTR) return ready > 0;
    }
}

static void ignore_notice(void *context, const PGresult *notice) {}

bool pg_connect(pg_connection *self) {
    pg_disconnect(self);
    self->link = pg_address_dial(&self->address);
    if (!self->link) return pg_lack_memory(self);
    PQsetNoticeReceiver(self->link, ignore_notice, NULL);
    for (PostgresPollingStatusType step = PGRES_POLLING_WRITING; step != PGRES_POLLING_OK;
         step = PQconnectPoll(self->link)) {
        if (step == PGRES_POLLING_FAILED || PQstatus(self->link) == CONNECTION_BAD)
            return give_up(self, "connect to", NULL);
        if (!await_socket(self, step == PGRES_POLLING_READING ? POLLIN : POLLOUT)) {
            pg_address_rotate(&self->address);
            return give_up(self, "connect to", NO_ANSWER);
        }
    }
    return PQsetnonblocking(self->link, true) == 0 || give_up(self, "connect to", NULL);
}

static void keep_result(pg_connection *self, PGresult *result) {
    PQclear(self->result);
    self->result = result;
}

void pg_disconnect(pg_connection *self) {
    /* Or libpq would first send the rest of a statement that has been given up. */
    if (self->link && PQtransactionStatus(self->link) == PQTRANS_ACTIVE)
        shutdown(PQsocket(self->link), SHUT_RDWR);
    PQfinish(self->link);
    self->link = NULL;
    self->prepared_count = 0;
    keep_result(self, NULL);
}

void pg_free(pg_connection *self) {
    pg_disconnect(self);
    pg_address_free(&self->address);
}

bool pg_is_connected(pg_connection *self) {
    if (self->link && poll(&(struct pollfd){PQsocket(self->link), .events = POLLRDHUP}, 1, 0) > 0)
        pg_disconnect(self);
    return self->link != NULL;
}

static bool is_error(const PGresult *result) {
    return result && PQresultStatus(result) == PGRES_FATAL_ERROR;
}

/* The server's, or NULL if it has given none. */
static const char *cause_in(const PGresult *result) {
    return result ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
}

/* It reads until the server is ready again, since a statement's commit comes after its rows. It
 * keeps the first error, or else the last result. */
static bool conclude(pg_connection *self, bool is_sent) {
    keep_result(self, NULL);
    if (!is_sent) return give_up(self, "use", NULL);
    for (;;) {
        int unsent = PQflush(self->link);
        if (unsent < 0) return give_up(self, "use", NULL);
        if (PQisBusy(self->link)) {
            if (!await_socket(self, unsent ? POLLIN | POLLOUT : POLLIN))
                return give_up(self, "use", NO_ANSWER);
            if (!PQconsumeInput(self->link)) return give_up(self, "use", cause_in(self->result));
            continue;
        }
        PGresult *next = PQgetResult(self->link);
        if (!next) break;
        is_error(self->result) ? PQclear(next) : keep_result(self, next);
    }
    /* An error of libpq's own, such as a lack of memory, says nothing of the statement's effect. */
    const char *cause = cause_in(self->result);
    if (PQstatus(self->link) != CONNECTION_OK || !self->result ||
        (is_error(self->result) && !cause))
        return give_up(self, "use", cause);
    return !is_error(self->result) || explain(self, "use", cause);
}

bool pg_run(pg_connection *self, const char *statements) {
    CHECK(self->link);
    return conclude(self, PQsendQuery(self->link, statements));
}

bool pg_query(pg_connection *self, const char *sql, const tyd_bytes *arguments, size_t count) {
    enum { BINARY = 1 };
    size_t place = 0;
    while (place < self->prepared_count && self->prepared[place] != sql) place++;
    CHECK(self->link && place < PG_STATEMENTS_MAX && count <= PG_ARGUMENTS_MAX);
    const char name[] = {(char)('a' + place), '\0'};
    if (place == self->prepared_count) {
        if (!conclude(self, PQsendPrepare(self->link, name, sql, 0, NULL))) return false;
        self->prepared[self->prepared_count++] = sql;
    }
    const char *values[PG_ARGUMENTS_MAX] = {0};
    int sizes[PG_ARGUMENTS_MAX] = {0}, formats[PG_ARGUMENTS_MAX] = {0};
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].size > INT_MAX) return pg_lack_memory(self);
        values[i] = arguments[i].size > 0 ? arguments[i].data : ""; /* a NULL would be SQL's */
        sizes[i] = (int)arguments[i].size;
        formats[i] = BINARY;
    }
    return conclude(
        self, PQsendQueryPrepared(self->link, name, (int)count, values, sizes, formats, BINARY));
}

bool pg_has_raised(const pg_connection *self, const char *code) {
    const char *raised = self->result ? PQresultErrorField(self->result, PG_DIAG_SQLSTATE) : NULL;
    return raised && strcmp(raised, code) == 0;
}

tyd_bytes pg_bytes_at(const PGresult *result, int row, int column) {
    return tyd_bytes_of(PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column));
}

uint64_t pg_number_at(const PGresult *result, int row, int column) {
    tyd_reader bytes = tyd_reader_of(pg_bytes_at(result, row, column));
    return tyd_read_unsigned(&bytes, bytes.left);
}
