/* Decides who may have an account, and keeps what they must prove. It sees only hashes. */
#include "account.h"

#include <string.h>

#include "common/callers.h"
#include "common/echo.h"
#include "common/pace.h"
#include "common/seconds.h"
#include "digests.h"
#include "tokens.h"

enum { OP_ECHO = 631 };
enum { TOKENS_MAX = 16, USED_TICKETS_MAX = 64, DAY = 86400 };

/* After the free guesses, the wait doubles from 1 s. A day with none starts the count again. */
enum { FREE_GUESSES = 5, DOUBLINGS_MAX = 10 };

/* The other services' limits start afresh with each client, so this bounds those too. */
enum { LOGINS_BURST = 20 };
#define LOGIN_PERIOD TYD_SEC(5)

static Guesses *guesses_from(tyd_ctx *ctx, AccountRecord *own, uint64_t network) {
    return network == own->home ? TYD_NESTED(ctx, own, from_home)
                                : TYD_NESTED(ctx, own, from_elsewhere);
}

/* Guesses from elsewhere are counted apart, so that they can't lock its owner out at home. */
static tyd_status begin_guess(tyd_ctx *ctx, void *state, const Proof *given, Proof *reply) {
    AccountRecord *own = tyd_saved(ctx);
    if (!own->password_hash[0]) return ACCOUNTS__REFUSAL__WRONG_CREDENTIALS;
    Guesses *tried = guesses_from(ctx, own, given->network);
    if (!tried) return TYD_NO_MEMORY;
    int64_t since = seconds_now(ctx) - tried->last_at;
    if (since > DAY || since < -DAY) tried->in_a_row = 0;
    if (tried->in_a_row >= FREE_GUESSES) {
        uint32_t doublings = tried->in_a_row - FREE_GUESSES;
        if (since <= 1 << (doublings < DOUBLINGS_MAX ? doublings : DOUBLINGS_MAX))
            return ACCOUNTS__REFUSAL__TOO_MANY_TRIES;
    }
    tried->in_a_row++;
    tried->last_at = seconds_now(ctx);
    reply->hash = own->password_hash;
    return TYD_OK;
}

static tyd_status take_back_guess(tyd_ctx *ctx, void *state, const Proof *given) {
    Guesses *tried = guesses_from(ctx, tyd_saved(ctx), given->network);
    if (!tried) return TYD_NO_MEMORY;
    tried->in_a_row -= tried->in_a_row > 0;
    return TYD_OK;
}

static tyd_status describe_ban(tyd_ctx *ctx, const AccountRecord *own, Accounts__Ban *ban) {
    if (!ban) return TYD_NO_MEMORY;
    ban->until = own->banned_until;
    ban->reason = own->ban_reason;
    return tyd_set_text(ctx, &ban->account, tyd_actor_key(ctx));
}

static int64_t token_expiry(const tyd_ctx *ctx, const AccountRecord *own) {
    return seconds_now(ctx) +
           DAY * tyd_setting_integer(ctx, own->is_guest ? "guest_days" : "token_days");
}

static tyd_status issue_token(tyd_ctx *ctx, AccountRecord *own, Admission *admission) {
    DIGESTS_PRUNE(ctx, own, tokens);
    if (own->n_tokens >= TOKENS_MAX) TYD_REMOVE(ctx, own, tokens, 0);
    TYD_TRY(token_make(ctx, own_account(ctx).text, &admission->token));
    admission->expires_at = token_expiry(ctx, own);
    return digest_set(ctx, TYD_APPEND(ctx, own, tokens), tyd_text(admission->token),
                      admission->expires_at);
}

/* Only whoever has proved to be its owner learns of a ban. */
static tyd_status admit(tyd_ctx *ctx, pace *logins, Admission *admission) {
    AccountRecord *own = tyd_saved(ctx);
    if (!pace_allows(logins, ctx, LOGIN_PERIOD, LOGINS_BURST))
        return ACCOUNTS__REFUSAL__TOO_MANY_TRIES;
    admission->is_guest = own->is_guest;
    admission->revocations = own->revocations;
    if (is_in_force(ctx, own->banned_until))
        return describe_ban(ctx, own, TYD_NESTED(ctx, admission, ban));
    tyd_durable_cancel(ctx, ECHO); /* this login ends any client that should have gone */
    return admission->token[0] ? TYD_OK : issue_token(ctx, own, admission);
}

static void drop_tokens(AccountRecord *own) {
    own->n_tokens = 0;
    own->revocations++;
}

static tyd_status admit_by_password(tyd_ctx *ctx, void *state, const Proof *given,
                                    Admission *reply) {
    AccountRecord *own = tyd_saved(ctx);
    if (strcmp(given->hash, own->password_hash) != 0) /* it has just been changed */
        return ACCOUNTS__REFUSAL__WRONG_CREDENTIALS;
    if (given->network != own->home) own->from_elsewhere = NULL;
    own->from_home = NULL;
    own->home = given->network;
    if (given->new_hash[0]) own->password_hash = given->new_hash;
    if (given->revokes) drop_tokens(own);
    return admit(ctx, state, reply);
}

/* A guest has no other way in, so each use makes its token last longer. */
static tyd_status admit_by_token(tyd_ctx *ctx, void *state, const Proof *given, Admission *reply) {
    AccountRecord *own = tyd_saved(ctx);
    size_t place = digests_find(own->tokens, own->n_tokens, tyd_text(given->token));
    if (place == own->n_tokens || own->tokens[place]->expires_at <= seconds_now(ctx))
        return ACCOUNTS__REFUSAL__BAD_TOKEN;
    if (own->is_guest) own->tokens[place]->expires_at = token_expiry(ctx, own);
    reply->token = given->token;
    reply->expires_at = own->tokens[place]->expires_at;
    return admit(ctx, state, reply);
}

static tyd_status use_ticket(tyd_ctx *ctx, AccountRecord *own, const Digest *ticket) {
    tyd_bytes digest = {ticket->digest.data, ticket->digest.len};
    DIGESTS_PRUNE(ctx, own, used_tickets);
    if (ticket->expires_at <= seconds_now(ctx) ||
        digests_find(own->used_tickets, own->n_used_tickets, digest) < own->n_used_tickets) {
        tyd_log(ctx, TYD_LOG_INFO, "a ticket is refused: it has been used, or has just expired");
        return ACCOUNTS__REFUSAL__BAD_TICKET;
    }
    if (own->n_used_tickets >= USED_TICKETS_MAX) return ACCOUNTS__REFUSAL__TOO_MANY_TRIES;
    return digest_set(ctx, TYD_APPEND(ctx, own, used_tickets), digest, ticket->expires_at);
}

static tyd_status admit_by_ticket(tyd_ctx *ctx, void *state, const Proof *given, Admission *reply) {
    AccountRecord *own = tyd_saved(ctx);
    TYD_TRY(use_ticket(ctx, own, given->ticket));
    return admit(ctx, state, reply);
}

static tyd_status enrol(tyd_ctx *ctx, void *state, const Proof *given, Admission *reply) {
    AccountRecord *own = tyd_saved(ctx);
    if (own->created_at && !own->is_guest) return ACCOUNTS__REFUSAL__NOT_A_GUEST;
    if (!own->created_at) own->created_at = seconds_now(ctx);
    bool has_ticket = given->ticket->digest.len > 0;
    if (has_ticket) TYD_TRY(use_ticket(ctx, own, given->ticket));
    own->is_guest = !given->new_hash[0] && !has_ticket;
    own->password_hash = given->new_hash;
    own->home = given->network;
    drop_tokens(own);
    return admit(ctx, state, reply);
}

static tyd_status confirm(tyd_ctx *ctx, void *state, const Admission *earlier) {
    const AccountRecord *own = tyd_saved(ctx);
    if (is_in_force(ctx, own->banned_until)) return ACCOUNTS__REFUSAL__BANNED;
    return earlier->revocations == own->revocations ? TYD_OK : ACCOUNTS__REFUSAL__LOGGED_OUT;
}

static tyd_status forget(tyd_ctx *ctx, void *state, const Accounts__Leaving *leaving) {
    AccountRecord *own = tyd_saved(ctx);
    if (leaving->everywhere) {
        drop_tokens(own);
        return TYD_OK;
    }
    size_t place = digests_find(own->tokens, own->n_tokens, tyd_text(leaving->token));
    return TYD_REMOVE(ctx, own, tokens, place) ? TYD_OK : ACCOUNTS__REFUSAL__BAD_TOKEN;
}

static tyd_client own_client(const tyd_ctx *ctx) {
    return tyd_client_find(ctx, own_account(ctx).text);
}

static tyd_status end_client(tyd_ctx *ctx, const AccountRecord *own) {
    tyd_client client = own_client(ctx);
    TYD_TRY(echo_later(ctx));
    if (!is_in_force(ctx, own->banned_until))
        return unless_away(tyd_client_kick(ctx, client, ACCOUNTS__REFUSAL__LOGGED_OUT));
    Accounts__Ban ban = ACCOUNTS__BAN__INIT;
    TYD_TRY(describe_ban(ctx, own, &ban));
    TYD_TRY(unless_away(ban_push(ctx, client, &ban)));
    return unless_away(tyd_client_kick(ctx, client, ACCOUNTS__REFUSAL__BANNED));
}

/* A kick also misses a client that is moving, or out of reach. */
static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return own_client(ctx).bits ? end_client(ctx, tyd_saved(ctx)) : TYD_OK;
}

static tyd_status reset(tyd_ctx *ctx, void *state, const Proof *given) {
    AccountRecord *own = tyd_saved(ctx);
    drop_tokens(own);
    if (given->new_hash[0]) {
        own->password_hash = given->new_hash;
        own->is_guest = false;
        own->from_home = own->from_elsewhere = NULL;
    }
    return end_client(ctx, own);
}

/* Tokens stay, since a guest must be able to come back when it ends. */
static tyd_status set_ban(tyd_ctx *ctx, void *state, const Accounts__Ban *ban) {
    AccountRecord *own = tyd_saved(ctx);
    own->banned_until = ban->until;
    own->ban_reason = ban->reason;
    return is_in_force(ctx, ban->until) ? end_client(ctx, own) : TYD_OK;
}

const tyd_actor_def account_actor = {
    .name = ACCOUNT_TYPE,
    .is_persistent = true,
    .state_size = sizeof(pace),
    .idle_stop = LOGINS_BURST * LOGIN_PERIOD,
    .saved = &account_record__descriptor,
    .secret = TYD_SECRET("password_hash", "tokens", "used_tickets", "home"),
    .on_undelivered = log_unless_away,
    .handlers = TYD_HANDLERS(
        {KEEPING_BEGIN_GUESS(begin_guess)}, {KEEPING_ADMIT_BY_PASSWORD(admit_by_password)},
        {KEEPING_ADMIT_BY_TOKEN(admit_by_token)}, {KEEPING_ADMIT_BY_TICKET(admit_by_ticket)},
        {KEEPING_ENROL(enrol)}, {KEEPING_CONFIRM(confirm)}, {KEEPING_FORGET(forget)},
        {KEEPING_RESET(reset)}, {KEEPING_TAKE_BACK_GUESS(take_back_guess)},
        {ACCOUNTS_ADMIN_SET_BAN(set_ban)}, {.opcode = OP_ECHO, .fn = echo, .name = ECHO}),
};
