/* Knows the accounts that have logged in, and asks the service "accounts" about any other. */
#include "recipients.h"

#include <string.h>

#include "common/callers.h"
#include "common/records.h"
#include "tickyard/accounts.tyd.h"
#include "tickyard/mail.tyd.h"

static const record_kind recipients = {"mail/recipients/", &accounts__profile__descriptor};

tyd_status recipient_enrol(tyd_ctx *ctx, tyd_client_info *owner) {
    Accounts__Profile *known;
    TYD_TRY(record_get(ctx, &recipients, owner->account, &known));
    if (known->account[0] && strcmp(known->name, owner->name) == 0) return TYD_OK;
    known->account = owner->account;
    known->name = owner->name;
    return record_put(ctx, &recipients, owner->account, known);
}

tyd_status recipient_find(tyd_ctx *ctx, char *account, char **name) {
    Accounts__Profile *known;
    if (!is_account(account)) return MAIL__REFUSAL__NO_SUCH_RECIPIENT;
    TYD_TRY(record_get(ctx, &recipients, account, &known));
    *name = known->name;
    if (known->account[0]) return TYD_OK;

    tyd_actor service = tyd_find(ctx, "accounts");
    if (!service.bits) return MAIL__REFUSAL__NO_SUCH_RECIPIENT;
    Accounts__Search search = ACCOUNTS__SEARCH__INIT;
    const Accounts__Profiles *found;
    search.accounts = &account;
    search.n_accounts = 1;
    TYD_TRY(accounts_find_call(ctx, service, &search, &found));
    /* Only the exact text is the key of the mailbox that its owner will open. */
    if (found->n_profiles == 0 || strcmp(found->profiles[0]->account, account) != 0)
        return MAIL__REFUSAL__NO_SUCH_RECIPIENT;
    *name = found->profiles[0]->name;
    return TYD_OK;
}
