/* Acts for a caller, and tells a loss that matters from a client's leaving. */
#include "common/callers.h"

#include <stdio.h>

account_id own_account(const tyd_ctx *ctx) {
    account_id id;
    tyd_bytes key = tyd_actor_key(ctx);
    snprintf(id.text, sizeof id.text, "%.*s", (int)key.size, (const char *)key.data);
    return id;
}

tyd_status request_pass_on(tyd_ctx *ctx, tyd_status verdict, const char *type,
                           const tyd_client_info *caller) {
    const tyd_msg *msg = tyd_message(ctx);
    tyd_bytes reply = TYD_NO_BODY;
    if (verdict == TYD_OK)
        verdict = tyd_call_to(ctx, type, tyd_text(caller->account), msg->opcode, msg->body, &reply);
    if (tyd_is_refusal(verdict)) return tyd_reply_status(ctx, msg, verdict);
    return verdict == TYD_OK ? tyd_reply(ctx, msg, reply) : verdict;
}

void log_unless_away(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    if (notice->reason == TYD_STOPPED || unless_away(notice->reason) == TYD_OK) return;
    tyd_log(ctx, TYD_LOG_WARNING, "opcode %u is lost: %s", notice->opcode,
            tyd_status_text(notice->reason));
}
