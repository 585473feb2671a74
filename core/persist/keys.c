/* The calls that reach an actor by its type and key. Each pins the key's id for as long as its
 * message is on the way. */
#include "persist/keys.h"

#include <tickyard/await.h>

#include "persist/directory.h"
#include "request/job_requests.h"
#include "request/waits.h"
#include "store/batch.h"

static tyd_status name(tyd_ctx *ctx, const char *type_name, tyd_bytes key, naming_purpose purpose,
                       tyd_actor *actor) {
    struct shard *shard = ctx->shard;
    const struct actor_type *type = catalog_find_type(shard->catalog, type_name);
    if (!type_name) return TYD_INVALID;
    if (!type) {
        shard_warn(shard, ctx->handler->module,
                   "no module that is loaded has an actor type \"%.*s\"", TYD_NAME_MAX, type_name);
        return TYD_NOT_FOUND;
    }
    /* What a transaction sends is stored, and so is handled after the next start. */
    if (shard->phase >= PHASE_STOP_PERSISTENT && !ctx->output) return TYD_STOPPED;
    return directory_name(shard, type, key, purpose, &actor->bits);
}

tyd_status tyd_actor_for(tyd_ctx *ctx, const char *type, tyd_bytes key, tyd_actor *actor) {
    if (!actor) return TYD_INVALID;
    actor->bits = 0;
    return name(ctx, type, key, TO_WAKE, actor);
}

tyd_status tyd_actor_is_stored(tyd_ctx *ctx, const char *type_name, tyd_bytes key,
                               bool *is_stored) {
    if (!type_name || !is_stored) return TYD_INVALID;
    *is_stored = false;
    const struct actor_type *type = catalog_find_type(ctx->shard->catalog, type_name);
    if (!type) return TYD_NOT_FOUND;
    if (!type_takes_key(type, key)) return TYD_INVALID;
    TYD_TRY(wait_check(ctx));
    char room[RECORD_KEY_MAX];
    tyd_status status = job_await(
        ctx, request_to_get(ctx->shard, SPACE_ACTORS, record_key(type, key, room)), 0, NULL);
    *is_stored = status == TYD_OK;
    return status == TYD_NOT_FOUND ? TYD_OK : status;
}

tyd_bytes tyd_actor_key(const tyd_ctx *ctx) {
    const struct record *record = record_of(ctx);
    tyd_bytes key = TYD_NO_BODY;
    if (record) record_key_split(ctx->shard->catalog, bytes_in(record->entry->key), &key);
    return key;
}

tyd_status keys_pin(tyd_ctx *ctx, const char *type, tyd_bytes key, struct envelope **unpin) {
    if (!(*unpin = envelope_new(ctx->shard, KIND_UNPIN, 0))) return TYD_NO_MEMORY;
    tyd_actor actor = {0};
    tyd_status status = name(ctx, type, key, TO_PIN, &actor);
    (*unpin)->token = actor.bits;
    if (status != TYD_OK) envelope_free(ctx->shard, *unpin);
    return status;
}

tyd_status keys_unpin_behind(tyd_ctx *ctx, struct envelope *unpin, uint64_t to, tyd_status status) {
    unpin->to = to;
    if (status == TYD_OK) {
        output_dispatch(ctx, unpin);
    } else {
        directory_discard_unpin(ctx->shard, unpin);
    }
    return status;
}

/* Mail has a pin of its own. */
static tyd_status unpin_message(tyd_ctx *ctx, struct envelope *unpin, tyd_status status) {
    if (!ctx->output) return keys_unpin_behind(ctx, unpin, unpin->token, status);
    directory_discard_unpin(ctx->shard, unpin);
    return status;
}

tyd_status tyd_send_to(tyd_ctx *ctx, const char *type, tyd_bytes key, uint16_t opcode,
                       tyd_bytes body) {
    struct envelope *unpin;
    TYD_TRY(keys_pin(ctx, type, key, &unpin));
    return unpin_message(ctx, unpin, tyd_send(ctx, (tyd_actor){unpin->token}, opcode, body));
}

tyd_status tyd_ask_to(tyd_ctx *ctx, const char *type, tyd_bytes key, const tyd_ask_def *def) {
    struct envelope *unpin;
    TYD_TRY(def ? keys_pin(ctx, type, key, &unpin) : TYD_INVALID);
    tyd_ask_def ask = *def;
    ask.to.bits = unpin->token;
    return unpin_message(ctx, unpin, tyd_ask(ctx, &ask));
}

tyd_status tyd_call_to(tyd_ctx *ctx, const char *type, tyd_bytes key, uint16_t opcode,
                       tyd_bytes body, tyd_bytes *reply) {
    if (reply) *reply = TYD_NO_BODY;
    tyd_actor actor;
    TYD_TRY(name(ctx, type, key, TO_PIN, &actor));
    tyd_status status = tyd_call(ctx, actor, opcode, body, reply);
    directory_unpin(ctx->shard, actor.bits);
    return status;
}
