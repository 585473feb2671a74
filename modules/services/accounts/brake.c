/* Addresses share a table of fixed size, so no number of them takes more memory. A secret key keeps
 * anyone from choosing whose cell to wear out. */
#include "brake.h"

#include <sodium.h>

#include "common/pace.h"
#include "tickyard/accounts.tyd.h"

#define BRAKE_SERVICE "accounts_brake"

enum { OP_TRY = 635 };

typedef struct {
    unsigned char key[crypto_shorthash_KEYBYTES];
    pace cells[1 << 16];
} brake;

static tyd_status count_try(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    brake *self = state;
    unsigned char hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, msg->body.data, msg->body.size, self->key);
    bool may_try = pace_allows(&self->cells[hash[0] << 8 | hash[1]], ctx,
                               TYD_MS(tyd_setting_integer(ctx, "address_period_ms")),
                               tyd_setting_integer(ctx, "address_burst"));
    return tyd_reply_status(ctx, msg, may_try ? TYD_OK : ACCOUNTS__REFUSAL__TOO_MANY_TRIES);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    brake *self = state;
    crypto_shorthash_keygen(self->key);
    return TYD_OK;
}

const tyd_actor_def brake_actor = {
    .name = BRAKE_SERVICE,
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .state_size = sizeof(brake),
    .on_start = start,
    .handlers = TYD_HANDLERS({.opcode = OP_TRY, .fn = count_try, .size = sizeof(uint64_t)}),
};

tyd_status brake_allow(tyd_ctx *ctx, const tyd_client_info *client) {
    if (client->is_loopback) return TYD_OK;
    return tyd_call(ctx, tyd_find(ctx, BRAKE_SERVICE), OP_TRY, TYD_BODY(client->network), NULL);
}
