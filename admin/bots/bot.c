/* Sends requests, and judges the replies. */
#include "bots/bot.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"

enum { OP_ECHO = 100, OP_REMIND = 101 };
enum { BODY_MAX = 64, ECHOES_FOR_A_REMINDER = 50, REMINDER_MAX_MS = 100 };

/* Echoes have the ids below this, and reminders the rest. */
#define FIRST_REMINDER_ID (UINT32_C(1) << 31)

typedef struct {
    uint32_t id;
    size_t size;
    uint64_t body[BODY_MAX / sizeof(uint64_t)];
} echo;

static bot_shared *shared_of(const bot *self) {
    return CONTAINER_OF(self->connection.group, bot_shared, group);
}

TYD_PRINTF(2, 3) static void fail(bot *self, const char *format, ...) {
    bot_shared *shared = shared_of(self);
    if (shared->errors++ == 0) {
        va_list values;
        va_start(values, format);
        vsnprintf(shared->first_error.message, sizeof shared->first_error.message, format, values);
        va_end(values);
    }
    connection_close(&self->connection);
    shared->online -= self->is_online;
    *self = (bot){.connection = self->connection};
}

void bot_connect(bot *self, bot_shared *shared, size_t number) {
    self->number = number;
    self->seed = random_next(&shared->group.random);
    self->oldest_due = clock_monotonic();
    connection_connect(&self->connection, &shared->group);
}

static uint32_t id_of_request(uint64_t number) {
    return (uint32_t)(number % (FIRST_REMINDER_ID - 1)) + 1;
}

/* The same each time, so that it is made again to check the reply. */
static echo echo_numbered(const bot *self, uint64_t number) {
    random_source random = {hash_mix(self->seed + number)};
    echo made = {.id = id_of_request(number), .size = random_below(&random, BODY_MAX + 1)};
    for (size_t i = 0; i < COUNT_OF(made.body); i++) made.body[i] = random_next(&random);
    return made;
}

static uint64_t open_requests(const bot *self) {
    return self->asked - self->answered;
}

static void fail_for(void *self, bool is_warning, const char *text) {
    if (((bot *)self)->connection.state != CONNECTION_CLOSED) fail(self, "%s", text);
}

/* The oldest that is open. */
static void send_scripted(bot *self) {
    bot_shared *shared = shared_of(self);
    const script_line *line = script_line_at(shared->script, self->answered);
    typed_request request = line->fixed;
    if (!request.body && !script_expand(shared->script, line, self->number, &shared->group.random,
                                        &request, &(problems){.sink = fail_for, .context = self}))
        return;
    self->opcode = request.opcode;
    connection_send(&self->connection, request.opcode, id_of_request(self->answered),
                    tyd_bytes_of(request.body, request.size));
    if (!line->fixed.body) free(request.body);
}

static void ask(bot *self, tyd_time due) {
    if (open_requests(self) == 0) self->oldest_due = due;
    self->newest_due = due;
    uint64_t number = self->asked++;
    if (!shared_of(self)->script) {
        echo next = echo_numbered(self, number);
        connection_send(&self->connection, OP_ECHO, next.id, tyd_bytes_of(next.body, next.size));
    } else if (open_requests(self) == 1) {
        send_scripted(self);
    }
}

void bot_send_next(bot *self, tyd_time due) {
    if (self->is_online) ask(self, due);
}

static bot_reminder *find_reminder(bot *self, uint32_t id) {
    for (size_t i = 0; i < BOT_REMINDERS_MAX; i++) {
        if (self->reminders[i].id == id) return &self->reminders[i];
    }
    return NULL;
}

static void send_remind(bot *self, uint32_t delay_ms) {
    bot_reminder *slot = find_reminder(self, 0);
    if (!self->is_online || !slot) return;
    self->last_reminder = (self->last_reminder + 1) | FIRST_REMINDER_ID;
    *slot = (bot_reminder){self->last_reminder, clock_monotonic() + TYD_MS(delay_ms)};
    uint32_t body = htobe32(delay_ms);
    connection_send(&self->connection, OP_REMIND, slot->id, TYD_BODY(body));
}

void bot_keep_busy(bot *self) {
    random_source *random = &shared_of(self)->group.random;
    if (!shared_of(self)->script && random_below(random, ECHOES_FOR_A_REMINDER) == 0)
        send_remind(self, 1 + (uint32_t)random_below(random, REMINDER_MAX_MS));
    bot_send_next(self, clock_monotonic());
}

/* `expected` is NULL if no such request is open. */
static bool check_reply(bot *self, frame_header reply, tyd_bytes body, const tyd_bytes *expected) {
    if (!expected) {
        fail(self, "a reply has opcode %u and id %u, which match no open request", reply.opcode,
             reply.request);
    } else if (reply.status != TYD_OK) {
        fail(self, "opcode %u was answered with status %u (%s)%s", reply.opcode, reply.status,
             tyd_status_name(reply.status),
             reply.status == TYD_UNKNOWN_OPCODE
                 ? "; the server needs --module echo, or give --script"
                 : "");
    } else if (body.size != expected->size) {
        fail(self, "a reply to opcode %u has a body of %zu bytes, not %zu", reply.opcode, body.size,
             expected->size);
    } else if (body.size > 0 && memcmp(body.data, expected->data, body.size) != 0) {
        fail(self, "a reply to opcode %u has the wrong body", reply.opcode);
    } else {
        return true;
    }
    return false;
}

static void count_answer(bot *self) {
    bot_shared *shared = shared_of(self);
    uint64_t latency = (uint64_t)MAX(clock_monotonic() - self->oldest_due, 0);
    histogram_record(&shared->latency, latency);
    histogram_record(&shared->recent_latency, latency);
    shared->answers++;
    self->answered++;
    if (open_requests(self) > 0) {
        self->oldest_due += (self->newest_due - self->oldest_due) / (int64_t)open_requests(self);
        if (shared->script) send_scripted(self);
    }
    if (shared->is_flat_out) bot_keep_busy(self);
}

static void take_echo(bot *self, frame_header reply, tyd_bytes body) {
    echo oldest = echo_numbered(self, self->answered);
    bool is_open = reply.opcode == OP_ECHO && open_requests(self) > 0 && reply.request == oldest.id;
    tyd_bytes expected = tyd_bytes_of(oldest.body, oldest.size);
    if (check_reply(self, reply, body, is_open ? &expected : NULL)) count_answer(self);
}

static void go_on_entering(bot *self) {
    bot_shared *shared = shared_of(self);
    if (shared->script && self->answered < shared->script->once) {
        ask(self, clock_monotonic());
    } else {
        self->is_online = true;
        shared->online++;
    }
}

/* A game's refusal is part of play, except on the way in. */
static void take_scripted(bot *self, frame_header reply, tyd_bytes body) {
    bot_shared *shared = shared_of(self);
    place where = script_line_at(shared->script, self->answered)->where;
    bool is_refusal = tyd_is_refusal(reply.status);
    if (open_requests(self) == 0 || reply.opcode != self->opcode ||
        reply.request != id_of_request(self->answered)) {
        check_reply(self, reply, body, NULL);
    } else if (reply.status != TYD_OK && !(is_refusal && self->is_online)) {
        fail(self, "%s:%d: it was answered with status %u (%s)", where.file, where.line,
             reply.status, tyd_status_name(reply.status));
    } else if (self->is_online) {
        shared->refusals += is_refusal;
        count_answer(self);
    } else {
        self->answered++;
        go_on_entering(self);
    }
}

static void take_reminder(bot *self, frame_header reply, tyd_bytes body) {
    bot_reminder *slot = find_reminder(self, reply.request);
    tyd_bytes nothing = TYD_NO_BODY;
    if (!check_reply(self, reply, body, slot ? &nothing : NULL)) return;
    slot->id = 0;
    shared_of(self)->reminders++;
}

static void on_open(bot_connection *opened) {
    go_on_entering(CONTAINER_OF(opened, bot, connection));
}

static void on_frame(bot_connection *from, frame_header header, tyd_bytes body) {
    bot *self = CONTAINER_OF(from, bot, connection);
    if (header.request == 0) return;
    if (shared_of(self)->script) {
        take_scripted(self, header, body);
    } else {
        (header.opcode == OP_REMIND ? take_reminder : take_echo)(self, header, body);
    }
}

static void on_failure(bot_connection *failed, const char *why) {
    fail(CONTAINER_OF(failed, bot, connection), "%s", why);
}

connection_group_def bot_group_def(endpoint server, connection_transport transport) {
    return (connection_group_def){server, transport, on_open, on_frame, .on_failure = on_failure};
}

/* When the first thing that the bot awaits was due, or TYD_FOREVER. */
static tyd_time first_due(const bot *self) {
    if (!self->is_online)
        return self->connection.state == CONNECTION_CLOSED ? TYD_FOREVER : self->oldest_due;
    tyd_time first = open_requests(self) > 0 ? self->oldest_due : TYD_FOREVER;
    for (size_t i = 0; i < BOT_REMINDERS_MAX; i++) {
        if (self->reminders[i].id) first = MIN(first, self->reminders[i].due);
    }
    return first;
}

bool bot_is_waiting(const bot *self) {
    return first_due(self) != TYD_FOREVER;
}

void bot_check_patience(bot *self, tyd_time now) {
    if (first_due(self) < now - TYD_SEC(BOT_PATIENCE_SECONDS))
        fail(self, "no answer came within %d s", BOT_PATIENCE_SECONDS);
}
