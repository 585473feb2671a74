/* Tells a loss that matters from a client's leaving. */
#include "common/callers.h"

void log_unless_away(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    if (!notice->to.bits && unless_away(notice->reason) == TYD_OK) return;
    tyd_log(ctx, TYD_LOG_WARNING, "opcode %u is lost: %s", notice->opcode,
            tyd_status_text(notice->reason));
}
