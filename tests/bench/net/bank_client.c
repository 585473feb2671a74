/* The workload `transfer` keeps transfers in flight, reports the time for each, and writes what
 * each account should have to a file. `audit` compares that file with a server's balances. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "base/random.h"
#include "common/bench.h"
#include "common/stopwatch.h"
#include "net/client.h"
#include "net/transport/frame.h"

enum { OP_BALANCE = 210, OP_TRANSFER, FIRST_GOLD = 1000 };
enum { DEPTH_MAX = 64, FRAME_MAX = FRAME_HEADER_SIZE + 3 * sizeof(uint32_t), EVENTS_MAX = 256 };

typedef struct {
    int socket;
    size_t buffered;
    char input[DEPTH_MAX * FRAME_MAX];
} connection;

static struct {
    int poller;
    connection *connections;
    size_t connection_count;
    size_t depth;
    uint32_t accounts;
    uint32_t hot;  /* the first so many accounts, or 0 */
    int64_t *gold; /* once all that was sent has succeeded */
    random_source random;

    /* Of the present run. */
    uint16_t opcode;
    uint64_t sent;
    uint64_t answered;
} bank;

static size_t write_request(char *frame, uint32_t request, const uint32_t *fields, uint32_t count) {
    uint32_t size = count * (uint32_t)sizeof *fields;
    frame_header_write(frame, (frame_header){size, bank.opcode, 0, request});
    for (size_t i = 0; i < count; i++)
        memcpy(frame + FRAME_HEADER_SIZE + i * sizeof *fields, &(uint32_t){htobe32(fields[i])},
               sizeof *fields);
    return FRAME_HEADER_SIZE + size;
}

static uint32_t draw(uint32_t bound) {
    return (uint32_t)random_below(&bank.random, bound);
}

/* The richer of the two pays, so that none runs short and no transfer is refused. */
static size_t write_transfer(char *frame) {
    uint32_t one = draw(bank.hot ? bank.hot : bank.accounts);
    uint32_t other = (one + 1 + draw(bank.accounts - 1)) % bank.accounts;
    bool one_pays = bank.gold[one] >= bank.gold[other];
    uint32_t order[] = {one_pays ? one : other, one_pays ? other : one, 1};
    bank.gold[order[0]]--;
    bank.gold[order[1]]++;
    return write_request(frame, (uint32_t)++bank.sent, order, 3);
}

static size_t write_balance(char *frame) {
    uint32_t account = (uint32_t)bank.sent++;
    return write_request(frame, account + 1, &account, 1);
}

static void send_requests(const connection *self, size_t count) {
    char output[DEPTH_MAX * FRAME_MAX];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (bank.opcode == OP_TRANSFER) {
            size += write_transfer(output + size);
        } else if (bank.sent < bank.accounts) {
            size += write_balance(output + size);
        }
    }
    REQUIRE(size == 0 || send(self->socket, output, size, MSG_NOSIGNAL) == (ssize_t)size);
}

static size_t take_replies(connection *self) {
    ssize_t size =
        recv(self->socket, self->input + self->buffered, sizeof self->input - self->buffered, 0);
    REQUIRE(size > 0);
    self->buffered += (size_t)size;

    size_t body_size = bank.opcode == OP_BALANCE ? sizeof(int64_t) : 0;
    size_t frame_size = FRAME_HEADER_SIZE + body_size, count = self->buffered / frame_size;
    for (const char *frame = self->input; frame < self->input + count * frame_size;
         frame += frame_size) {
        frame_header reply = frame_header_read(frame);
        if (reply.status != 0) bench_fail("a request has failed with status %u", reply.status);
        REQUIRE(reply.opcode == bank.opcode && reply.body_size == body_size);
        REQUIRE(reply.request >= 1 && reply.request <= bank.sent);
        if (bank.opcode == OP_TRANSFER) continue;
        uint64_t gold;
        memcpy(&gold, frame + FRAME_HEADER_SIZE, sizeof gold);
        REQUIRE((int64_t)be64toh(gold) == bank.gold[reply.request - 1]);
    }
    self->buffered %= frame_size;
    memmove(self->input, self->input + count * frame_size, self->buffered);
    bank.answered += count;
    return count;
}

/* Transfers for `milliseconds`, or checks every balance, and waits for the last replies. */
static uint64_t run_load(uint16_t opcode, uint64_t milliseconds) {
    tyd_time enough_at = stopwatch_now() + TYD_MS((int64_t)milliseconds);
    bank.opcode = opcode;
    bank.sent = bank.answered = 0;
    for (size_t i = 0; i < bank.connection_count; i++)
        send_requests(&bank.connections[i], bank.depth);
    while (bank.answered < bank.sent) {
        struct epoll_event events[EVENTS_MAX];
        int ready = epoll_wait(bank.poller, events, EVENTS_MAX, -1);
        bool goes_on = opcode == OP_BALANCE || stopwatch_now() < enough_at;
        for (int i = 0; i < ready; i++) {
            size_t replies = take_replies(events[i].data.ptr);
            if (goes_on) send_requests(events[i].data.ptr, replies);
        }
    }
    REQUIRE(bank.answered == bank.sent);
    return bank.answered;
}

static double time_transfers(void) {
    for (size_t i = 0; i < bank.accounts; i++) bank.gold[i] = FIRST_GOLD;
    run_load(OP_BALANCE, 0);
    run_load(OP_TRANSFER, bench_number("warm_ms"));
    stopwatch watch = {0};
    stopwatch_start(&watch);
    uint64_t transfers = run_load(OP_TRANSFER, bench_number("ms"));
    stopwatch_stop(&watch, transfers);

    FILE *ledger = fopen(bench_text("ledger"), "w");
    REQUIRE(ledger && fwrite(bank.gold, sizeof *bank.gold, bank.accounts, ledger) == bank.accounts);
    REQUIRE(fclose(ledger) == 0);
    return stopwatch_mean(&watch);
}

static double audit(void) {
    FILE *ledger = fopen(bench_text("ledger"), "r");
    REQUIRE(ledger && fread(bank.gold, sizeof *bank.gold, bank.accounts, ledger) == bank.accounts);
    fclose(ledger);
    REQUIRE(run_load(OP_BALANCE, 0) == bank.accounts);
    return bank.accounts;
}

int main(int argc, char **argv) {
    bool is_audit = strcmp(bench_begin(argc, argv), "audit") == 0;
    bank.poller = epoll_create1(0);
    bank.connection_count = bench_number("connections");
    bank.depth = bench_number("depth");
    bank.accounts = (uint32_t)bench_number("accounts");
    bank.hot = strcmp(bench_text("hot"), "0") == 0 ? 0 : (uint32_t)bench_number("hot");
    REQUIRE(bank.depth <= DEPTH_MAX && bank.accounts > 1 && bank.hot <= bank.accounts);
    bank.gold = bench_allocate(bank.accounts, sizeof *bank.gold);
    bank.connections = bench_allocate(bank.connection_count, sizeof *bank.connections);
    for (size_t i = 0; i < bank.connection_count; i++)
        bank.connections[i].socket = client_connect(bank.poller, &bank.connections[i]);

    bench_report(is_audit ? audit() : time_transfers());
    free(bank.connections);
    free(bank.gold);
    return 0;
}
