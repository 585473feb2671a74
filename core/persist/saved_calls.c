/* Gives game code its saved messages. */
#include <tickyard/saved.h>

#include "persist/transaction.h"

/* Of the running module, which may be a guest in the actor. */
static struct saved_message *own_message(const tyd_ctx *ctx) {
    struct record *record = record_of(ctx);
    uint8_t part = ctx->handler->part;
    return record && part < ctx->actor->type->part_count ? &record->messages[part] : NULL;
}

void *tyd_saved(const tyd_ctx *ctx) {
    const struct saved_message *message = own_message(ctx);
    return message ? message->root : NULL;
}

void *tyd_extended_saved(const tyd_ctx *ctx) {
    bool is_declared =
        own_message(ctx) && ctx->actor->type->parts[ctx->handler->part].def.extends_saved;
    return is_declared ? record_of(ctx)->messages[0].root : NULL;
}

bool tyd_saved_is_new(const tyd_ctx *ctx) {
    const struct saved_message *message = own_message(ctx);
    return message && message->root && message->is_new;
}
