/* Keeps both offers and their confirmations. One mailbox puts every change in order. */
#include "table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/callers.h"
#include "metrics.h"
#include "swap.h"
#include "tickyard/trade.tyd.h"

enum { HOST, GUEST };

typedef struct {
    tyd_actor trader; /* none until it sits */
    tyd_client client;
    char name[TYD_LOGIN_NAME_MAX + 1];
    bool has_confirmed;
    tyd_status hitch;
} seat;

typedef struct {
    uint64_t trade;
    uint32_t revision; /* 0 until the guest sits */
    tyd_timer patience;
    seat seats[SIDES];
    stake stakes[SIDES];
} table;

typedef struct {
    char text[TYD_NAME_MAX + 1];
} table_name;

static table_name name_of(uint64_t trade) {
    table_name name;
    snprintf(name.text, sizeof name.text, "trade:%016" PRIx64, trade);
    return name;
}

tyd_actor table_find(const tyd_ctx *ctx, uint64_t trade) {
    table_name name = name_of(trade);
    return tyd_find(ctx, name.text);
}

tyd_status table_open(tyd_ctx *ctx, uint64_t trade, const tyd_client_info *host, const char *guest,
                      tyd_actor *opened) {
    table first = {.trade = trade};
    first.seats[HOST] = (seat){.trader = tyd_self(ctx), .client = host->client};
    memcpy(first.seats[HOST].name, host->name, sizeof host->name);
    memcpy(first.stakes[HOST].account, host->account, sizeof host->account);
    snprintf(first.stakes[GUEST].account, sizeof first.stakes[GUEST].account, "%s", guest);
    table_name name = name_of(trade);
    tyd_spawn_def def = {.type = table_actor.name, .name = name.text, .state = TYD_BODY(first)};
    return tyd_spawn(ctx, &def, opened);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    table *self = state;
    Trade__TradeInvitation invitation = TRADE__TRADE_INVITATION__INIT;
    invitation.trade = self->trade;
    invitation.from = self->stakes[HOST].account;
    invitation.from_name = self->seats[HOST].name;
    invitation.seconds = (uint32_t)tyd_setting_integer(ctx, "invitation_seconds");
    tyd_timer_def lapse = {
        .after = TYD_SEC(invitation.seconds), .opcode = OP_TIME_UP, .label = "trade"};
    TYD_TRY(tyd_timer_start(ctx, &lapse, &self->patience));
    TYD_TRY(tyd_watch_start(ctx, self->seats[HOST].trader, OP_TRADER_GONE, NULL));
    self->seats[GUEST].client = tyd_client_find(ctx, self->stakes[GUEST].account);
    TYD_TRY(unless_away(trade_invitation_push(ctx, self->seats[GUEST].client, &invitation)));
    return tyd_metric_add(ctx, METRIC_OPEN, 1);
}

static void stop(tyd_ctx *ctx, void *state) {
    tyd_metric_add(ctx, METRIC_OPEN, -1);
}

/* It can't fail, since a swap may have been made. A trader that misses the news has its watch. */
static tyd_status end(tyd_ctx *ctx, const table *self, Trade__Ending ending) {
    Trade__TradeEnded news = TRADE__TRADE_ENDED__INIT;
    news.trade = self->trade;
    news.ending = ending;
    tyd_bytes body;
    bool is_encoded = tyd_encode(ctx, &news.base, &body) == TYD_OK;
    for (const seat *each = self->seats; is_encoded && each < self->seats + SIDES; each++) {
        if (each->trader.bits) {
            tyd_send(ctx, each->trader, OP_ENDED, body);
        } else if (each->client.bits) {
            tyd_client_push(ctx, each->client, TRADE_ENDED_OPCODE, body);
        }
    }
    tyd_metric_add(ctx, ending == TRADE__ENDING__SWAPPED ? METRIC_SWAPPED : METRIC_ABANDONED, 1);
    tyd_stop(ctx, tyd_self(ctx));
    return TYD_OK;
}

static tyd_status show(tyd_ctx *ctx, table *self) {
    Trade__Side sides[SIDES] = {TRADE__SIDE__INIT, TRADE__SIDE__INIT};
    for (size_t i = 0; i < SIDES; i++) {
        const Trade__Lot *lot = stake_lot(ctx, &self->stakes[i]);
        if (!lot) return TYD_NO_MEMORY;
        sides[i].account = self->stakes[i].account;
        sides[i].name = self->seats[i].name;
        sides[i].goods = lot->goods;
        sides[i].n_goods = lot->n_goods;
        sides[i].has_confirmed = self->seats[i].has_confirmed;
        sides[i].hitch = (uint32_t)self->seats[i].hitch;
    }
    Trade__TradeView view = TRADE__TRADE_VIEW__INIT;
    view.trade = self->trade;
    view.revision = self->revision;
    for (size_t i = 0; i < SIDES; i++) {
        view.mine = &sides[i];
        view.theirs = &sides[1 - i];
        TYD_TRY(unless_away(trade_view_push(ctx, self->seats[i].client, &view)));
    }
    return TYD_OK;
}

static void revise(tyd_ctx *ctx, table *self) {
    self->revision++;
    for (size_t i = 0; i < SIDES; i++) {
        self->seats[i].has_confirmed = false;
        self->seats[i].hitch = TYD_OK;
    }
    tyd_timer_rearm(ctx, self->patience, TYD_SEC(tyd_setting_integer(ctx, "idle_seconds")));
}

static tyd_status sit(tyd_ctx *ctx, void *state, const Trade__Guest *guest) {
    table *self = state;
    if (self->revision > 0 || strcmp(guest->account, self->stakes[GUEST].account) != 0)
        return TRADE__REFUSAL__NO_SUCH_TRADE;
    seat *taken = &self->seats[GUEST];
    TYD_TRY(tyd_watch_start(ctx, tyd_message(ctx)->sender, OP_TRADER_GONE, NULL));
    *taken = (seat){.trader = tyd_message(ctx)->sender, .client = {guest->client}};
    snprintf(taken->name, sizeof taken->name, "%s", guest->name);
    revise(ctx, self);
    return show(ctx, self);
}

static size_t side_of(const table *self, tyd_actor trader) {
    return trader.bits == self->seats[HOST].trader.bits ? HOST : GUEST;
}

static tyd_status find_side(const tyd_ctx *ctx, const table *self, size_t *side) {
    tyd_actor sender = tyd_message(ctx)->sender;
    *side = side_of(self, sender);
    bool is_seated = self->revision > 0 && sender.bits == self->seats[*side].trader.bits;
    return is_seated ? TYD_OK : TRADE__REFUSAL__NO_SUCH_TRADE;
}

static tyd_status offer(tyd_ctx *ctx, void *state, const Trade__TradeOffer *given) {
    table *self = state;
    size_t side;
    TYD_TRY(find_side(ctx, self, &side));
    char *partner = self->stakes[1 - side].account;
    TYD_TRY(stake_set(ctx, &self->stakes[side], partner, given->picks, given->n_picks));
    revise(ctx, self);
    return show(ctx, self);
}

static tyd_status swap(tyd_ctx *ctx, table *self) {
    hitch where = {0};
    tyd_status status = stakes_swap(ctx, self->stakes, &where);
    if (status == TYD_OK) return end(ctx, self, TRADE__ENDING__SWAPPED);
    revise(ctx, self);
    tyd_metric_add(ctx, METRIC_HITCHES, 1);
    if (tyd_is_refusal(status)) {
        self->seats[where.side].hitch = status;
        if (where.is_taking) self->stakes[where.side].size = 0;
        status = TRADE__REFUSAL__SWAP_REFUSED;
    }
    TYD_TRY(show(ctx, self));
    return status;
}

static tyd_status confirm(tyd_ctx *ctx, void *state, const Trade__Confirmation *seen) {
    table *self = state;
    size_t side;
    TYD_TRY(find_side(ctx, self, &side));
    if (seen->revision != self->revision) return TRADE__REFUSAL__TRADE_HAS_CHANGED;
    self->seats[side].has_confirmed = true;
    return self->seats[1 - side].has_confirmed ? swap(ctx, self) : show(ctx, self);
}

static tyd_status quit(tyd_ctx *ctx, void *state, const Trade__Guest *who) {
    const table *self = state;
    for (size_t i = 0; i < SIDES; i++) {
        if (strcmp(who->account, self->stakes[i].account) == 0)
            return end(ctx, self, TRADE__ENDING__CANCELLED);
    }
    return TRADE__REFUSAL__NO_SUCH_TRADE;
}

static tyd_status withdraw(tyd_ctx *ctx, void *state) {
    const table *self = state;
    if (self->revision > 0) return TRADE__REFUSAL__TRADING_ALREADY;
    return end(ctx, self, TRADE__ENDING__CANCELLED);
}

static tyd_status trader_gone(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    table *self = state;
    if (tyd_is_shutting_down(ctx)) return tyd_stop(ctx, tyd_self(ctx)); /* the other is going too */
    self->seats[side_of(self, msg->sender)] = (seat){0};
    return end(ctx, self, TRADE__ENDING__PARTNER_LEFT);
}

static tyd_status time_up(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return end(ctx, state, TRADE__ENDING__TIMED_OUT);
}

static void describe(tyd_ctx *ctx, const void *state, tyd_description *description) {
    const table *self = state;
    tyd_describe_link(description, "host", self->seats[HOST].trader);
    tyd_describe_link(description, "guest", self->seats[GUEST].trader);
}

const tyd_actor_def table_actor = {
    .name = "trade_table",
    .state_size = sizeof(table),
    .on_start = start,
    .on_stop = stop,
    .on_undelivered = log_unless_away,
    .on_describe = describe,
    .handlers = TYD_HANDLERS(
        {TABLE_SIT(sit)}, {TRADE_OFFER(offer), .awaits = true},
        {TRADE_CONFIRM(confirm), .awaits = true}, {TABLE_QUIT(quit)}, {TABLE_WITHDRAW(withdraw)},
        {.opcode = OP_TRADER_GONE, .fn = trader_gone}, {.opcode = OP_TIME_UP, .fn = time_up}),
};
