/* Seals, stores and delivers mail. */
#include "persist/mail.h"

#include "base/printable.h"
#include "base/random.h"
#include "request/answers.h"
#include "scheduler/mailbox.h"
#include "store/batch.h"

/* In a stored one's flags. A stamp comes with its sender and its token. */
enum { IS_ASK = 1 << 0, HAS_STAMP = 1 << 1 };

/* It follows the message's own body. */
typedef struct {
    mail_label label; /* it is an ask even once nobody waits for its answer */
    const struct key_entry *to;
    uint64_t hand; /* the epoch in which it was taken in hand, or 0 */
    tyd_time retry_at;
    uint32_t failures;
    uint32_t depth; /* of a KIND_EARLY_MAIL */
} seal;

tyd_bytes mail_body(const struct envelope *mail) {
    return tyd_bytes_of(mail->body.outside.data, mail->body.outside.size - sizeof(seal));
}

static seal seal_of(const struct envelope *mail) {
    seal copy;
    return *(seal *)memcpy(&copy, (char *)mail->body.outside.data + mail_body(mail).size,
                           sizeof copy);
}

static void set_seal(struct envelope *mail, seal new) {
    memcpy((char *)mail->body.outside.data + mail_body(mail).size, &new, sizeof new);
}

uint64_t mail_number(const struct envelope *mail) {
    return seal_of(mail).label.number;
}

bool mail_is_ask(const struct envelope *mail) {
    return seal_of(mail).label.is_ask;
}

mail_label mail_label_of(const struct envelope *mail) {
    return seal_of(mail).label;
}

uint32_t mail_depth(const struct envelope *mail) {
    return seal_of(mail).depth;
}

void mail_note_early(struct envelope *mail, uint32_t depth) {
    seal own = seal_of(mail);
    own.depth = depth;
    set_seal(mail, own);
    mail->kind = KIND_EARLY_MAIL;
}

static bool put_seal_on(struct shard *shard, struct envelope *envelope, seal new) {
    struct envelope plain = *envelope;
    tyd_bytes body = envelope_body(&plain);
    char *room = body_is_valid(body)
                     ? envelope_make_body(&shard->heap, envelope, body.size + sizeof new)
                     : NULL;
    if (!room) return false;
    memcpy(room, body.data, body.size);
    envelope_drop_body(&shard->heap, &plain);
    set_seal(envelope, new);
    envelope->kind = KIND_MAIL;
    atomic_fetch_add(&shard->records->shared->mail_bytes, envelope_bytes(envelope));
    return true;
}

static tyd_status check_room(struct shard *shard, struct envelope *envelope) {
    if (envelope->is_patient) return TYD_OK;
    const struct persistence *all = shard->records->shared;
    if (atomic_load(&all->mail_bytes) + atomic_load(&all->far_mail_bytes) <
        (uint64_t)shard_limits(shard)->mail_bytes)
        return envelope->has_room ? TYD_OK : delivery_foresee(shard, envelope);
    counter_add(&shard->metrics.limit_mail_bytes, 1);
    return TYD_FULL;
}

static uint64_t hash_of_name(const char *name) {
    return name && name[0] ? hash_text(name) | 1 : 0;
}

tyd_status mail_seal(struct shard *shard, struct envelope *envelope, const struct key_entry *to) {
    const struct actor_type *type =
        record_key_split(shard->catalog, bytes_in(to->key), &(tyd_bytes){0});
    tyd_status status = type ? catalog_match(shard->catalog, type, envelope->opcode,
                                             envelope_body(envelope).size, &envelope->handler)
                             : TYD_NOT_FOUND;
    if (status == TYD_OK) status = check_room(shard, envelope);
    const struct records *all = shard->records;
    mail_label label = {store_new_version(all->shared->store), all->tenure ? all->tenure->view : 0,
                        .is_ask = envelope->token != 0};
    if (status == TYD_OK)
        label.name_hash = hash_of_name(shard->catalog->handlers[envelope->handler].name);
    if (status == TYD_OK && !put_seal_on(shard, envelope, (seal){label, .to = to}))
        status = TYD_NO_MEMORY;
    if (status != TYD_OK) directory_unpin(shard, to->id);
    return status;
}

bool mail_relabel(struct shard *shard, struct envelope *envelope, mail_label label) {
    const struct key_entry *to = directory_pin(shard, envelope->to);
    directory_unpin(shard, envelope->to);
    if (put_seal_on(shard, envelope, (seal){label, .to = to})) return true;
    directory_unpin(shard, envelope->to);
    return false;
}

static tyd_bytes key_of(uint64_t number, char room[sizeof number]) {
    tyd_writer key = tyd_writer_of(room, sizeof number);
    tyd_write_u64(&key, number);
    return tyd_written(&key);
}

static void write_value(const struct shard *shard, const struct envelope *mail, tyd_writer *value) {
    const struct key_entry *to = seal_of(mail).to;
    const char *handler = shard->catalog->handlers[mail->handler].name;
    tyd_write_u16(value, (uint16_t)to->key.size);
    tyd_write_bytes(value, bytes_in(to->key));
    tyd_write_text(value, handler ? handler : "");
    tyd_write_u16(value, mail->opcode);
    uint64_t stamp = seal_of(mail).label.stamp;
    tyd_write_u8(value, (mail_is_ask(mail) ? IS_ASK : 0) | (stamp ? HAS_STAMP : 0));
    if (stamp) {
        tyd_write_u64(value, stamp);
        tyd_write_u64(value, mail->from);
        tyd_write_u64(value, mail->token);
    }
    tyd_write_bytes(value, mail_body(mail));
}

void mail_pack_all(const struct shard *shard, struct envelope_list output, tyd_writer *packed) {
    for (const struct envelope *each = output.first; each; each = each->next) {
        if (each->kind != KIND_MAIL) continue;
        char room[sizeof(uint64_t)];
        tyd_writer value = tyd_writer_of(NULL, 0);
        write_value(shard, each, &value);
        change_pack_head(packed, &(change){SPACE_MAIL, TYD_PUT, key_of(mail_number(each), room),
                                           .value.size = value.size});
        write_value(shard, each, packed);
    }
}

void mail_pack_erasure(uint64_t number, tyd_writer *packed) {
    char room[sizeof number];
    change_pack(packed, &(change){SPACE_MAIL, TYD_DELETE, .key = key_of(number, room)});
}

/* A scan that is under way may have read it, and if memory runs out it stays in hand for good. */
static void let_go_of(struct shard *shard, seal own) {
    struct tenure *tenure = shard->records->tenure;
    if (!tenure->is_scanning) {
        map_remove(&tenure->mail_in_hand, (uint32_t)own.hand, own.label.number);
        return;
    }
    struct envelope *note = envelope_new(shard, KIND_MAIL, own.hand);
    if (!note) return;
    note->token = own.label.number;
    envelopes_append(&tenure->handled_mail, note);
}

void mail_forget_handled(struct shard *shard) {
    struct tenure *tenure = shard->records->tenure;
    for (struct envelope *note; (note = envelopes_take(&tenure->handled_mail));) {
        map_remove(&tenure->mail_in_hand, (uint32_t)note->to, note->token);
        envelope_free(shard, note);
    }
}

void mail_open(struct shard *shard, struct envelope *mail) {
    if (seal_of(mail).hand) let_go_of(shard, seal_of(mail));
    directory_unpin(shard, seal_of(mail).to->id);
    atomic_fetch_sub(&shard->records->shared->mail_bytes, envelope_bytes(mail));
    mail->kind = mail->token ? KIND_ASK : KIND_SEND;
}

void mail_pass_on(struct shard *shard, struct envelope *mail) {
    seal own = seal_of(mail);
    map_remove(&shard->records->tenure->mail_in_hand, (uint32_t)own.hand, own.label.number);
    own.hand = 0;
    set_seal(mail, own);
    mail_open(shard, mail);
}

static uint64_t epoch_of(const struct tenure *tenure, key_digest digest) {
    return tenure->buckets[key_bucket(digest)].epoch;
}

static bool awaits_scan(const struct tenure *tenure) {
    return tenure->wants_scan || tenure->is_scanning;
}

void mail_await_view(struct shard *shard, uint64_t stamp) {
    struct tenure *tenure = shard->records->tenure;
    tenure->awaited_view = MAX(tenure->awaited_view, stamp);
    tenure->wants_scan |= stamp > tenure->view;
}

bool mail_hold_call(struct shard *shard, struct envelope *call) {
    struct tenure *tenure = shard->records->tenure;
    struct envelope *unpin =
        tenure && awaits_scan(tenure) ? envelope_new(shard, KIND_UNPIN, call->to) : NULL;
    if (!unpin) return false;
    unpin->token = directory_pin(shard, call->to)->id;
    envelopes_append(&tenure->later_mail, call);
    envelopes_append(&tenure->later_mail, unpin);
    return true;
}

/* False if it has been dropped, or waits behind what a scan will find. */
static bool take_in_hand(struct shard *shard, struct envelope *mail) {
    struct tenure *tenure = shard->records->tenure;
    seal own = seal_of(mail);
    uint64_t epoch = epoch_of(tenure, own.to->digest);
    if (own.hand == epoch) return true;
    mail_await_view(shard, own.label.stamp);
    if (own.label.stamp < tenure->view) {
        tenure->wants_scan = true;
        mail_release_early(shard, mail);
    } else if (awaits_scan(tenure)) {
        envelopes_append(&tenure->later_mail, mail);
    } else if (!map_put(&tenure->mail_in_hand, (uint32_t)epoch, own.label.number, 1)) {
        mail_put_off(shard, mail, TYD_NO_MEMORY);
    } else {
        own.hand = epoch;
        set_seal(mail, own);
        return true;
    }
    return false;
}

static bool has_name(const struct handler *handler, uint64_t hash) {
    return hash_of_name(handler->name) == hash;
}

/* A reload may have moved its handler to another opcode, or given that opcode to another. */
static tyd_status follow_name(const struct catalog *catalog, const struct actor_type *type,
                              struct envelope *mail) {
    uint64_t hash = seal_of(mail).label.name_hash;
    if (!hash || has_name(&catalog->handlers[type_handler(type, mail->opcode)], hash))
        return TYD_OK;
    for (size_t i = 0; i < type->opcode_span; i++) {
        const struct handler *each = &catalog->handlers[type->handlers[i]];
        if (!has_name(each, hash)) continue;
        mail->opcode = each->opcode;
        return TYD_OK;
    }
    return TYD_UNKNOWN_OPCODE;
}

tyd_status mail_receive(struct shard *shard, struct actor *actor, struct envelope *mail) {
    if (shard->records->tenure && !take_in_hand(shard, mail)) return TYD_OK;
    const struct actor_type *type = shard->catalog->types[actor->type->index];
    TYD_TRY(follow_name(shard->catalog, type, mail));
    TYD_TRY(
        catalog_match(shard->catalog, type, mail->opcode, mail_body(mail).size, &mail->handler));
    return mailbox_receive(shard, actor, mail);
}

void mail_put_off(struct shard *shard, struct envelope *mail, tyd_status reason) {
    struct records *all = shard->records;
    seal own = seal_of(mail);
    own.retry_at = shard_now(shard) + retry_delay(own.failures += own.failures < UINT32_MAX);
    set_seal(mail, own);
    envelopes_append(&all->stuck_mail, mail);
    all->stuck_mail_at = MIN(all->stuck_mail_at, own.retry_at);
    counter_add(&shard->metrics.mail_stuck, 1);
    if (shard_is_stopping(shard)) return;
    tyd_bytes key;
    const struct actor_type *type = record_key_split(shard->catalog, bytes_in(own.to->key), &key);
    shard_warn(shard, type ? type->module : NULL,
               "opcode %u for %s \"%s\" is kept, and is tried again in %d s: %s", mail->opcode,
               type ? type->name : (const char *)own.to->key.data, printable_of(key).text,
               (int)(retry_delay(own.failures) / TYD_SEC(1)), tyd_status_text(reason));
}

void mail_release(struct shard *shard, struct envelope *mail) {
    counter_add(&shard->metrics.mail_sent, 1);
    dispatch(shard, mail);
}

void mail_release_early(struct shard *shard, struct envelope *mail) {
    mail_open(shard, mail);
    envelope_free(shard, mail);
}

void mail_release_reply(struct shard *shard, struct envelope *reply) {
    reply->kind = KIND_REPLY;
    dispatch(shard, reply);
}

void mail_discard(struct shard *shard, struct envelope *mail) {
    mail_open(shard, mail);
    (mail->token ? request_discard : envelope_free)(shard, mail);
}

/* It looks at them all, so it waits a while between looks. */
void mail_retry_due(struct shard *shard) {
    struct records *all = shard->records;
    struct envelope_list stuck = envelopes_cut(&all->stuck_mail, NULL), due = {0};
    all->stuck_mail_at = TYD_FOREVER;
    for (struct envelope *each; (each = envelopes_take(&stuck));) {
        tyd_time at = shard_is_stopping(shard) ? TYD_FOREVER : seal_of(each).retry_at;
        envelopes_append(at <= shard_now(shard) ? &due : &all->stuck_mail, each);
        if (at > shard_now(shard))
            all->stuck_mail_at =
                MIN(all->stuck_mail_at, MAX(at, shard_now(shard) + retry_delay(1)));
    }
    for (struct envelope *each; (each = envelopes_take(&due));) {
        counter_subtract(&shard->metrics.mail_stuck, 1);
        deliver_or_return(shard, each);
    }
}

void mail_retry_soon(struct shard *shard) {
    struct records *all = shard->records;
    for (struct envelope *each = all->stuck_mail.first; each; each = each->next) {
        seal own = seal_of(each);
        all->stuck_mail_at = own.retry_at = shard_now(shard);
        set_seal(each, own);
    }
}

bool mail_read_stored(const tyd_entry *stored, stored_mail *read) {
    tyd_reader number = tyd_reader_of(stored->key), value = tyd_reader_of(stored->value);
    *read = (stored_mail){.key_of_record = tyd_read_bytes(&value, tyd_read_u16(&value))};
    read->digest = key_digest_of(read->key_of_record);
    tyd_read_text(&value, read->handler, sizeof read->handler);
    read->head.opcode = tyd_read_u16(&value);
    uint8_t flags = tyd_read_u8(&value);
    read->label =
        (mail_label){tyd_read_u64(&number), .is_ask = flags & IS_ASK, hash_of_name(read->handler)};
    if (flags & HAS_STAMP) {
        read->label.stamp = tyd_read_u64(&value);
        read->head.from = tyd_read_u64(&value);
        read->head.token = tyd_read_u64(&value);
    }
    read->body = tyd_read_bytes(&value, value.left);
    return value.status == TYD_OK;
}

tyd_status mail_deliver_stored(struct shard *home, const stored_mail *read, uint64_t hand) {
    tyd_bytes key;
    const struct actor_type *type = record_key_split(home->catalog, read->key_of_record, &key);
    const struct handler *named =
        type && read->handler[0] ? type_find_handler(type, read->handler) : NULL;
    if (!type || (read->handler[0] && !named)) return TYD_NOT_FOUND;
    uint64_t id;
    TYD_TRY(directory_name(home, type, key, TO_PIN_PAST_LIMIT, &id));
    seal new = {read->label, directory_pin(home, id), .hand = hand};
    directory_unpin(home, id);
    struct envelope *mail =
        envelope_with(home, KIND_SEND, id, named ? named->opcode : read->head.opcode, read->body);
    if (!mail || !put_seal_on(home, mail, new)) {
        if (mail) envelope_free(home, mail);
        directory_unpin(home, id);
        return TYD_NO_MEMORY;
    }
    mail->from = hand ? read->head.from : 0;
    mail->token = hand ? read->head.token : 0;
    deliver_or_return(home, mail);
    return TYD_OK;
}
