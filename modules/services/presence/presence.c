/* Who is online. Every node knows all logins, so a look loads nobody and costs one probe of a
 * table. A follower therefore just looks again now and then, which no crash can put out of step. */
#include <string.h>

#include "common/callers.h"
#include "common/lists.h"
#include "common/pace.h"
#include "common/records.h"
#include "tickyard/presence.tyd.h"

enum { OP_LOOK = 655 };
enum { ACCOUNTS_MAX = 200, REQUEST_SIZE_MAX = 16384, CHANGES_BURST = 20 };
#define LOOK_PERIOD TYD_SEC(2)
#define CHANGE_PERIOD TYD_MS(500)

static const record_kind follows = {"presence/follows/", &presence__account_list__descriptor};

typedef struct {
    tyd_client client;
    text_list followed;
    bool was_online[ACCOUNTS_MAX];
    tyd_timer looking;
    pace changes;
} follower;

static tyd_status add_sighting(tyd_ctx *ctx, Presence__Sightings *all, char *account,
                               bool is_there) {
    Presence__Sighting *last = TYD_APPEND(ctx, all, sightings);
    if (!last) return TYD_NO_MEMORY;
    last->account = account;
    last->is_online = is_there;
    return TYD_OK;
}

static tyd_status who(tyd_ctx *ctx, void *state, const Presence__AccountList *asked,
                      Presence__Sightings *reply) {
    if (asked->n_accounts > ACCOUNTS_MAX) return PRESENCE__REFUSAL__TOO_MANY_ACCOUNTS;
    for (size_t i = 0; i < asked->n_accounts; i++)
        TYD_TRY(add_sighting(ctx, reply, asked->accounts[i], is_online(ctx, asked->accounts[i])));
    return TYD_OK;
}

static tyd_status tell_news(tyd_ctx *ctx, follower *self, bool is_whole) {
    Presence__Sightings news = PRESENCE__SIGHTINGS__INIT;
    news.is_whole = is_whole;
    for (size_t i = 0; i < self->followed.count; i++) {
        bool is_there = is_online(ctx, self->followed.items[i]);
        if (is_whole || is_there != self->was_online[i])
            TYD_TRY(add_sighting(ctx, &news, self->followed.items[i], is_there));
        self->was_online[i] = is_there;
    }
    if (!is_whole && news.n_sightings == 0) return TYD_OK;
    return unless_away(sightings_push(ctx, self->client, &news));
}

static tyd_status look(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tell_news(ctx, state, false);
}

static tyd_status adopt(tyd_ctx *ctx, follower *self, const Presence__AccountList *list) {
    if (list->n_accounts > ACCOUNTS_MAX) return TYD_BAD_SIZE; /* an operator's edit */
    TYD_TRY(text_list_set(&self->followed, list->accounts, list->n_accounts));
    tyd_timer_cancel(ctx, self->looking);
    tyd_timer_def beat = {.every = LOOK_PERIOD, .opcode = OP_LOOK, .label = "presence"};
    if (list->n_accounts > 0) TYD_TRY(tyd_timer_start(ctx, &beat, &self->looking));
    return tell_news(ctx, self, true);
}

/* An account has one client, and so its list has one writer. */
static tyd_status change(tyd_ctx *ctx, follower *self, const Presence__AccountList *given,
                         bool is_wanted) {
    tyd_client_info caller;
    Presence__AccountList *list;
    TYD_TRY(caller_describe(ctx, &caller));
    if (given->n_accounts > ACCOUNTS_MAX) return PRESENCE__REFUSAL__TOO_MANY_ACCOUNTS;
    if (!pace_allows(&self->changes, ctx, CHANGE_PERIOD, CHANGES_BURST))
        return PRESENCE__REFUSAL__FOLLOWING_TOO_FAST;
    TYD_TRY(record_get(ctx, &follows, caller.account, &list));
    for (size_t i = 0; i < given->n_accounts; i++) {
        if (!is_account(given->accounts[i])) return PRESENCE__REFUSAL__NOT_AN_ACCOUNT;
        TYD_TRY(TEXTS_HOLD(ctx, list, accounts, given->accounts[i], is_wanted));
    }
    if (list->n_accounts > ACCOUNTS_MAX) return PRESENCE__REFUSAL__TOO_MANY_ACCOUNTS;
    TYD_TRY(record_put(ctx, &follows, caller.account, list));
    return adopt(ctx, self, list);
}

static tyd_status follow(tyd_ctx *ctx, void *state, const Presence__AccountList *given) {
    return change(ctx, state, given, true);
}

static tyd_status unfollow(tyd_ctx *ctx, void *state, const Presence__AccountList *given) {
    return change(ctx, state, given, false);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    follower *self = state;
    tyd_client_info owner;
    Presence__AccountList *list;
    if (!owner_describe(ctx, &owner)) return TYD_OK;
    self->client = owner.client;
    TYD_TRY(record_get(ctx, &follows, owner.account, &list));
    tyd_status status = list->n_accounts > 0 ? adopt(ctx, self, list) : TYD_OK;
    if (status != TYD_OK) text_list_free(&self->followed);
    return status;
}

static void stop(tyd_ctx *ctx, void *state) {
    follower *self = state;
    text_list_free(&self->followed);
}

#define FOR_CLIENTS .from_client = true, .max_size = REQUEST_SIZE_MAX

static const tyd_actor_def follower_actor = {
    .name = "presence_follower",
    STARTS_AT_LOGIN,
    .state_size = sizeof(follower),
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS({PRESENCE_WHO(who), FOR_CLIENTS},
                             {PRESENCE_FOLLOW(follow), FOR_CLIENTS, .awaits = true},
                             {PRESENCE_UNFOLLOW(unfollow), FOR_CLIENTS, .awaits = true},
                             {.opcode = OP_LOOK, .fn = look}),
};

static const tyd_actor_def service_actor = {
    .name = "presence",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .handlers = TYD_HANDLERS({PRESENCE_WHO(who)}),
};

TYD_MODULE(.name = "presence", .version = TYD_VERSION, .opcodes = TYD_OPCODES({640, 659}),
           .schemas = TYD_SCHEMAS(&tickyard_presence_schema),
           .actors = TYD_ACTORS(&follower_actor, &service_actor));
