/* Queues passwords, so that a wave of logins takes neither all the workers nor all the memory. */
#include "passwords.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "tickyard/accounts.tyd.h"

#define HASHER_SERVICE "accounts_hasher"

enum { OP_QUEUE = 632, OP_HASHED };
enum { CHARACTERS_MIN = 8, CHARACTERS_MAX = 128, WAITING_MAX = 64 };
#define PATIENCE TYD_SEC(60)

typedef struct {
    char password[4 * CHARACTERS_MAX + 1];
    char hash[crypto_pwhash_STRBYTES]; /* to check it against, or "" */
    uint64_t passes;
    size_t bytes;
} task;

tyd_status password_work(tyd_job *job, tyd_bytes input) {
    const task *self = input.data;
    size_t size = strlen(self->password);
    if (self->hash[0]) {
        if (crypto_pwhash_str_verify(self->hash, self->password, size) != 0)
            return ACCOUNTS__REFUSAL__WRONG_CREDENTIALS;
        if (!crypto_pwhash_str_needs_rehash(self->hash, self->passes, self->bytes)) return TYD_OK;
    }
    char hash[crypto_pwhash_STRBYTES];
    if (crypto_pwhash_str_alg(hash, self->password, size, self->passes, self->bytes,
                              crypto_pwhash_ALG_ARGON2ID13) != 0)
        return TYD_NO_MEMORY;
    return tyd_job_reply(job, tyd_text(hash));
}

typedef struct {
    struct {
        tyd_request request;
        task task;
    } waiting[WAITING_MAX];
    size_t first;
    size_t count;
    int64_t running;
} hasher;

static void run_more(tyd_ctx *ctx, hasher *self) {
    for (; self->count > 0 && self->running < tyd_setting_integer(ctx, "hashes"); self->count--) {
        tyd_request request = self->waiting[self->first].request;
        task *next = &self->waiting[self->first].task;
        tyd_status status =
            tyd_work_ask(ctx, &(tyd_work_ask_def){PASSWORD_WORK, TYD_BODY(*next), OP_HASHED,
                                                  TYD_FOREVER, request.bits});
        sodium_memzero(next, sizeof *next);
        self->first = (self->first + 1) % WAITING_MAX;
        self->running += status == TYD_OK;
        if (status != TYD_OK) tyd_request_answer(ctx, request, status, TYD_NO_BODY);
    }
}

static tyd_status queue(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    hasher *self = state;
    if (self->count == WAITING_MAX)
        return tyd_reply_status(ctx, msg, ACCOUNTS__REFUSAL__LOGINS_BUSY);
    size_t last = (self->first + self->count) % WAITING_MAX;
    TYD_TRY(tyd_request_keep(ctx, msg, &self->waiting[last].request));
    memcpy(&self->waiting[last].task, msg->body.data, sizeof(task));
    self->count++;
    run_more(ctx, self);
    return TYD_OK;
}

static tyd_status on_hashed(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    hasher *self = state;
    self->running--;
    run_more(ctx, self);
    tyd_request request = {msg->tag};
    tyd_status status = tyd_request_answer(ctx, request, msg->status, msg->body);
    /* Or else the login would wait for the whole of its patience. */
    if (status == TYD_NO_MEMORY) tyd_request_answer(ctx, request, status, TYD_NO_BODY);
    return status;
}

static void inspect(tyd_ctx *ctx, const void *state, tyd_inspection *page) {
    const hasher *self = state;
    tyd_show(page, "Passwords", "running", "%d", (int)self->running);
    tyd_show(page, "Passwords", "waiting", "%zu", self->count);
}

const tyd_actor_def hasher_actor = {
    .name = HASHER_SERVICE,
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .state_size = sizeof(hasher),
    .on_inspect = inspect,
    .handlers = TYD_HANDLERS({.opcode = OP_QUEUE, .fn = queue, .size = sizeof(task)},
                             {.opcode = OP_HASHED, .fn = on_hashed}),
};

static tyd_status run(tyd_ctx *ctx, const char *typed, const char *hash, char **new_hash) {
    task work = {.passes = (uint64_t)tyd_setting_integer(ctx, "hash_passes"),
                 .bytes = (size_t)tyd_setting_integer(ctx, "hash_kib") * 1024};
    char *password;
    size_t characters;
    tyd_status status = text_composed(ctx, typed, &password, &characters);
    if (status != TYD_OK && status != TYD_REFUSED) return status;
    if (status == TYD_REFUSED || characters < CHARACTERS_MIN || characters > CHARACTERS_MAX)
        return hash[0] ? ACCOUNTS__REFUSAL__WRONG_CREDENTIALS : ACCOUNTS__REFUSAL__BAD_PASSWORD;
    snprintf(work.password, sizeof work.password, "%s", password);
    snprintf(work.hash, sizeof work.hash, "%s", hash);
    tyd_bytes reply;
    TYD_TRY(tyd_call_within(ctx, tyd_find(ctx, HASHER_SERVICE), OP_QUEUE, TYD_BODY(work), PATIENCE,
                            &reply));
    return tyd_set_text(ctx, new_hash, reply);
}

tyd_status password_hash(tyd_ctx *ctx, const char *typed, char **hash) {
    return run(ctx, typed, "", hash);
}

tyd_status password_check(tyd_ctx *ctx, const char *typed, const char *hash, char **new_hash) {
    return hash[0] ? run(ctx, typed, hash, new_hash) : ACCOUNTS__REFUSAL__WRONG_CREDENTIALS;
}
