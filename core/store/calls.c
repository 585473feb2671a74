/* Checks game code's requests to the store, and sends them. */
#include "common/defs.h"
#include "request/job_requests.h"
#include "store/batch.h"

static tyd_status check_bytes(tyd_bytes bytes, size_t least, size_t most) {
    if (bytes.size > 0 && !bytes.data) return TYD_INVALID;
    return bytes.size >= least && bytes.size <= most ? TYD_OK : TYD_BAD_SIZE;
}

typedef struct {
    tyd_bytes key;
    size_t place;
} named_key;

static int by_key_and_place(const void *left, const void *right) {
    const named_key *a = left, *b = right;
    int order = keys_compare(a->key, b->key);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* Each change was worked out from the key as it stood, so the later would undo the earlier. */
static tyd_status check_keys_differ(tyd_ctx *ctx, const tyd_store_def *def) {
    size_t count = def->changes.count;
    if (count == 1) return TYD_OK;
    named_key *keys = malloc(count * sizeof *keys);
    if (!keys) return TYD_NO_MEMORY;
    for (size_t i = 0; i < count; i++) keys[i] = (named_key){def->changes.items[i].key, i};
    qsort(keys, count, sizeof *keys, by_key_and_place);
    size_t twin = 1;
    while (twin < count && keys_compare(keys[twin - 1].key, keys[twin].key) != 0) twin++;
    if (twin < count)
        shard_warn(ctx->shard, ctx->handler->module,
                   "a batch is refused: changes[%zu] and changes[%zu] have the same key",
                   keys[twin - 1].place, keys[twin].place);
    free(keys);
    return twin < count ? TYD_INVALID : TYD_OK;
}

static tyd_status check_changes(tyd_ctx *ctx, const tyd_store_def *def) {
    if (!LIST_IS_SOUND(def->changes) || def->changes.count == 0 || def->key.size > 0)
        return TYD_INVALID;
    if (def->changes.count > TYD_BATCH_MAX) return TYD_BAD_SIZE;
    size_t total = 0;
    for (size_t i = 0; i < def->changes.count; i++) {
        tyd_change each = def->changes.items[i];
        if ((unsigned)each.kind > TYD_CHECK || (each.kind != TYD_PUT && each.value.size > 0))
            return TYD_INVALID;
        TYD_TRY(check_bytes(each.key, 1, TYD_KEY_MAX));
        TYD_TRY(check_bytes(each.value, 0, TYD_VALUE_MAX));
        total += each.key.size + each.value.size;
    }
    return total <= TYD_BODY_MAX ? check_keys_differ(ctx, def) : TYD_BAD_SIZE;
}

static tyd_status check(tyd_ctx *ctx, const tyd_store_def *def) {
    if (def->op == TYD_STORE_WRITE) return check_changes(ctx, def);
    if ((unsigned)def->op > TYD_STORE_WRITE || def->changes.count > 0) return TYD_INVALID;
    if (def->op == TYD_STORE_GET && (def->after.size > 0 || def->limit > 0)) return TYD_INVALID;
    if (def->limit > TYD_BATCH_MAX) return TYD_BAD_SIZE;
    tyd_status status = check_bytes(def->key, def->op == TYD_STORE_GET, TYD_KEY_MAX);
    return status == TYD_OK ? check_bytes(def->after, 0, TYD_KEY_MAX) : status;
}

static tyd_job *job_for(struct shard *shard, const tyd_store_def *def) {
    if (def->op == TYD_STORE_WRITE)
        return request_to_write(shard, def->changes.items, def->changes.count);
    if (def->op == TYD_STORE_GET) return request_to_get(shard, SPACE_GAME, def->key);
    return request_to_scan(shard, (key_range){SPACE_GAME, def->key, def->after},
                           scan_limit_of(def));
}

tyd_status tyd_store_ask(tyd_ctx *ctx, const tyd_store_def *def) {
    tyd_status status = def ? check(ctx, def) : TYD_INVALID;
    return status == TYD_OK
               ? job_ask(ctx, job_for(ctx->shard, def), def->reply_opcode, def->timeout, def->tag)
               : status;
}

tyd_status tyd_store_call(tyd_ctx *ctx, const tyd_store_def *def, tyd_bytes *result) {
    if (result) *result = TYD_NO_BODY;
    tyd_status status = def ? check(ctx, def) : TYD_INVALID;
    if (status != TYD_OK) return status;
    if (ctx->output) return ctx->shard->wiring->transaction.store_call(ctx, def, result);
    return job_await(ctx, job_for(ctx->shard, def), def->timeout, result);
}

tyd_status tyd_store_get(tyd_ctx *ctx, tyd_bytes key, tyd_entry *entry) {
    if (!entry) return TYD_INVALID;
    tyd_bytes result;
    tyd_status status = tyd_store_call(ctx, &(tyd_store_def){TYD_STORE_GET, .key = key}, &result);
    tyd_store_next(&result, entry);
    return status;
}

tyd_status tyd_store_put(tyd_ctx *ctx, tyd_bytes key, tyd_bytes value) {
    return tyd_store_call(
        ctx, &(tyd_store_def){TYD_STORE_WRITE, .changes = TYD_CHANGES({key, .value = value})},
        NULL);
}

tyd_status tyd_store_delete(tyd_ctx *ctx, tyd_bytes key) {
    return tyd_store_call(
        ctx, &(tyd_store_def){TYD_STORE_WRITE, .changes = TYD_CHANGES({key, .kind = TYD_DELETE})},
        NULL);
}
