/* Installed services on simulated nodes, and pretend players. */
#pragma once

#include <criterion/criterion.h>
#include <protobuf-c/protobuf-c.h>
#include <stdio.h>
#include <string.h>
#include <tickyard/sim.h>
#include <tickyard/tickyard.h>

enum { RIG_NODES_MAX = 4, RIG_MODULES_MAX = 10 };

typedef struct {
    uint64_t seed;
    uint32_t cores;                        /* default 2 */
    size_t nodes;                          /* default: one that is in no cluster */
    tyd_load_def modules[RIG_MODULES_MAX]; /* up to an empty one */
    tyd_duration stalls;
    const char *data;
    tyd_log_level log_level;
    int64_t store_requests; /* the limit */
} rig_def;

#define SETTINGS(...) TYD_ITEMS(tyd_setting, __VA_ARGS__)

extern struct rig {
    rig_def def;
    tyd_sim_cluster *cluster;
    tyd_sim *nodes[RIG_NODES_MAX]; /* or NULL */
    uint64_t expected_errors;      /* of handlers, which closing checks */
} rig;

void rig_open(rig_def def);
void rig_close(void);

/* Each node also has a module that logs in whoever asks, and runs RUN's functions. */
void rig_start(size_t node);
void rig_stop(size_t node);
void rig_crash(size_t node);

void pass(tyd_duration duration);
uint64_t rig_metric(const char *name);

/* Runs a function as game code, in a handler that may await, and gives its status. */
typedef tyd_status rig_script(tyd_ctx *ctx, void *data);
tyd_status run_on(size_t node, rig_script *script, void *data);

/* Calls a service from game code. `request` and `reply` may be NULL. */
tyd_status call_service(const char *name, uint16_t opcode, const void *request, tyd_bytes *reply);

/* A player, and all that it has been sent, last until the rig closes. */
typedef struct player player;

player *connect_to(size_t node);

/* Its name is its account, in capitals. */
player *join_on(size_t node, const char *account);
#define JOIN(account) join_on(0, account)

void leave(player *self);

/* `request` is a message, or NULL. The first gives the request's id. The second waits for that
 * one's answer, and gives TYD_STOPPED if the connection ends first. */
uint32_t tell(player *self, uint16_t opcode, const void *request);
tyd_status await_answer(player *self, uint32_t request);
tyd_status ask(player *self, uint16_t opcode, const void *request);

/* The last answer that was waited for. */
void *reply_as(player *self, const ProtobufCMessageDescriptor *descriptor);

/* Lets a moment pass, and takes the oldest push with this opcode, or the newest and all before it.
 * NULL if there is none. */
void *next_push(player *self, uint16_t opcode, const ProtobufCMessageDescriptor *descriptor);
void *last_push(player *self, uint16_t opcode, const ProtobufCMessageDescriptor *descriptor);

bool is_closed(player *self);

/* For players who act at once: as join_on, await_answer and next_push, but no time passes. */
uint32_t tell_login(player *self, const char *account);
bool take_answer(player *self, uint32_t request, tyd_status *status);
void *take_push(player *self, uint16_t opcode, const ProtobufCMessageDescriptor *descriptor);

/* It lasts until the rig closes. */
void *decode_as(tyd_bytes body, const ProtobufCMessageDescriptor *descriptor);

#define EXPECT(actual, expected)                                                             \
    do {                                                                                     \
        long long found = (long long)(actual), wanted = (long long)(expected);               \
        if (found != wanted) cr_assert_fail("%s is %lld, not %lld", #actual, found, wanted); \
    } while (0)
#define OK(call) EXPECT(call, TYD_OK)
#define EXPECT_TEXT(actual, expected)                                                     \
    do {                                                                                  \
        const char *text_found = (actual), *text_wanted = (expected);                     \
        if (strcmp(text_found, text_wanted) != 0)                                         \
            cr_assert_fail("%s is \"%s\", not \"%s\"", #actual, text_found, text_wanted); \
    } while (0)
