/* Who a request is from, and speaking to those who may have left. */
#pragma once

#include <tickyard/tickyard.h>

/* In a client's own actor: the client whose request this is. One that has gone is refused. */
static inline tyd_status caller_describe(const tyd_ctx *ctx, tyd_client_info *caller) {
    if (tyd_client_describe(ctx, tyd_message(ctx)->client, caller) != TYD_OK) return TYD_REFUSED;
    return caller->account[0] ? TYD_OK : TYD_NOT_LOGGED_IN;
}

/* In the `on_start` of a client's own actor: that client. False if it has gone, or has no account.
 */
static inline bool owner_describe(const tyd_ctx *ctx, tyd_client_info *owner) {
    return tyd_client_describe(ctx, tyd_start_client(ctx), owner) == TYD_OK && owner->account[0];
}

typedef struct {
    char text[TYD_NAME_MAX + 1];
} account_id;

/* In a persistent actor whose key is an account. */
account_id own_account(const tyd_ctx *ctx);

/* Has the caller's persistent actor of a type answer a plain handler's request, unless `verdict`
 * has turned that down. It awaits. */
tyd_status request_pass_on(tyd_ctx *ctx, tyd_status verdict, const char *type,
                           const tyd_client_info *caller);

/* Whether a text could be what some client logs in with. */
static inline bool is_account(const char *text) {
    return text[0] && __builtin_strlen(text) <= TYD_NAME_MAX;
}

static inline bool is_online(const tyd_ctx *ctx, const char *account) {
    return tyd_client_find(ctx, account).bits != 0;
}

/* Of an event about one account. */
static inline tyd_topic account_topic(uint16_t event, const char *account) {
    return tyd_topic_of(event, tyd_key_of(tyd_text(account)));
}

/* For a push or a kick, whose client may be none, have just gone, or be out of reach. */
static inline tyd_status unless_away(tyd_status status) {
    return status == TYD_NOT_FOUND || status == TYD_UNAVAILABLE ? TYD_OK : status;
}

/* An `on_undelivered` for the same, and for events, whose hearers stop as their clients leave. */
void log_unless_away(tyd_ctx *ctx, void *state, const tyd_notice *notice);

/* For a client's own actor that begins by reading the store, and outlasts an outage of that. */
#define STARTS_AT_LOGIN                                                                       \
    .route = TYD_PER_CLIENT, .starts_at_login = true, .start_awaits = true, .restarts = 1000, \
    .restart_delay = TYD_SEC(1), .on_undelivered = log_unless_away
