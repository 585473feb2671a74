/* A number goes to and fro through a NATS server, between a process that is the `partner` and one
 * that makes each `call`. With `reader=own` one thread reads, handles and writes, which is the
 * least that libnats allows. With `reader=library` the threads are those of libnats, with SendAsap.
 */
#include <nats/nats.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "actors/plan.h"

/* Freeing a message wakes a thread of libnats, so many are freed together. */
enum { SPENT_MAX = 64 };

static struct {
    bool is_partner;
    natsConnection *nats;
    natsSock socket;
    bool has_output;
    uint64_t laps;
    round_tally tally;
    natsMsg *spent[SPENT_MAX];
    size_t spent_count;
} side;

static const char *subject_of(bool is_partner) {
    return is_partner ? "call" : "reply";
}

static void publish(uint64_t value) {
    REQUIRE(natsConnection_Publish(side.nats, subject_of(!side.is_partner), &value, sizeof value) ==
            NATS_OK);
}

static void take_reply(uint64_t value) {
    if (value == side.laps && tally_report(&side.tally, value) == RUN_OVER) {
        bench_report(stopwatch_mean(&side.tally.watch));
        _exit(0);
    }
    publish(value % side.laps);
}

static void handle(natsConnection *nats, natsSubscription *inbox, natsMsg *message, void *data) {
    uint64_t value;
    REQUIRE(natsMsg_GetDataLength(message) == sizeof value);
    memcpy(&value, natsMsg_GetData(message), sizeof value);
    side.is_partner ? publish(value + 1) : take_reply(value);
    if (side.spent_count == SPENT_MAX)
        while (side.spent_count > 0) natsMsg_Destroy(side.spent[--side.spent_count]);
    side.spent[side.spent_count++] = message;
}

static natsStatus on_attach(void **data, void *loop, natsConnection *nats, natsSock socket) {
    *data = loop;
    side.socket = socket;
    return NATS_OK;
}

static natsStatus on_read_wanted(void *data, bool is_wanted) {
    return NATS_OK;
}

static natsStatus on_write_wanted(void *data, bool is_wanted) {
    side.has_output = is_wanted;
    return NATS_OK;
}

static natsStatus on_detach(void *data) {
    return NATS_OK;
}

static void write_output(void) {
    while (side.has_output) natsConnection_ProcessWriteEvent(side.nats);
}

static void take_one(natsSubscription *inbox, natsMsg **message) {
    write_output();
    for (uint64_t queued = 0; queued == 0;) {
        REQUIRE(poll(&(struct pollfd){side.socket, POLLIN, 0}, 1, -1) == 1);
        natsConnection_ProcessReadEvent(side.nats);
        write_output();
        REQUIRE(natsSubscription_QueuedMsgs(inbox, &queued) == NATS_OK);
    }
    REQUIRE(natsSubscription_NextMsg(message, inbox, 0) == NATS_OK);
}

static void begin(void) {
    if (!side.is_partner) {
        publish(0);
        return;
    }
    puts("ready");
    fflush(stdout);
}

/* Its own message comes back once the server has the subscription. */
static void serve_with_own_reader(void) {
    const char *subject = subject_of(side.is_partner);
    natsSubscription *inbox;
    natsMsg *message;
    REQUIRE(natsConnection_SubscribeSync(&inbox, side.nats, subject) == NATS_OK);
    REQUIRE(natsConnection_PublishString(side.nats, subject, "here") == NATS_OK);
    take_one(inbox, &message);
    natsMsg_Destroy(message);
    for (begin();; handle(side.nats, inbox, message, NULL)) take_one(inbox, &message);
}

static void serve_with_library(void) {
    natsSubscription *inbox;
    REQUIRE(natsConnection_Subscribe(&inbox, side.nats, subject_of(side.is_partner), handle,
                                     NULL) == NATS_OK);
    REQUIRE(natsConnection_Flush(side.nats) == NATS_OK);
    for (begin();;) pause();
}

int main(int argc, char **argv) {
    side.is_partner = strcmp(bench_begin(argc, argv), "partner") == 0;
    side.laps = bench_number("laps");
    side.tally.plan = (round_plan){.messages = side.laps, .reports = 1, .checksum = side.laps};
    side.tally.milliseconds = bench_number("ms");
    bool has_own_reader = strcmp(bench_text("reader"), "own") == 0;

    natsOptions *options;
    REQUIRE(natsOptions_Create(&options) == NATS_OK);
    REQUIRE(natsOptions_SetURL(options, bench_text("nats")) == NATS_OK);
    REQUIRE(natsOptions_SetAllowReconnect(options, false) == NATS_OK);
    REQUIRE(natsOptions_SetSendAsap(options, true) == NATS_OK);
    REQUIRE(!has_own_reader || natsOptions_SetEventLoop(options, &side, on_attach, on_read_wanted,
                                                        on_write_wanted, on_detach) == NATS_OK);
    REQUIRE(natsConnection_Connect(&side.nats, options) == NATS_OK);
    has_own_reader ? serve_with_own_reader() : serve_with_library();
}
