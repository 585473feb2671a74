/* tickyard talk: a client whose requests are typed, a line each. */
#include <poll.h>
#include <stdio.h>
#include <tickyard/client.h>
#include <unistd.h>

#include "base/clock.h"
#include "bots/connection.h"
#include "connect_flag.h"
#include "ctl/print.h"
#include "schema_flags.h"
#include "stop_signal.h"
#include "support/must.h"

enum { TYPED_MAX = 1 << 18, KEEP_ALIVE_MS = 2000 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const flag talk_flags[] = {CONNECT_FLAG, {0}};

typedef struct {
    bot_connection connection;
    const char *server;
    const vocabulary *known;
    uint32_t last_request;
    tyd_time ping_at;
    bool awaits_reply;
    bool is_at_end; /* of the input */
    int exit_status;
    int lines_read;
    size_t typed_size;
    char typed[TYPED_MAX + 1];
} talk;

/* As text if all of it can be read as that. */
static void print_body(tyd_bytes body) {
    if (body.size == 0) return;
    char *text = must_format("%.*s", (int)body.size, (const char *)body.data),
         *plain = plain_text(text);
    if (strlen(plain) == body.size && strcmp(plain, text) == 0) {
        printf(" %s", plain);
    } else {
        fputs(" 0x", stdout);
        for (size_t i = 0; i < body.size; i++) printf("%02x", ((const uint8_t *)body.data)[i]);
    }
    free(plain);
    free(text);
}

/* False if it does not decode. */
static bool print_json(const ProtobufCMessageDescriptor *descriptor, tyd_bytes body) {
    if (descriptor->n_fields == 0 && body.size == 0) return true;
    char *text = body_as_json(descriptor, body);
    if (!text) return false;
    char *plain = plain_text(text);
    printf(" %s", plain);
    free(plain);
    free(text);
    return true;
}

static void print_status(const talk *self, uint16_t status) {
    const char *name = status < TYD_FIRST_SERVICE_STATUS
                           ? tyd_status_name(status)
                           : vocabulary_name_refusal(self->known, status);
    name ? printf(" %s", name) : printf(" status %u", status);
}

static void print_goodbye(const talk *self, tyd_bytes body) {
    tyd_reader words = tyd_reader_of(body);
    printf("goodbye %s", tyd_parting_name(tyd_read_u16(&words)));
    uint16_t why = tyd_read_u16(&words);
    if (why != TYD_OK) print_status(self, why);
}

static void print_frame(const talk *self, frame_header header, tyd_bytes body) {
    const term *named = vocabulary_find(self->known, header.opcode);
    named ? printf("%s", named->method->title) : printf("%u", header.opcode);
    header.request ? print_status(self, header.status) : (void)fputs(" push", stdout);
    if (!named || header.status != TYD_OK ||
        !print_json(header.request ? named->reply : named->request, body))
        print_body(body);
}

static void on_frame(bot_connection *from, frame_header header, tyd_bytes body) {
    talk *self = CONTAINER_OF(from, talk, connection);
    bool is_goodbye = header.opcode == OPCODE_GOODBYE && header.request == 0;
    is_goodbye ? print_goodbye(self, body) : print_frame(self, header, body);
    putchar('\n');
    if (header.request == self->last_request) self->awaits_reply = false;
    if (!report_flush_output()) {
        self->exit_status = EXIT_FAILURE;
        connection_close(from);
    }
}

static void on_failure(bot_connection *from, const char *why) {
    talk *self = CONTAINER_OF(from, talk, connection);
    report("%s: %s", self->server, why);
    self->exit_status = EXIT_FAILURE;
}

/* Each as a line that could be typed. */
static void list_requests(const vocabulary *known) {
    for (size_t i = 0; i < known->term_count; i++) {
        if (!known->terms[i].method->service || known->terms[i].method->never_from_client) continue;
        fputs(known->terms[i].method->title, stdout);
        print_json(known->terms[i].request, TYD_NO_BODY);
        putchar('\n');
    }
    fflush(stdout);
}

static void report_unsent(void *context, bool is_warning, const char *text) {
    report("line %d is not sent: %s", ((const talk *)context)->lines_read, text + strlen(": "));
}

static void send_typed(talk *self, const char *text) {
    if (self->lines_read++ == 0 && strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    text += strspn(text, " \t");
    if (!text[0] || text[0] == '#') return;
    typed_request request;
    if (self->known->term_count > 0 && strcmp(text, "?") == 0) {
        list_requests(self->known);
    } else if (request_read(self->known, text, (place){"", 0}, &request,
                            &(problems){.sink = report_unsent, .context = self})) {
        self->awaits_reply = true;
        connection_send(&self->connection, request.opcode, ++self->last_request,
                        tyd_bytes_of(request.body, request.size));
        free(request.body);
    } else {
        self->exit_status = EXIT_BAD_INPUT;
    }
}

/* False if no whole line has been read. */
static bool take_line(talk *self) {
    char *end = memchr(self->typed, '\n', self->typed_size);
    if (!end) return false;
    if (end > self->typed && end[-1] == '\r') end[-1] = '\0';
    *end++ = '\0';
    send_typed(self, self->typed);
    self->typed_size -= (size_t)(end - self->typed);
    memmove(self->typed, end, self->typed_size);
    return true;
}

static void read_input(talk *self) {
    if (self->typed_size == TYPED_MAX) {
        report("line %d is over %d bytes", self->lines_read + 1, TYPED_MAX);
        self->exit_status = EXIT_BAD_INPUT;
        connection_close(&self->connection);
        return;
    }
    ssize_t got = read(STDIN_FILENO, self->typed + self->typed_size, TYPED_MAX - self->typed_size);
    self->is_at_end = got <= 0;
    if (self->is_at_end) self->typed[self->typed_size++] = '\n';
    if (got > 0) self->typed_size += (size_t)got;
}

/* By the clock, since a server that keeps pushing still closes a client that is silent. Returns how
 * many milliseconds the caller may wait. */
static int keep_alive(talk *self) {
    tyd_time now = clock_monotonic();
    if (now >= self->ping_at) {
        connection_send(&self->connection, OPCODE_PING, 0, TYD_NO_BODY);
        self->ping_at = now + TYD_MS(KEEP_ALIVE_MS);
        return 0;
    }
    return (int)((self->ping_at - now) / TYD_MS(1)) + 1;
}

/* Each request waits for the answer to the one before, so a script's output is always the same. */
static void converse(talk *self, connection_group *group) {
    connection_connect(&self->connection, group);
    self->ping_at = clock_monotonic() + TYD_MS(KEEP_ALIVE_MS);
    while (self->connection.state != CONNECTION_CLOSED && !group->is_stopped) {
        bool wants_line = self->connection.state == CONNECTION_OPEN && !self->awaits_reply;
        if (!wants_line || !take_line(self)) {
            if (wants_line && self->is_at_end) break;
            struct pollfd ready[] = {{group->epoll, POLLIN, 0},
                                     {wants_line ? STDIN_FILENO : -1, POLLIN, 0}};
            poll(ready, 2, keep_alive(self));
            if (ready[1].revents) read_input(self);
        }
        connection_group_serve(group, 0);
    }
    connection_close(&self->connection);
}

static int talk_to(const connection_group_def *def, const char *server, const vocabulary *known) {
    stop_signal stop;
    if (!stop_signal_open(&stop)) return EXIT_FAILURE;

    talk *self = must_allocate(1, sizeof *self);
    self->server = server;
    self->known = known;
    connection_group group;
    tyd_error error;
    if (connection_group_open(&group, def, stop.fd, &error) == TYD_OK) {
        converse(self, &group);
        connection_group_close(&group);
    } else {
        on_failure(&self->connection, error.message);
    }
    int status = self->exit_status;
    free(self);
    stop_signal_close(&stop);
    return status;
}

static int run_talk(const arguments *given) {
    problems faults = {0};
    connection_group_def def = {connect_flag_read(given, &faults), .on_frame = on_frame,
                                .on_failure = on_failure, .tls = connect_flag_tls(given)};
    vocabulary known = schema_flags_read(given, &faults);
    int status = problems_finish(&faults)
                     ? talk_to(&def, arguments_text(given, "--connect", DEFAULT_LISTEN), &known)
                     : EXIT_BAD_INPUT;
    vocabulary_free(&known);
    return status;
}

static void describe_lines(void) {
    puts("Each line is a request and its JSON, such as Town.Build {\"kind\": \"tower\"}, and ? "
         "lists them.\n"
         "Or it is an opcode and a body, such as \"100 hello\" or \"101 0x000003e8\".\n");
}

const command talk_command = {
    .name = "talk",
    .summary = "Be a client: send the lines that you type, and print what comes",
    .flags = {talk_flags, schema_flags},
    .describe_operands = describe_lines,
    .run = run_talk,
};
