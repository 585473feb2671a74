/* Checks what a client has come with, has the account judge it, and opens the gate. */
#include "door.h"

#include "brake.h"
#include "common/callers.h"
#include "common/pace.h"
#include "directory.h"
#include "enrolment.h"
#include "passwords.h"
#include "tickets.h"
#include "tokens.h"

enum { SEARCH_BURST = 20 };
#define SEARCH_PERIOD TYD_MS(500)

typedef struct {
    pace searches;
} door;

/* For a request that logs in. */
static tyd_status describe_stranger(const tyd_ctx *ctx, tyd_client_info *who) {
    if (tyd_client_describe(ctx, tyd_message(ctx)->client, who) != TYD_OK) return TYD_REFUSED;
    return who->is_logged_in ? ACCOUNTS__REFUSAL__LOGGED_IN_ALREADY : TYD_OK;
}

static tyd_status allow_password(tyd_ctx *ctx, const tyd_client_info *who) {
    bool is_proxied = tyd_setting_integer(ctx, "behind_tls_proxy") &&
                      who->listener == tyd_setting_integer(ctx, "proxy_listener");
    if (!who->is_encrypted && !who->is_loopback && !is_proxied) return ACCOUNTS__REFUSAL__NEEDS_TLS;
    return brake_allow(ctx, who);
}

static tyd_status or_else(tyd_status status, tyd_status for_no_account) {
    return status == ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT ? for_no_account : status;
}

/* A ban that came after the admission found no client to end, so the account is asked once more. */
static tyd_status let_in(tyd_ctx *ctx, const tyd_client_info *who, const Accounts__Profile *as,
                         const Admission *admission, Accounts__Session *session) {
    if (admission->ban->until) {
        TYD_TRY(unless_away(ban_push(ctx, who->client, admission->ban)));
        return ACCOUNTS__REFUSAL__BANNED;
    }
    tyd_login_def login = {as->account, TYD_REPLACE_FIRST, as->name};
    tyd_status status = tyd_client_login(ctx, who->client, &login);
    if (status != TYD_OK) return status == TYD_NOT_FOUND ? TYD_REFUSED : status;

    Admission stub = ADMISSION__INIT;
    stub.revocations = admission->revocations;
    status = keeping_confirm_call_to(ctx, ACCOUNT(as->account), &stub);
    if (status != TYD_OK) {
        tyd_client_kick(ctx, who->client, status);
        return status;
    }
    tyd_metric_add(ctx, METRIC_LOGINS, !who->is_logged_in);
    session->account = as->account;
    session->name = as->name;
    session->token = admission->token;
    session->expires_at = admission->expires_at;
    session->is_guest = admission->is_guest;
    return TYD_OK;
}

static enrolment enrolment_of(const tyd_client_info *who) {
    enrolment self = {.guest = who->is_logged_in ? who->account : NULL, .proof = PROOF__INIT};
    self.proof.network = who->network;
    return self;
}

static tyd_status enrol(tyd_ctx *ctx, const tyd_client_info *who, enrolment *wanted,
                        Accounts__Session *session) {
    TYD_TRY(enrolment_run(ctx, wanted));
    tyd_metric_add(ctx, METRIC_CREATED, !wanted->guest);
    return let_in(ctx, who, &wanted->profile, wanted->admission, session);
}

static tyd_status enrol_by_password(tyd_ctx *ctx, const tyd_client_info *who,
                                    const Accounts__Credentials *given, Accounts__Session *reply) {
    if (!tyd_setting_integer(ctx, "registration")) return ACCOUNTS__REFUSAL__NOT_OFFERED;
    enrolment wanted = enrolment_of(who);
    wanted.name = given->name;
    TYD_TRY(allow_password(ctx, who));
    TYD_TRY(directory_check_name(ctx, who->account, given->name)); /* before the slow part */
    TYD_TRY(password_hash(ctx, given->password, &wanted.proof.new_hash));
    return enrol(ctx, who, &wanted, reply);
}

static tyd_status register_account(tyd_ctx *ctx, void *state, const Accounts__Credentials *given,
                                   Accounts__Session *reply) {
    tyd_client_info who;
    TYD_TRY(describe_stranger(ctx, &who));
    return enrol_by_password(ctx, &who, given, reply);
}

static tyd_status upgrade(tyd_ctx *ctx, void *state, const Accounts__Credentials *given,
                          Accounts__Session *reply) {
    tyd_client_info who;
    TYD_TRY(caller_describe(ctx, &who));
    return enrol_by_password(ctx, &who, given, reply);
}

static tyd_status log_in_as_guest(tyd_ctx *ctx, void *state, Accounts__Session *reply) {
    tyd_client_info who;
    TYD_TRY(describe_stranger(ctx, &who));
    if (!tyd_setting_integer(ctx, "guests")) return ACCOUNTS__REFUSAL__NOT_OFFERED;
    TYD_TRY(brake_allow(ctx, &who));
    enrolment wanted = enrolment_of(&who);
    return enrol(ctx, &who, &wanted, reply);
}

/* `new_hash` is that of a password to change to, or NULL. */
static tyd_status judge_guess(tyd_ctx *ctx, const char *account, const char *password, Proof proof,
                              char *new_hash, const Admission **admission) {
    TYD_TRY(password_check(ctx, password, proof.hash, &proof.new_hash));
    if (new_hash) proof.new_hash = new_hash;
    proof.revokes = new_hash != NULL;
    return keeping_admit_by_password_call_to(ctx, ACCOUNT(account), &proof, admission);
}

/* One that is only put off must not count, or a wave of logins would lock out those who retry. */
static tyd_status enter_by_password(tyd_ctx *ctx, const tyd_client_info *who,
                                    const Accounts__Profile *as, const char *password,
                                    char *new_hash, Accounts__Session *reply) {
    Proof proof = PROOF__INIT;
    const Proof *stored;
    const Admission *admission;
    proof.network = who->network;
    TYD_TRY(keeping_begin_guess_call_to(ctx, ACCOUNT(as->account), &proof, &stored));
    proof.hash = stored->hash;
    tyd_status status = judge_guess(ctx, as->account, password, proof, new_hash, &admission);
    if (status == TYD_OK) return let_in(ctx, who, as, admission, reply);
    if (status == ACCOUNTS__REFUSAL__WRONG_CREDENTIALS) {
        tyd_metric_add(ctx, METRIC_WRONG_PASSWORDS, 1);
    } else {
        keeping_take_back_guess_call_to(ctx, ACCOUNT(as->account), &proof);
    }
    return status;
}

static tyd_status log_in(tyd_ctx *ctx, void *state, const Accounts__Credentials *given,
                         Accounts__Session *reply) {
    tyd_client_info who;
    Accounts__Profile *as;
    TYD_TRY(describe_stranger(ctx, &who));
    TYD_TRY(allow_password(ctx, &who));
    TYD_TRY(
        or_else(directory_by_name(ctx, given->name, &as), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS));
    return enter_by_password(ctx, &who, as, given->password, NULL, reply);
}

static tyd_status change_password(tyd_ctx *ctx, void *state, const Accounts__PasswordChange *given,
                                  Accounts__Session *reply) {
    tyd_client_info who;
    Accounts__Profile *as;
    char *new_hash;
    TYD_TRY(caller_describe(ctx, &who));
    TYD_TRY(allow_password(ctx, &who));
    TYD_TRY(directory_by_id(ctx, who.account, &as));
    TYD_TRY(password_hash(ctx, given->new_password, &new_hash)); /* so a bad one costs no guess */
    return enter_by_password(ctx, &who, as, given->old_password, new_hash, reply);
}

static tyd_status log_in_with_token(tyd_ctx *ctx, void *state, const Accounts__Token *given,
                                    Accounts__Session *reply) {
    tyd_client_info who;
    char account[TYD_NAME_MAX + 1];
    Accounts__Profile *as;
    Proof proof = PROOF__INIT;
    const Admission *admission;
    TYD_TRY(describe_stranger(ctx, &who));
    token_read_account(given->token, account);
    TYD_TRY(or_else(directory_by_id(ctx, account, &as), ACCOUNTS__REFUSAL__BAD_TOKEN));
    proof.token = given->token;
    TYD_TRY(keeping_admit_by_token_call_to(ctx, ACCOUNT(account), &proof, &admission));
    return let_in(ctx, &who, as, admission, reply);
}

static tyd_status enrol_by_ticket(tyd_ctx *ctx, const tyd_client_info *who, ticket *read,
                                  Accounts__Session *reply) {
    enrolment wanted = enrolment_of(who);
    wanted.name = read->name;
    wanted.subject = read->subject;
    wanted.proof.ticket = &read->use;
    return enrol(ctx, who, &wanted, reply);
}

static tyd_status log_in_with_ticket(tyd_ctx *ctx, void *state, const Accounts__Ticket *given,
                                     Accounts__Session *reply) {
    tyd_client_info who;
    ticket read;
    TYD_TRY(describe_stranger(ctx, &who));
    TYD_TRY(brake_allow(ctx, &who));
    TYD_TRY(ticket_read(ctx, given->ticket, &read));

    Accounts__Profile *as;
    tyd_status status = directory_by_subject(ctx, read.subject, &as);
    if (status == ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT) {
        status = enrol_by_ticket(ctx, &who, &read, reply);
        if (status != ACCOUNTS__REFUSAL__TICKET_TAKEN) return status;
        status = directory_by_subject(ctx, read.subject, &as); /* another client was quicker */
    }
    TYD_TRY(status);
    Proof proof = PROOF__INIT;
    const Admission *admission;
    proof.ticket = &read.use;
    TYD_TRY(keeping_admit_by_ticket_call_to(ctx, ACCOUNT(as->account), &proof, &admission));
    return let_in(ctx, &who, as, admission, reply);
}

static tyd_status upgrade_with_ticket(tyd_ctx *ctx, void *state, const Accounts__Ticket *given,
                                      Accounts__Session *reply) {
    tyd_client_info who;
    ticket read;
    TYD_TRY(caller_describe(ctx, &who));
    TYD_TRY(brake_allow(ctx, &who));
    TYD_TRY(ticket_read(ctx, given->ticket, &read));
    return enrol_by_ticket(ctx, &who, &read, reply);
}

static tyd_status log_out(tyd_ctx *ctx, void *state, const Accounts__Leaving *leaving) {
    tyd_client_info who;
    Accounts__Profile *as;
    TYD_TRY(caller_describe(ctx, &who));
    TYD_TRY(directory_by_id(ctx, who.account, &as));
    TYD_TRY(keeping_forget_call_to(ctx, ACCOUNT(as->account), leaving));
    TYD_TRY(tyd_reply(ctx, tyd_message(ctx), TYD_NO_BODY));
    return unless_away(tyd_client_kick(ctx, who.client, ACCOUNTS__REFUSAL__LOGGED_OUT));
}

static tyd_status find(tyd_ctx *ctx, void *state, const Accounts__Search *search,
                       Accounts__Profiles *reply) {
    door *self = state;
    if (!pace_allows(&self->searches, ctx, SEARCH_PERIOD, SEARCH_BURST))
        return ACCOUNTS__REFUSAL__SEARCH_REFUSED;
    return directory_search(ctx, search, reply);
}

#define FOR_MEMBERS .from_client = true, .awaits = true, .max_size = 16384
#define FOR_STRANGERS FOR_MEMBERS, .before_login = true

const tyd_actor_def door_actor = {
    .name = "accounts_door",
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(door),
    .on_undelivered = log_unless_away,
    .handlers =
        TYD_HANDLERS({ACCOUNTS_REGISTER(register_account), FOR_STRANGERS},
                     {ACCOUNTS_LOG_IN(log_in), FOR_STRANGERS},
                     {ACCOUNTS_LOG_IN_AS_GUEST(log_in_as_guest), FOR_STRANGERS},
                     {ACCOUNTS_LOG_IN_WITH_TOKEN(log_in_with_token), FOR_STRANGERS},
                     {ACCOUNTS_LOG_IN_WITH_TICKET(log_in_with_ticket), FOR_STRANGERS},
                     {ACCOUNTS_UPGRADE(upgrade), FOR_MEMBERS},
                     {ACCOUNTS_UPGRADE_WITH_TICKET(upgrade_with_ticket), FOR_MEMBERS},
                     {ACCOUNTS_CHANGE_PASSWORD(change_password), FOR_MEMBERS},
                     {ACCOUNTS_LOG_OUT(log_out), FOR_MEMBERS}, {ACCOUNTS_FIND(find), FOR_MEMBERS}),
};
