/* Mail is a message from a transaction to a persistent actor. It is stored with its sender's
 * commit, and erased with its receiver's, and what is in the store at a start is delivered again.
 *
 * In a cluster it is stamped with the view that its sender had. Under any later view either actor
 * may have moved, so the copy in memory is dropped, and a scan of the store delivers it, in order.
 * What has been delivered is in hand, so that no scan does so again. */
#pragma once

#include "persist/directory.h"

/* Turns a KIND_SEND or KIND_ASK into mail. It takes the pin, but after an error not the envelope.
 * TYD_UNKNOWN_OPCODE, TYD_BAD_SIZE, TYD_FULL, TYD_NO_MEMORY. */
tyd_status mail_seal(struct shard *shard, struct envelope *envelope, const struct key_entry *to);

tyd_bytes mail_body(const struct envelope *mail);
uint64_t mail_number(const struct envelope *mail);
bool mail_is_ask(const struct envelope *mail);

/* Makes it a KIND_EARLY_MAIL, which was handled within so many calls of tyd_transact. */
void mail_note_early(struct envelope *mail, uint32_t depth);
uint32_t mail_depth(const struct envelope *mail);

static inline bool mail_is_among(struct envelope_list output) {
    for (const struct envelope *each = output.first; each; each = each->next) {
        if (each->kind == KIND_MAIL) return true;
    }
    return false;
}

/* Packs the storing of the mail among some output, and the erasing of one that is handled. */
void mail_pack_all(const struct shard *shard, struct envelope_list output, tyd_writer *packed);
void mail_pack_erasure(uint64_t number, tyd_writer *packed);

/* Lets go of its pin and its share of the limit, and makes it an ordinary message again. */
void mail_open(struct shard *shard, struct envelope *mail);

/* For the wiring. One that can't be delivered, or whose handler fails, is tried again later. */
tyd_status mail_receive(struct shard *shard, struct actor *actor, struct envelope *mail);
void mail_put_off(struct shard *shard, struct envelope *mail, tyd_status reason);
void mail_release(struct shard *shard, struct envelope *mail);
void mail_release_early(struct shard *shard, struct envelope *mail);
void mail_release_reply(struct shard *shard, struct envelope *reply);
void mail_discard(struct shard *shard, struct envelope *mail);

void mail_retry_due(struct shard *shard);

/* Makes all that has been put off due, as new code may take it. */
void mail_retry_soon(struct shard *shard);

/* What goes with it to another node. */
typedef struct {
    uint64_t number;
    uint64_t stamp;
    bool is_ask;
    uint64_t name_hash; /* of its handler's name, or 0 if that has none */
} mail_label;

mail_label mail_label_of(const struct envelope *mail);

/* A sender has had this view, so what it has sent under earlier ones must be found first. */
void mail_await_view(struct shard *shard, uint64_t stamp);

/* Takes a KIND_INNER_CALL that might overtake its sender's mail, until a scan has found that. */
bool mail_hold_call(struct shard *shard, struct envelope *call);

/* As mail_open, for mail that goes on unhandled, and so must not seem handled to a scan. */
void mail_pass_on(struct shard *shard, struct envelope *mail);

/* Makes mail of a KIND_SEND to a pinned id, and takes the pin. False if memory runs out. */
bool mail_relabel(struct shard *shard, struct envelope *envelope, mail_label label);

/* As a page of a scan has been taken. */
void mail_forget_handled(struct shard *shard);

/* As the store has it. */
typedef struct {
    tyd_bytes key_of_record;
    key_digest digest;
    char handler[TYD_NAME_MAX + 1];
    struct envelope head;
    mail_label label;
    tyd_bytes body;
} stored_mail;

/* False if it is damaged. */
bool mail_read_stored(const tyd_entry *stored, stored_mail *read);

/* `hand` is the epoch in which a scan has taken it in hand. With 0, its sender is of an earlier
 * run. TYD_NOT_FOUND if its type or handler is not loaded, TYD_INVALID, TYD_NO_MEMORY. */
tyd_status mail_deliver_stored(struct shard *home, const stored_mail *read, uint64_t hand);
