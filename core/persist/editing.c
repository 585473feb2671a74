/* Replaces a saved message, if it is still as it was shown. */
#include "persist/editing.h"

#include <stdio.h>

#include "saved/fields.h"
#include "saved/secrets.h"
#include "store/batch.h"

typedef struct {
    char *bytes; /* from malloc */
    tyd_bytes prompt;
    tyd_bytes lazy;
    edit_stamp stamp;
    sifted_message sifted; /* the halves are of what is shown */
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
    *made = (halves){0};
    tyd_status status = secrets_sift(&part->def, encoded, &made->sifted);
    if (status == TYD_OK)
        status = saved_message_decode(&message, part->def.saved, made->sifted.shown);
    if (status == TYD_OK &&
        saved_message_check(&message, &(const ProtobufCFieldDescriptor *){NULL}))
        status = TYD_INVALID;
    if (status == TYD_OK) write_halves(&message, part, &writer, &prompt_size);
    if (status == TYD_OK) made->bytes = malloc(writer.size + 1);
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

static void halves_free(halves *self) {
    free(self->bytes);
    free(self->sifted.memory);
}

tyd_status edit_stamp_of(const struct actor_part *part, tyd_bytes encoded, edit_stamp *stamp) {
    halves made;
    tyd_status status = split(part, encoded, &made);
    *stamp = made.stamp;
    halves_free(&made);
    return status;
}

/* What an edit makes of the present message. Free it, whatever the status. */
typedef struct {
    halves present;
    halves edited;
    tyd_bytes lazy; /* one of theirs */
} merger;

static tyd_status merge(merger *self, const struct actor_part *part, edit_stamp expected,
                        tyd_bytes present, tyd_bytes edited) {
    *self = (merger){0};
    TYD_TRY(split(part, present, &self->present));
    TYD_TRY(split(part, edited, &self->edited));
    bool keeps_lazy = self->edited.stamp.lazy == expected.lazy;
    self->lazy = keeps_lazy ? self->present.lazy : self->edited.lazy;
    bool is_as_shown = self->present.stamp.prompt == expected.prompt &&
                       (keeps_lazy || self->present.stamp.lazy == expected.lazy);
    return is_as_shown ? TYD_OK : TYD_CONFLICT;
}

static void merger_free(merger *self) {
    halves_free(&self->present);
    halves_free(&self->edited);
}

static tyd_status decode_merged(const merger *self, const struct actor_part *part,
                                struct saved_message *message) {
    tyd_bytes prompt = self->edited.prompt, hidden = self->present.sifted.hidden;
    size_t size = prompt.size + self->lazy.size + hidden.size;
    char *joined = malloc(size + 1);
    if (!joined) return TYD_NO_MEMORY;
    char *end = mempcpy(joined, prompt.data, prompt.size);
    memcpy(mempcpy(end, self->lazy.data, self->lazy.size), hidden.data, hidden.size);
    tyd_status status = saved_message_decode(message, part->def.saved, tyd_bytes_of(joined, size));
    free(joined);
    return status;
}

static tyd_bytes encode_one(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                            uint8_t *room) {
    ProtobufCMessage whole = *message;
    ProtobufCMessageDescriptor only = *whole.descriptor;
    only.fields = field;
    only.n_fields = 1;
    message->descriptor = &only;
    message->n_unknown_fields = 0;
    size_t size = protobuf_c_message_pack(message, room);
    *message = whole;
    return tyd_bytes_of(room, size);
}

static void add_name(char *names, size_t room, const char *name) {
    size_t used = strlen(names);
    if ((size_t)snprintf(names + used, room - used, "%s%s", used ? ", " : "", name) >= room - used)
        memcpy(names + room - sizeof "...", "...", sizeof "...");
}

static tyd_status name_differences(ProtobufCMessage *before, ProtobufCMessage *after, char *names,
                                   size_t room) {
    size_t half = protobuf_c_message_get_packed_size(before);
    uint8_t *bytes = malloc(half + protobuf_c_message_get_packed_size(after) + 1);
    if (!bytes) return TYD_NO_MEMORY;
    FOR_EACH_FIELD(before->descriptor) {
        if (keys_compare(encode_one(before, field, bytes), encode_one(after, field, bytes + half)))
            add_name(names, room, field->name);
    }
    free(bytes);
    return TYD_OK;
}

tyd_status edit_name_changes(const struct actor_part *part, edit_stamp expected, tyd_bytes present,
                             tyd_bytes edited, char *names, size_t room) {
    merger merged;
    struct saved_message before = {0}, after = {0};
    names[0] = '\0';
    tyd_status status = merge(&merged, part, expected, present, edited);
    if (status == TYD_OK) status = saved_message_decode(&before, part->def.saved, present);
    if (status == TYD_OK) status = decode_merged(&merged, part, &after);
    if (status == TYD_OK) status = name_differences(before.root, after.root, names, room);
    saved_message_free(&before);
    saved_message_free(&after);
    merger_free(&merged);
    return status;
}

tyd_status edit_on_request(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const edit_head *head = msg->body.data;
    const struct actor_type *type = ctx->actor->type;
    struct record *record = record_of(ctx);
    if (head->part >= type->part_count || !record_has_message(record, head->part))
        return TYD_INVALID;
    const struct actor_part *part = &type->parts[head->part];
    image_part stored;
    bool is_stored = image_find_message(bytes_in(record->image), part_stored_name(part), &stored);

    merger merged;
    tyd_status status = merge(&merged, part, head->expected, is_stored ? stored.bytes : TYD_NO_BODY,
                              tyd_bytes_of(head + 1, msg->body.size - sizeof *head));
    if (status == TYD_OK) status = decode_merged(&merged, part, &record->messages[head->part]);
    merger_free(&merged);
    if (status == TYD_OK) record->is_touched = transaction_of(ctx)->must_commit = true;
    return status == TYD_OK || status == TYD_CONFLICT ? tyd_reply_status(ctx, msg, status) : status;
}
