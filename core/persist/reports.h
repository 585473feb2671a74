/* A report tells a transaction's handler of one step: a call that a member has served, or a read or
 * write of keys. Its body is the step's changes. Reports pass from each handler to its caller, and
 * the first handler commits them all, and turns each member's into the decision for that member. So
 * once a member has joined, nothing that lets it go can fail. */
#pragma once

#include "persist/state.h"

/* In a report's `handler`. Its `status` is any doom, and its `opcode` its record's `membership`. */
enum {
    REPORT_WRITES = 1 << 0,
    REPORT_READS_KEY = 1 << 1,
    REPORT_WRITES_KEY = 1 << 2,
    REPORT_CHECKS_READS = 1 << 3,   /* as the transaction's field */
    REPORT_IS_UNCOMMITTED = 1 << 4, /* what its member has shown is not on the disk yet */
    REPORT_IS_TAKEN_BACK = 1 << 5,
    REPORT_IS_FAR = 1 << 6, /* its body begins with a check of the era: see members.h */
};

void reports_add(struct transaction *self, struct envelope *report);

/* What any of them says. */
unsigned reports_summary(struct envelope_list reports);

/* Packs their changes, with or without the checks of what was read. */
void reports_pack(struct envelope_list reports, bool checks_reads, tyd_writer *packed);

/* Lets the members go: to commit with TYD_OK, or else to undo. */
void reports_decide(struct shard *shard, struct transaction *self, tyd_status outcome,
                    uint64_t round);

/* Has the members undo the calls that came after a mark, and awaits that. They stay members. */
void reports_take_back(tyd_ctx *ctx, struct envelope *mark);

/* For the wiring. A report that nobody waits for has its member undo all. */
tyd_status reports_receive(struct shard *shard, struct actor *actor, struct envelope *report);
void reports_bounce(struct shard *shard, struct envelope *report, tyd_status reason);
