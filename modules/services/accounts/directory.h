/* Which accounts exist, by id, by name, and by their tickets' subject. A look loads none. All these
 * calls await, and those that write belong in a transaction. */
#pragma once

#include "tickyard/accounts.tyd.h"

/* Each gives NO_SUCH_ACCOUNT if there is none. A name is as it was typed. */
tyd_status directory_by_id(tyd_ctx *ctx, const char *id, Accounts__Profile **found);
tyd_status directory_by_name(tyd_ctx *ctx, const char *typed, Accounts__Profile **found);
tyd_status directory_by_subject(tyd_ctx *ctx, const char *subject, Accounts__Profile **found);

/* BAD_NAME, or NAME_TAKEN if another account than `id` has it. `id` may be "". */
tyd_status directory_check_name(tyd_ctx *ctx, const char *id, const char *typed);

/* Enters an account under a new id. Without a name, it gets one such as "Guest-4K7Q2X". */
tyd_status directory_add(tyd_ctx *ctx, const char *typed, const char *title,
                         Accounts__Profile *added);

/* Frees its old name. */
tyd_status directory_rename(tyd_ctx *ctx, Accounts__Profile *profile, const char *typed);

/* TICKET_TAKEN. */
tyd_status directory_tie(tyd_ctx *ctx, const Accounts__Profile *profile, const char *subject);

tyd_status directory_search(tyd_ctx *ctx, const Accounts__Search *search,
                            Accounts__Profiles *reply);
