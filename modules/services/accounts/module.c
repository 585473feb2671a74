/* The module, and the service that game code asks. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "account.h"
#include "brake.h"
#include "directory.h"
#include "door.h"
#include "passwords.h"
#include "tickets.h"

enum { REASON_SIZE_MAX = 1024 };

static tyd_status find(tyd_ctx *ctx, void *state, const Accounts__Search *search,
                       Accounts__Profiles *reply) {
    return directory_search(ctx, search, reply);
}

static tyd_status check_exists(tyd_ctx *ctx, const char *account) {
    Accounts__Profile *found;
    return directory_by_id(ctx, account, &found);
}

static tyd_status set_ban(tyd_ctx *ctx, void *state, const Accounts__Ban *ban) {
    if (strlen(ban->reason) > REASON_SIZE_MAX) return TYD_BAD_SIZE;
    TYD_TRY(check_exists(ctx, ban->account));
    return accounts_admin_set_ban_call_to(ctx, ACCOUNT(ban->account), ban);
}

static tyd_status revoke(tyd_ctx *ctx, void *state, const Accounts__Profile *whose) {
    TYD_TRY(check_exists(ctx, whose->account));
    return keeping_reset_call_to(ctx, ACCOUNT(whose->account), &(Proof)PROOF__INIT);
}

static tyd_status set_password(tyd_ctx *ctx, void *state, const Accounts__PasswordReset *given) {
    Proof proof = PROOF__INIT;
    TYD_TRY(check_exists(ctx, given->account));
    TYD_TRY(password_hash(ctx, given->password, &proof.new_hash));
    return keeping_reset_call_to(ctx, ACCOUNT(given->account), &proof);
}

static tyd_status rename_in_directory(tyd_ctx *ctx, void *data) {
    const Accounts__Profile *wanted = data;
    Accounts__Profile *profile;
    TYD_TRY(directory_by_id(ctx, wanted->account, &profile));
    return directory_rename(ctx, profile, wanted->name);
}

static tyd_status rename_account(tyd_ctx *ctx, void *state, const Accounts__Profile *wanted) {
    return tyd_transact(ctx,
                        &(tyd_transaction_def){.fn = rename_in_directory, .data = (void *)wanted});
}

static const tyd_actor_def service_actor = {
    .name = "accounts",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .handlers = TYD_HANDLERS({ACCOUNTS_FIND(find), .awaits = true},
                             {ACCOUNTS_ADMIN_SET_BAN(set_ban), .awaits = true},
                             {ACCOUNTS_ADMIN_REVOKE(revoke), .awaits = true},
                             {ACCOUNTS_ADMIN_SET_PASSWORD(set_password), .awaits = true},
                             {ACCOUNTS_ADMIN_RENAME(rename_account), .awaits = true}),
};

static tyd_status prepare(tyd_ctx *ctx) {
    return sodium_init() < 0 ? TYD_FAILED : tickets_load_keys(ctx);
}

TYD_MODULE(.name = "accounts", .version = TYD_VERSION, .opcodes = TYD_OPCODES({600, 639}),
           .login_gate = true, .schemas = TYD_SCHEMAS(&tickyard_accounts_schema, &keeping_schema),
           .actors = TYD_ACTORS(&door_actor, &account_actor, &hasher_actor, &brake_actor,
                                &service_actor),
           .exports = TYD_EXPORTS(TYD_WORK(PASSWORD_WORK, password_work)), .on_prepare = prepare,
           .on_review = prepare, .free_shared = free,
           .settings = TYD_SETTINGS(
               {.name = "registration", .kind = TYD_BOOLEAN, .fallback = "true"},
               {.name = "guests", .kind = TYD_BOOLEAN, .fallback = "true"},
               {"token_days", TYD_INTEGER, "30", 1, 3650},
               {"guest_days", TYD_INTEGER, "365", 1, 3650},
               {.name = "ticket_keys", .kind = TYD_PATH, .fallback = ""},
               {.name = "ticket_audience", .fallback = ""},
               {.name = "behind_tls_proxy", .kind = TYD_BOOLEAN, .fallback = "false"},
               {"proxy_listener", TYD_INTEGER, "0", 0, 15}, {"hashes", TYD_INTEGER, "2", 1, 256},
               {"hash_kib", TYD_INTEGER, "65536", 8, 4194304},
               {"hash_passes", TYD_INTEGER, "2", 1, 64},
               {"address_burst", TYD_INTEGER, "60", 1, 1000000},
               {"address_period_ms", TYD_INTEGER, "2000", 1, 3600000}),
           .metrics = TYD_METRICS([METRIC_CREATED] = {.name = "accounts_created",
                                                      .help = "Accounts made, guests too"},
                                  [METRIC_LOGINS] = {.name = "accounts_logins",
                                                     .help = "Clients logged in"},
                                  [METRIC_WRONG_PASSWORDS] = {
                                      .name = "accounts_wrong_passwords",
                                      .help = "Passwords that did not match"}));
