/* Gives game code memory for the texts, lists and nested messages of any message. */
#include <tickyard/schema.h>

#include "common/utf8.h"
#include "persist/transaction.h"
#include "saved/fields.h"
#include "typed/read.h"

/* What may be part of a saved message must last until that is settled. All of an actor's are
 * settled together, so any of them can lend it. NULL for a `place` that would outlast it. */
static struct scratch *lender(const tyd_ctx *ctx, const void *place) {
    const struct actor *actor = ctx->actor;
    if (actor && (uintptr_t)place - (uintptr_t)actor->state < actor->type->state_size) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "the state of a %s can't keep a text or a list that lasts only as long as one "
                   "handler; copy it into an array there",
                   actor->type->def.name);
        return NULL;
    }
    struct record *record = record_of(ctx);
    for (size_t i = 0; record && i < actor->type->part_count; i++) {
        /* With no transaction, as in `on_inspect`, nothing would settle it. */
        if (record->messages[i].root) return ctx->output ? &record->messages[i].loose : NULL;
    }
    return context_scratch(ctx);
}

static tyd_status run_out(tyd_ctx *ctx) {
    if (ctx->output && record_of(ctx)) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "%s \"%s\" gets no more memory for its saved state, so its handler is undone; "
                   "one may take 64 MiB",
                   RECORD_NAME(ctx->shard, record_of(ctx)));
    } else {
        shard_warn(ctx->shard, ctx->handler->module,
                   "a handler gets no more memory for its messages; one may take 64 MiB");
    }
    if (ctx->output) transaction_doom(ctx, TYD_NO_MEMORY);
    return TYD_NO_MEMORY;
}

/* It ends with a zero. */
static tyd_status copy(tyd_ctx *ctx, const void *place, tyd_bytes value, char **made) {
    struct scratch *from = place && body_is_valid(value) ? lender(ctx, place) : NULL;
    if (!from) return TYD_INVALID;
    if (!(*made = scratch_take(from, value.size + 1))) return run_out(ctx);
    if (value.size > 0) memcpy(*made, value.data, value.size);
    return TYD_OK;
}

tyd_status tyd_set_text(tyd_ctx *ctx, char **text, tyd_bytes value) {
    char *made;
    TYD_TRY(copy(ctx, text, value, &made));
    if (!utf8_is_text(made, value.size)) return TYD_INVALID;
    *text = made;
    return TYD_OK;
}

tyd_status tyd_set_bytes(tyd_ctx *ctx, struct ProtobufCBinaryData *bytes, tyd_bytes value) {
    char *made;
    TYD_TRY(copy(ctx, bytes, value, &made));
    *bytes = (ProtobufCBinaryData){value.size, (uint8_t *)made};
    return TYD_OK;
}

/* The members of a oneof share one place, so there it is the one that the case names. */
static const ProtobufCFieldDescriptor *field_at(ProtobufCMessage *message, const void *place) {
    FOR_EACH_FIELD(message->descriptor) {
        if (field_value(message, field) != place) continue;
        if (!field_is_in_oneof(field) || field_is_alone(message->descriptor, field) ||
            *(const uint32_t *)field_quantifier(message, field) == field->id)
            return field;
    }
    return NULL;
}

void *tyd_append(tyd_ctx *ctx, struct ProtobufCMessage *message, void *items) {
    const ProtobufCFieldDescriptor *field = field_at(message, items);
    struct scratch *from = lender(ctx, message);
    if (!from || !field || !field_is_list(field)) return NULL;
    size_t *count = field_quantifier(message, field), size = field_size(field);
    bool is_of_messages = field->type == PROTOBUF_C_TYPE_MESSAGE;
    ProtobufCMessage *nested = is_of_messages ? message_new(from, field->descriptor) : NULL;
    if ((is_of_messages && !nested) || !scratch_own_list(from, items, *count, size)) {
        run_out(ctx);
        return NULL;
    }
    void *item = memset(*(char **)items + (*count)++ * size, 0, size);
    if (field->type == PROTOBUF_C_TYPE_STRING) *(const char **)item = protobuf_c_empty_string;
    return is_of_messages ? *(ProtobufCMessage **)item = nested : item;
}

void *tyd_nested(tyd_ctx *ctx, struct ProtobufCMessage *message, void *place) {
    const ProtobufCFieldDescriptor *field = field_at(message, place);
    struct scratch *from = lender(ctx, message);
    if (!from || !field || field->type != PROTOBUF_C_TYPE_MESSAGE || field_is_list(field))
        return NULL;
    ProtobufCMessage **nested = place;
    bool is_there = *nested && field_count(message, field) > 0 &&
                    (!field_is_in_oneof(field) || field_is_alone(message->descriptor, field));
    if (!is_there) *nested = message_new(from, field->descriptor);
    if (field_is_in_oneof(field)) *(uint32_t *)field_quantifier(message, field) = field->id;
    if (!*nested) run_out(ctx);
    return *nested;
}

bool tyd_remove(tyd_ctx *ctx, struct ProtobufCMessage *message, void *items, size_t index) {
    const ProtobufCFieldDescriptor *field = field_at(message, items);
    size_t *count = field && field_is_list(field) ? field_quantifier(message, field) : NULL;
    struct scratch *from = lender(ctx, message);
    if (!from || !count || index >= *count) return false;
    if (!scratch_own_list(from, items, *count, field_size(field))) {
        run_out(ctx);
        return false;
    }
    char *item = *(char **)items + index * field_size(field);
    memmove(item, item + field_size(field), (--*count - index) * field_size(field));
    return true;
}
