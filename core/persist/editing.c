/* Replaces a saved message, if it is still as it was shown. */
#include "persist/editing.h"

#include "store/batch.h"

typedef struct {
    char *bytes; /* from malloc */
    tyd_bytes prompt;
    tyd_bytes lazy;
    edit_stamp stamp;
} halves;

static void write_halves(struct saved_message *message, const struct actor_part *part,
                         tyd_writer *writer, size_t *prompt_size) {
    saved_message_encode(message, part, false, writer);
    *prompt_size = writer->size;
    saved_message_encode(message, part, true, writer);
}

static tyd_status split(const struct actor_part *part, tyd_bytes encoded, halves *made) {
    struct saved_message message = {0};
    tyd_writer writer = tyd_writer_of(NULL, 0);
    size_t prompt_size;
    tyd_status status = saved_message_decode(&message, part->def.saved, encoded);
    if (status == TYD_OK &&
        saved_message_check(&message, &(const ProtobufCFieldDescriptor *){NULL}))
        status = TYD_INVALID;
    if (status == TYD_OK) write_halves(&message, part, &writer, &prompt_size);
    *made = (halves){.bytes = status == TYD_OK ? malloc(writer.size + 1) : NULL};
    if (made->bytes) {
        writer = tyd_writer_of(made->bytes, writer.size);
        write_halves(&message, part, &writer, &prompt_size);
        made->prompt = tyd_bytes_of(made->bytes, prompt_size);
        made->lazy = tyd_bytes_of(made->bytes + prompt_size, writer.size - prompt_size);
        made->stamp = (edit_stamp){result_digest(made->prompt), result_digest(made->lazy)};
    }
    saved_message_free(&message);
    return status == TYD_OK && !made->bytes ? TYD_NO_MEMORY : status;
}

tyd_status edit_stamp_of(const struct actor_part *part, tyd_bytes encoded, edit_stamp *stamp) {
    halves made;
    tyd_status status = split(part, encoded, &made);
    *stamp = made.stamp;
    free(made.bytes);
    return status;
}

static tyd_status replace(struct saved_message *message, const struct actor_part *part,
                          edit_stamp expected, const halves *present, const halves *edited) {
    bool keeps_lazy = edited->stamp.lazy == expected.lazy;
    if (present->stamp.prompt != expected.prompt ||
        (!keeps_lazy && present->stamp.lazy != expected.lazy))
        return TYD_CONFLICT;
    tyd_bytes lazy = keeps_lazy ? present->lazy : edited->lazy;
    char *joined = saved_message_take(message, edited->prompt.size + lazy.size);
    if (!joined) return TYD_NO_MEMORY;
    memcpy(mempcpy(joined, edited->prompt.data, edited->prompt.size), lazy.data, lazy.size);
    return saved_message_decode(message, part->def.saved,
                                tyd_bytes_of(joined, edited->prompt.size + lazy.size));
}

tyd_status edit_on_request(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const edit_head *head = msg->body.data;
    const struct actor_type *type = ctx->actor->type;
    if (head->part >= type->part_count || !type->parts[head->part].def.saved) return TYD_INVALID;
    const struct actor_part *part = &type->parts[head->part];
    struct record *record = record_of(ctx);
    image_part stored = {.bytes = TYD_NO_BODY};
    image_find_message(bytes_in(record->image), part_stored_name(part), &stored);

    halves present, edited = {0};
    tyd_status status = split(part, stored.bytes, &present);
    if (status == TYD_OK)
        status = split(part, tyd_bytes_of(head + 1, msg->body.size - sizeof *head), &edited);
    if (status == TYD_OK)
        status = replace(&record->messages[head->part], part, head->expected, &present, &edited);
    free(present.bytes);
    free(edited.bytes);
    record->is_touched = transaction_of(ctx)->must_commit = status == TYD_OK;
    return status == TYD_OK || status == TYD_CONFLICT ? tyd_reply_status(ctx, msg, status) : status;
}
