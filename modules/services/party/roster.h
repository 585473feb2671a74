/* A party in the store. Each member's key has the whole roster, so one read gives it, and a party
 * that ends leaves nothing behind. These calls await, and each change is a transaction. */
#pragma once

#include "tickyard/party.tyd.h"

#define ROSTER_PREFIX "party/"

enum { MEMBERS_MAX = 40 };

/* By account, with no body: its roster has changed. */
enum { EVENT_CHANGED = 730 };

/* Empty for one who is in none. */
tyd_status roster_get(tyd_ctx *ctx, const char *account, Party__Roster **roster);

tyd_status roster_join(tyd_ctx *ctx, const char *inviter, const char *inviter_name,
                       const char *account, const char *name);

/* `by` is that account itself, or its leader. */
tyd_status roster_remove(tyd_ctx *ctx, const char *by, const char *account);
tyd_status roster_promote(tyd_ctx *ctx, const char *by, const char *account);

/* Notes this account's present name, and who has gone and come back. Replaces an absent leader, and
 * drops those who are long gone. */
tyd_status roster_settle(tyd_ctx *ctx, const char *account, const char *name);

/* Does as much to a roster in memory, with no wait. Returns whether that has changed it. */
bool roster_review(tyd_ctx *ctx, Party__Roster *roster, const char *account, const char *name);
