/* Each client's trader, which vouches for its account, and keeps it at one table at a time. */
#include <string.h>

#include "common/callers.h"
#include "common/goods/holder.h"
#include "common/ids.h"
#include "common/pace.h"
#include "metrics.h"
#include "table.h"
#include "table.tyd.h"
#include "tickyard/trade.tyd.h"

enum { REQUEST_SIZE_MAX = 4096, REQUESTS_BURST = 20, INVITATIONS_BURST = 5 };
#define REQUEST_PERIOD TYD_MS(200)
#define INVITATION_PERIOD TYD_SEC(3)

typedef struct {
    tyd_client client;
    uint64_t trade; /* or 0 */
    tyd_actor table;
    tyd_watch watch;
    pace requests, invitations;
} trader;

static tyd_status admit(tyd_ctx *ctx, trader *self, tyd_client_info *caller) {
    TYD_TRY(caller_describe(ctx, caller));
    bool is_in_time = pace_allows(&self->requests, ctx, REQUEST_PERIOD, REQUESTS_BURST);
    return is_in_time ? TYD_OK : TRADE__REFUSAL__TRADING_TOO_FAST;
}

static tyd_status if_there(tyd_status status) {
    bool has_ended = status == TYD_NOT_FOUND || status == TYD_STOPPED;
    return has_ended ? TRADE__REFUSAL__NO_SUCH_TRADE : status;
}

static Trade__Guest guest_of(tyd_client_info *caller) {
    Trade__Guest guest = TRADE__GUEST__INIT;
    guest.account = caller->account;
    guest.name = caller->name;
    guest.client = caller->client.bits;
    return guest;
}

static tyd_status attend(tyd_ctx *ctx, trader *self, uint64_t trade, tyd_actor table) {
    TYD_TRY(tyd_watch_start(ctx, table, OP_TABLE_GONE, &self->watch));
    self->trade = trade;
    self->table = table;
    return TYD_OK;
}

static void forget(tyd_ctx *ctx, trader *self) {
    tyd_watch_cancel(ctx, self->watch);
    self->trade = 0;
}

static tyd_status finish(tyd_ctx *ctx, trader *self, Trade__Ending ending) {
    Trade__TradeEnded news = TRADE__TRADE_ENDED__INIT;
    news.trade = self->trade;
    news.ending = ending;
    forget(ctx, self);
    return unless_away(trade_ended_push(ctx, self->client, &news));
}

/* A table that has gone counts until its news has been passed on. */
static tyd_status make_free(tyd_ctx *ctx, trader *self) {
    if (!self->trade) return TYD_OK;
    tyd_status status = if_there(table_withdraw_call(ctx, self->table));
    if (status == TYD_OK) return finish(ctx, self, TRADE__ENDING__CANCELLED);
    return tyd_is_refusal(status) ? TRADE__REFUSAL__TRADING_ALREADY : status;
}

static tyd_status invite(tyd_ctx *ctx, void *state, const Trade__Partner *partner,
                         Trade__TradeId *reply) {
    trader *self = state;
    tyd_client_info caller;
    tyd_actor table;
    TYD_TRY(admit(ctx, self, &caller));
    if (!is_account(partner->account) || !is_online(ctx, partner->account) ||
        strcmp(partner->account, caller.account) == 0)
        return TRADE__REFUSAL__CANNOT_TRADE_WITH;
    if (!pace_allows(&self->invitations, ctx, INVITATION_PERIOD, INVITATIONS_BURST))
        return TRADE__REFUSAL__TRADING_TOO_FAST;
    TYD_TRY(make_free(ctx, self));
    reply->trade = id_draw(ctx) | 1;
    TYD_TRY(table_open(ctx, reply->trade, &caller, partner->account, &table));
    return attend(ctx, self, reply->trade, table);
}

static tyd_status accept(tyd_ctx *ctx, void *state, const Trade__TradeId *id) {
    trader *self = state;
    tyd_client_info caller;
    TYD_TRY(admit(ctx, self, &caller));
    tyd_actor table = table_find(ctx, id->trade);
    if (!table.bits) return TRADE__REFUSAL__NO_SUCH_TRADE;
    if (id->trade == self->trade) return TRADE__REFUSAL__TRADING_ALREADY;
    TYD_TRY(make_free(ctx, self));
    TYD_TRY(attend(ctx, self, id->trade, table));
    Trade__Guest guest = guest_of(&caller);
    tyd_status status = if_there(table_sit_call(ctx, table, &guest));
    if (status == TYD_OK) return TYD_OK;
    forget(ctx, self);
    if (!tyd_is_refusal(status)) table_quit_send(ctx, table, &guest); /* it may have sat */
    return status;
}

static tyd_status admit_to(tyd_ctx *ctx, trader *self, uint64_t trade) {
    tyd_client_info caller;
    TYD_TRY(admit(ctx, self, &caller));
    return trade && trade == self->trade ? TYD_OK : TRADE__REFUSAL__NO_SUCH_TRADE;
}

static tyd_status offer(tyd_ctx *ctx, void *state, const Trade__TradeOffer *given) {
    trader *self = state;
    TYD_TRY(admit_to(ctx, self, given->trade));
    return if_there(trade_offer_call(ctx, self->table, given));
}

static tyd_status confirm(tyd_ctx *ctx, void *state, const Trade__Confirmation *seen) {
    trader *self = state;
    TYD_TRY(admit_to(ctx, self, seen->trade));
    return if_there(trade_confirm_call(ctx, self->table, seen));
}

/* No limit keeps a player in its own trade. */
static tyd_status cancel(tyd_ctx *ctx, void *state, const Trade__TradeId *id) {
    trader *self = state;
    tyd_client_info caller;
    bool is_own = id->trade && id->trade == self->trade;
    TYD_TRY(is_own ? caller_describe(ctx, &caller) : admit(ctx, self, &caller));
    tyd_actor table = is_own ? self->table : table_find(ctx, id->trade);
    if (!table.bits) return TRADE__REFUSAL__NO_SUCH_TRADE;
    Trade__Guest guest = guest_of(&caller);
    return if_there(table_quit_call(ctx, table, &guest));
}

static tyd_status ended(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    trader *self = state;
    const Trade__TradeEnded *news = tyd_decode(ctx, &trade__trade_ended__descriptor, msg->body);
    if (!news) return TYD_INVALID;
    return news->trade == self->trade ? finish(ctx, self, news->ending) : TYD_OK;
}

static tyd_status table_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return finish(ctx, state, TRADE__ENDING__INTERRUPTED);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    trader *self = state;
    self->client = tyd_start_client(ctx);
    return TYD_OK;
}

#define FOR_CLIENTS .from_client = true, .awaits = true, .max_size = REQUEST_SIZE_MAX

static const tyd_actor_def trader_actor = {
    .name = "trade_trader",
    .route = TYD_PER_CLIENT,
    .starts_at_login = true, /* so that a change of account leaves the table */
    .state_size = sizeof(trader),
    .on_start = start,
    .on_undelivered = log_unless_away,
    .handlers =
        TYD_HANDLERS({TRADE_INVITE(invite), FOR_CLIENTS}, {TRADE_ACCEPT(accept), FOR_CLIENTS},
                     {TRADE_OFFER(offer), FOR_CLIENTS}, {TRADE_CONFIRM(confirm), FOR_CLIENTS},
                     {TRADE_CANCEL(cancel), FOR_CLIENTS}, {.opcode = OP_ENDED, .fn = ended},
                     {.opcode = OP_TABLE_GONE, .fn = table_gone}),
};

static const tyd_setting_def settings[] = {
    HOLDER_SETTING,
    {"invitation_seconds", TYD_INTEGER, "30", .min = 1, .max = 3600},
    {"idle_seconds", TYD_INTEGER, "300", .min = 1, .max = 86400},
};

static const tyd_metric_def metrics[] = {
    [METRIC_OPEN] = {"trades_open", "Trades and invitations now", .kind = TYD_GAUGE},
    [METRIC_SWAPPED] = {"trades_swapped", "Trades that have ended in a swap", .kind = TYD_COUNTER},
    [METRIC_ABANDONED] = {"trades_abandoned", "Trades and invitations that have ended with no swap",
                          .kind = TYD_COUNTER},
    [METRIC_HITCHES] = {"trade_hitches", "Swaps that both had confirmed, and that were not made",
                        .kind = TYD_COUNTER},
};

TYD_MODULE(.name = "trade", .version = TYD_VERSION, .opcodes = TYD_OPCODES({740, 779}),
           .schemas = TYD_SCHEMAS(&tickyard_trade_schema, &table_schema),
           .actors = TYD_ACTORS(&trader_actor, &table_actor), .settings = TYD_LIST(settings),
           .metrics = TYD_LIST(metrics));
