/* The route with which staff give an account a player of 0.1's, if registering can't: the old name
 * is refused by `accounts`, or is taken in another case. */
#include "character.h"
#include "tickyard/accounts.tyd.h"
#include "tickyard/http.tyd.h"

typedef struct {
    const char *old_name;
    const char *account;
} ruling;

static tyd_status carry_out(tyd_ctx *ctx, void *data) {
    const ruling *self = data;
    tyd_status status = inheritance_run(ctx, self->old_name, self->account);
    return status == REFUSAL__NOT_THERE ? TYD_NOT_FOUND : status;
}

static tyd_status find_account(tyd_ctx *ctx, const char *name, const char **account) {
    Accounts__Search search = ACCOUNTS__SEARCH__INIT;
    search.names = (char **)&name;
    search.n_names = 1;
    const Accounts__Profiles *found;
    TYD_TRY(accounts_find_call(ctx, tyd_find(ctx, "accounts"), &search, &found));
    if (found->n_profiles == 0) return ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT;
    *account = found->profiles[0]->account;
    return TYD_OK;
}

tyd_status support_inherit(tyd_ctx *ctx, const Http__Request *request, Http__Response *response) {
    const char *heir = TYD_HTTP_GET(request, json, "heir");
    ruling given = {.old_name = TYD_HTTP_GET(request, json, "old_name")};
    if (!heir[0] || !given.old_name[0]) return TYD_INVALID;
    TYD_TRY(find_account(ctx, heir, &given.account));
    TYD_TRY(tyd_transact(ctx, &(tyd_transaction_def){.fn = carry_out, .data = &given}));
    return TYD_HTTP_ADD(ctx, response, json, "account", given.account);
}
