/* Reports a handler's error. */
#include "scheduler/handler_call.h"

#include <inttypes.h>

#include "scheduler/context.h"
#include "scheduler/fiber.h"
#include "scheduler/output.h"

NOINLINE void handler_report_error(tyd_ctx *ctx, tyd_status status) {
    if (is_unwinding(ctx, status) || (ctx->output && ctx->output->doom == STATUS_GIVE_WAY)) return;
    bool is_script = context_script(ctx) != NULL;
    if ((ctx->handler->method || is_script) && tyd_is_refusal(status)) return;
    handler_count_error(ctx);
    shard_warn(ctx->shard, ctx->handler->module,
               "%s %" PRIu64 " failed on opcode %u, with status %d: %s", ctx->actor->type->def.name,
               ctx->self, ctx->handler->opcode, status, tyd_status_text(status));
}
