/* The chaos module's actor. Comments give the number of the promise that each check is for. */
#pragma once

#include "support/chaos.h"

enum { OP_TELL = CHAOS_POST + 1, OP_ASK, OP_OUTCOME, OP_TIMER, OP_BEAT, OP_WAIT, OP_ENDED };
enum { PEERS = 8, TIMERS = 6, ASKS = 8, SENDERS = 64, POSTERS = 8, PADDING_MAX = 80 };

typedef struct {
    tyd_actor to;
    tyd_actor gossip;
    uint64_t sequence;
    bool is_from_anchor;
    bool is_event;
    unsigned char padding[PADDING_MAX];
} letter;

typedef struct {
    tyd_timer id;
    tyd_timer ended_id;
    tyd_time due;
    tyd_duration every;
    uint32_t left;
    uint64_t order; /* 0 once it has been re-armed or has fired */
} timer_record;

typedef struct {
    struct chaos *chaos;
    bool is_anchor;
    bool has_started; /* a failure before then would be a notice to its spawner */
    bool is_waiting;
    tyd_watch watch;
    tyd_actor watched;
    tyd_actor peers[PEERS];
    struct {
        tyd_actor sender;
        uint64_t sequence;
    } heard[SENDERS];
    timer_record timers[TIMERS];
    uint64_t open_asks[ASKS];
    tyd_request kept;
    uint32_t posts_seen[POSTERS];
} imp;

tyd_bytes write_letter(tyd_ctx *ctx, imp *self, letter *mail, tyd_actor to);
void read_letter(tyd_ctx *ctx, imp *self, const tyd_msg *msg);
void count_sent(imp *self, tyd_status status);
void act(tyd_ctx *ctx, imp *self);

/* What only a wild run does. */
void act_wildly(tyd_ctx *ctx, imp *self, tyd_actor peer);
tyd_handler_fn on_wait, on_ended;
void stop_slowly(tyd_ctx *ctx, void *state);
tyd_work_fn mirror;

/* Anchors alone subscribe to it, so it is known how many events there are. */
#define ANCHORS_TOPIC tyd_topic_of(OP_TELL, 0)
