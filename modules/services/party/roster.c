/* The rules of a party. */
#include "roster.h"

#include <string.h>

#include "common/callers.h"
#include "common/ids.h"
#include "common/records.h"
#include "common/seconds.h"

static const record_kind rosters = {ROSTER_PREFIX, &party__roster__descriptor};

tyd_status roster_get(tyd_ctx *ctx, const char *account, Party__Roster **roster) {
    return record_get(ctx, &rosters, account, (void *)roster);
}

/* `n_members` if it is none. */
static size_t place_of(const Party__Roster *roster, const char *account) {
    size_t place = 0;
    while (place < roster->n_members && strcmp(roster->members[place]->account, account) != 0)
        place++;
    return place;
}

static tyd_status add_member(tyd_ctx *ctx, Party__Roster *roster, const char *account,
                             const char *name) {
    Party__Member *last = TYD_APPEND(ctx, roster, members);
    if (!last) return TYD_NO_MEMORY;
    TYD_TRY(tyd_set_text(ctx, &last->account, tyd_text(account)));
    return tyd_set_text(ctx, &last->name, tyd_text(name));
}

/* The earliest to have joined of those who are online, or NULL. */
static char *first_online(const Party__Roster *roster) {
    for (size_t i = 0; i < roster->n_members; i++) {
        if (!roster->members[i]->away_since) return roster->members[i]->account;
    }
    return NULL;
}

static bool has_been_away(const tyd_ctx *ctx, const Party__Member *who, const char *setting) {
    return who->away_since &&
           seconds_now(ctx) - who->away_since >= tyd_setting_integer(ctx, setting);
}

static bool review_leader(const tyd_ctx *ctx, Party__Roster *roster) {
    size_t place = place_of(roster, roster->leader);
    bool has_left = place == roster->n_members;
    if (!has_left && !has_been_away(ctx, roster->members[place], "leader_away_seconds"))
        return false;
    char *heir = first_online(roster);
    if (!heir && has_left && roster->n_members > 0) heir = roster->members[0]->account;
    if (heir) roster->leader = heir;
    return heir != NULL;
}

static bool review_name(tyd_ctx *ctx, Party__Roster *roster, const char *account,
                        const char *name) {
    size_t place = place_of(roster, account);
    if (!name || place == roster->n_members || strcmp(roster->members[place]->name, name) == 0)
        return false;
    return tyd_set_text(ctx, &roster->members[place]->name, tyd_text(name)) == TYD_OK;
}

bool roster_review(tyd_ctx *ctx, Party__Roster *roster, const char *account, const char *name) {
    bool has_changed = review_name(ctx, roster, account, name);
    for (size_t i = roster->n_members; i-- > 0;) {
        Party__Member *each = roster->members[i];
        bool is_away = !is_online(ctx, each->account);
        if (is_away != (each->away_since != 0)) {
            each->away_since = is_away ? seconds_now(ctx) : 0;
            has_changed = true;
        }
        if (has_been_away(ctx, each, "away_seconds"))
            has_changed |= TYD_REMOVE(ctx, roster, members, i);
    }
    return review_leader(ctx, roster) || has_changed;
}

/* One change to the party of `by`. */
typedef struct change {
    tyd_status (*apply)(tyd_ctx *ctx, const struct change *self, Party__Roster *roster);
    const char *by;
    const char *by_name;
    const char *account;
    const char *name;
} change;

static tyd_status write_copy(tyd_ctx *ctx, const Party__Roster *roster, const char *account) {
    bool is_member = roster->n_members > 1 && place_of(roster, account) < roster->n_members;
    TYD_TRY(is_member ? record_put(ctx, &rosters, account, roster)
                      : record_delete(ctx, &rosters, account));
    return tyd_publish(ctx, account_topic(EVENT_CHANGED, account), TYD_NO_BODY);
}

/* Every change writes every copy, so two that cross meet in the one that each has read. */
static tyd_status make_change(tyd_ctx *ctx, void *data) {
    const change *self = data;
    Party__Roster *roster;
    TYD_TRY(roster_get(ctx, self->by, &roster));
    if (roster->n_members > MEMBERS_MAX) return TYD_BAD_SIZE;
    const char *former[MEMBERS_MAX];
    size_t former_count = roster->n_members;
    for (size_t i = 0; i < former_count; i++) former[i] = roster->members[i]->account;

    if (self->apply) TYD_TRY(self->apply(ctx, self, roster));
    if (!roster_review(ctx, roster, self->by, self->by_name) && !self->apply) return TYD_OK;
    roster->revision++;
    for (size_t i = 0; i < former_count; i++) {
        if (place_of(roster, former[i]) == roster->n_members)
            TYD_TRY(write_copy(ctx, roster, former[i]));
    }
    for (size_t i = 0; i < roster->n_members; i++)
        TYD_TRY(write_copy(ctx, roster, roster->members[i]->account));
    return TYD_OK;
}

static tyd_status commit(tyd_ctx *ctx, change wanted) {
    return tyd_transact(ctx, &(tyd_transaction_def){.fn = make_change, .data = &wanted});
}

static tyd_status apply_join(tyd_ctx *ctx, const change *self, Party__Roster *roster) {
    Party__Roster *own;
    TYD_TRY(roster_get(ctx, self->account, &own));
    if (own->party) return PARTY__REFUSAL__IN_A_PARTY_ALREADY;
    if (!roster->party) {
        if (!is_online(ctx, self->by)) return PARTY__REFUSAL__NO_INVITATION;
        roster->party = 1 + id_draw(ctx) % INT64_MAX; /* which Lua shows as it is */
        TYD_TRY(add_member(ctx, roster, self->by, self->by_name));
        roster->leader = roster->members[0]->account;
    }
    if (strcmp(roster->leader, self->by) != 0) return PARTY__REFUSAL__NO_INVITATION;
    if ((int64_t)roster->n_members >= tyd_setting_integer(ctx, "size"))
        return PARTY__REFUSAL__PARTY_FULL;
    return add_member(ctx, roster, self->account, self->name);
}

tyd_status roster_join(tyd_ctx *ctx, const char *inviter, const char *inviter_name,
                       const char *account, const char *name) {
    return commit(ctx, (change){apply_join, inviter, inviter_name, account, name});
}

static tyd_status check_order(const change *self, const Party__Roster *roster, bool needs_leader) {
    if (!roster->party) return PARTY__REFUSAL__NOT_IN_PARTY;
    if (needs_leader && strcmp(roster->leader, self->by) != 0)
        return PARTY__REFUSAL__NOT_THE_LEADER;
    return place_of(roster, self->account) < roster->n_members ? TYD_OK
                                                               : PARTY__REFUSAL__NOT_A_MEMBER;
}

static tyd_status apply_removal(tyd_ctx *ctx, const change *self, Party__Roster *roster) {
    TYD_TRY(check_order(self, roster, strcmp(self->by, self->account) != 0));
    return TYD_REMOVE(ctx, roster, members, place_of(roster, self->account)) ? TYD_OK
                                                                             : TYD_NO_MEMORY;
}

tyd_status roster_remove(tyd_ctx *ctx, const char *by, const char *account) {
    return commit(ctx, (change){apply_removal, by, .account = account});
}

static tyd_status apply_promotion(tyd_ctx *ctx, const change *self, Party__Roster *roster) {
    TYD_TRY(check_order(self, roster, true));
    roster->leader = roster->members[place_of(roster, self->account)]->account;
    return TYD_OK;
}

tyd_status roster_promote(tyd_ctx *ctx, const char *by, const char *account) {
    return commit(ctx, (change){apply_promotion, by, .account = account});
}

tyd_status roster_settle(tyd_ctx *ctx, const char *account, const char *name) {
    return commit(ctx, (change){.by = account, .by_name = name});
}
