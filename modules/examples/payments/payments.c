/* Credits each paid order once, however often its callback comes, and shows support a wallet. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/http.h>
#include <tickyard/tickyard.h>

#include "tickyard/http.tyd.h"
#include "wallet.tyd.h"

enum { GEMS_MAX = 1000000 };

static tyd_status credit(tyd_ctx *ctx, void *state, const Wallet *bought) {
    Wallet *wallet = tyd_saved(ctx);
    wallet->gems += bought->gems;
    return TYD_OK;
}

static tyd_status count(tyd_ctx *ctx, void *state, Wallet *reply) {
    const Wallet *wallet = tyd_saved(ctx);
    reply->gems = wallet->gems;
    return TYD_OK;
}

static const tyd_actor_def wallet_actor = {
    .name = "wallet",
    .is_persistent = true,
    .saved = &wallet__descriptor,
    .handlers = TYD_HANDLERS({WALLETS_CREDIT(credit)}, {WALLETS_COUNT(count)}),
};

typedef struct {
    const char *player;
    Wallet bought;
} purchase;

static tyd_status deliver(tyd_ctx *ctx, void *data) {
    const purchase *paid = data;
    return wallets_credit_call_to(ctx, "wallet", tyd_text(paid->player), &paid->bought);
}

/* The body is {"order": "A-17", "player": "ann", "gems": 100}. The order's id and the gems reach
 * the disk in one commit, before the provider is told 200. A repeat finds the id, and gets 200. */
static tyd_status take_payment(tyd_ctx *ctx, const Http__Request *request,
                               Http__Response *response) {
    const char *order = TYD_HTTP_GET(request, json, "order");
    purchase paid = {TYD_HTTP_GET(request, json, "player"), WALLET__INIT};
    char id[TYD_TRANSACTION_ID_MAX + 1], *rest;
    paid.bought.gems = strtoll(TYD_HTTP_GET(request, json, "gems"), &rest, 10);
    if (!order[0] || !paid.player[0] || *rest || paid.bought.gems <= 0 ||
        paid.bought.gems > GEMS_MAX ||
        snprintf(id, sizeof id, "payments/%s", order) > TYD_TRANSACTION_ID_MAX)
        return TYD_INVALID;
    return tyd_transact(ctx, &(tyd_transaction_def){deliver, &paid, tyd_text(id)});
}

static tyd_status show_wallet(tyd_ctx *ctx, const Http__Request *request,
                              Http__Response *response) {
    const char *player = TYD_HTTP_GET(request, query, "player");
    if (!player[0]) return TYD_INVALID;
    const Wallet *wallet;
    TYD_TRY(wallets_count_call_to(ctx, "wallet", tyd_text(player), &wallet));
    char gems[24];
    snprintf(gems, sizeof gems, "%" PRId64, wallet->gems);
    return TYD_HTTP_ADD(ctx, response, json, "gems", gems);
}

TYD_MODULE(.name = "payments", .version = TYD_VERSION, .opcodes = TYD_OPCODES({230, 239}),
           .schemas = TYD_SCHEMAS(&wallet_schema), .actors = TYD_ACTORS(&wallet_actor),
           .exports = TYD_EXPORTS(
               TYD_HTTP_ROUTE("POST /payments", take_payment, .hmac_key_file = "payments"),
               TYD_HTTP_ROUTE("GET /wallet", show_wallet, .token_file = "support")));
