/* Keeps the directory as keys of the store. */
#include "directory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/callers.h"
#include "common/ids.h"
#include "common/records.h"
#include "common/text.h"

enum { ID_LETTERS = 12, LETTERS_IN_NAME = 6, SEARCH_MAX = 100 };

static const record_kind ids = {"accounts/id/", &accounts__profile__descriptor};
static const record_kind names = {"accounts/name/", &accounts__profile__descriptor};
static const record_kind subjects = {"accounts/subject/", &accounts__profile__descriptor};

static tyd_status look_up(tyd_ctx *ctx, const record_kind *kind, const char *key,
                          Accounts__Profile **found) {
    TYD_TRY(record_get(ctx, kind, key, (void *)found));
    return (*found)->account[0] ? TYD_OK : ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT;
}

tyd_status directory_by_id(tyd_ctx *ctx, const char *id, Accounts__Profile **found) {
    return is_account(id) ? look_up(ctx, &ids, id, found) : ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT;
}

static tyd_status read_name(tyd_ctx *ctx, const char *typed, char **name, char **folded) {
    tyd_status status = text_as_name(ctx, typed, name);
    if (status == TYD_OK) status = text_folded(ctx, *name, folded);
    return status == TYD_REFUSED ? ACCOUNTS__REFUSAL__BAD_NAME : status;
}

tyd_status directory_by_name(tyd_ctx *ctx, const char *typed, Accounts__Profile **found) {
    char *name, *folded;
    tyd_status status = read_name(ctx, typed, &name, &folded);
    if (status == ACCOUNTS__REFUSAL__BAD_NAME) return ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT;
    return status == TYD_OK ? look_up(ctx, &names, folded, found) : status;
}

tyd_status directory_by_subject(tyd_ctx *ctx, const char *subject, Accounts__Profile **found) {
    TYD_TRY(look_up(ctx, &subjects, subject, found));
    return directory_by_id(ctx, (*found)->account, found);
}

tyd_status directory_check_name(tyd_ctx *ctx, const char *id, const char *typed) {
    char *name, *folded;
    Accounts__Profile *holder;
    TYD_TRY(read_name(ctx, typed, &name, &folded));
    TYD_TRY(record_get(ctx, &names, folded, (void *)&holder));
    bool is_free = !holder->account[0] || strcmp(holder->account, id) == 0;
    return is_free ? TYD_OK : ACCOUNTS__REFUSAL__NAME_TAKEN;
}

tyd_status directory_rename(tyd_ctx *ctx, Accounts__Profile *profile, const char *typed) {
    char *folded;
    TYD_TRY(directory_check_name(ctx, profile->account, typed));
    if (profile->name[0]) {
        TYD_TRY(text_folded(ctx, profile->name, &folded));
        TYD_TRY(record_delete(ctx, &names, folded));
    }
    TYD_TRY(read_name(ctx, typed, &profile->name, &folded));
    TYD_TRY(record_put(ctx, &names, folded, profile));
    return record_put(ctx, &ids, profile->account, profile);
}

/* Its letters can't be taken for each other. It starts with one that is no digit, so that no
 * program takes it for a number. */
static void draw_id(tyd_ctx *ctx, char id[ID_LETTERS + 1]) {
    static const char letters[] = "0123456789abcdefghjkmnpqrstvwxyz";
    enum { DIGITS = 10, ALL = sizeof letters - 1 };
    uint64_t bits = id_draw(ctx);
    for (size_t i = 1; i < ID_LETTERS; i++, bits /= ALL) id[i] = letters[bits % ALL];
    id[0] = letters[DIGITS + bits % (ALL - DIGITS)];
    id[ID_LETTERS] = '\0';
}

static tyd_status try_to_add(tyd_ctx *ctx, const char *typed, const char *title,
                             Accounts__Profile *added) {
    char id[ID_LETTERS + 1], made_up[TYD_NAME_MAX + 1];
    draw_id(ctx, id);
    int end = snprintf(made_up, sizeof made_up, "%s-%.*s", title, LETTERS_IN_NAME, id);
    for (int i = end - LETTERS_IN_NAME; i < end; i++) made_up[i] = (char)toupper(made_up[i]);

    Accounts__Profile *namesake;
    TYD_TRY(record_get(ctx, &ids, id, (void *)&namesake));
    if (namesake->account[0]) return TYD_EXISTS;
    accounts__profile__init(added);
    TYD_TRY(tyd_set_text(ctx, &added->account, tyd_text(id)));
    tyd_status status = directory_rename(ctx, added, typed ? typed : made_up);
    return !typed && status == ACCOUNTS__REFUSAL__NAME_TAKEN ? TYD_EXISTS : status;
}

tyd_status directory_add(tyd_ctx *ctx, const char *typed, const char *title,
                         Accounts__Profile *added) {
    tyd_status status = TYD_EXISTS;
    while (status == TYD_EXISTS) status = try_to_add(ctx, typed, title, added);
    return status;
}

tyd_status directory_tie(tyd_ctx *ctx, const Accounts__Profile *profile, const char *subject) {
    Accounts__Profile *tie;
    TYD_TRY(record_get(ctx, &subjects, subject, (void *)&tie));
    if (tie->account[0]) return ACCOUNTS__REFUSAL__TICKET_TAKEN;
    tie->account = profile->account;
    return record_put(ctx, &subjects, subject, tie);
}

tyd_status directory_search(tyd_ctx *ctx, const Accounts__Search *search,
                            Accounts__Profiles *reply) {
    size_t count = search->n_accounts + search->n_names;
    if (count > SEARCH_MAX) return ACCOUNTS__REFUSAL__SEARCH_REFUSED;
    for (size_t i = 0; i < count; i++) {
        Accounts__Profile *found;
        tyd_status status =
            i < search->n_accounts
                ? directory_by_id(ctx, search->accounts[i], &found)
                : directory_by_name(ctx, search->names[i - search->n_accounts], &found);
        if (status == ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT) continue;
        TYD_TRY(status);
        Accounts__Profile *last = TYD_APPEND(ctx, reply, profiles);
        if (!last) return TYD_NO_MEMORY;
        *last = *found;
    }
    return TYD_OK;
}
