/* Whatever may have changed, it reads the roster again, so its client hears of changes in order.
 * It also looks each second at who is online, which finds the members of a node that has died. */
#include "companion.h"

#include <stdlib.h>
#include <string.h>
#include <tickyard/cluster.h>

#include "common/callers.h"
#include "common/pace.h"
#include "invitations.h"
#include "roster.h"

enum { EVENT_INVITED = 731 }; /* by account, with an Invitation */
enum { OP_INVITED = 732, OP_REFRESH, OP_LOOK };
enum { REQUESTS_BURST = 10 };

/* A node may die between a commit and its word of that, and its client be back at once elsewhere.
 */
enum { LOOKS_BETWEEN_READS = 30 };

#define REQUEST_PERIOD TYD_SEC(1)
#define LOOK_PERIOD TYD_SEC(1)

typedef struct {
    tyd_client client;
    char account[TYD_NAME_MAX + 1];
    void *roster; /* as last pushed */
    size_t roster_size;
    invitations *invited; /* or NULL, as for most */
    tyd_timer looking;
    unsigned looks;
    tyd_timer last_answer_due;
    pace requests;
} companion;

static tyd_status show(tyd_ctx *ctx, companion *self, tyd_bytes roster) {
    void *copy = malloc(roster.size + 1);
    if (!copy) return TYD_NO_MEMORY;
    if (roster.size > 0) memcpy(copy, roster.data, roster.size);
    free(self->roster);
    self->roster = copy;
    self->roster_size = roster.size;

    tyd_timer_cancel(ctx, self->looking);
    tyd_timer_def beat = {.every = LOOK_PERIOD, .opcode = OP_LOOK, .label = "party"};
    if (roster.size > 0) TYD_TRY(tyd_timer_start(ctx, &beat, &self->looking));
    TYD_TRY(tyd_publish(ctx, account_topic(ROSTER_OPCODE, self->account), roster));
    return unless_away(tyd_client_push(ctx, self->client, ROSTER_OPCODE, roster));
}

static tyd_status refresh(tyd_ctx *ctx, companion *self) {
    Party__Roster *roster;
    tyd_bytes now;
    TYD_TRY(roster_get(ctx, self->account, &roster));
    TYD_TRY(tyd_encode(ctx, &roster->base, &now));
    bool is_known = self->roster && now.size == self->roster_size &&
                    (now.size == 0 || memcmp(now.data, self->roster, now.size) == 0);
    return is_known ? TYD_OK : show(ctx, self, now);
}

static tyd_status on_refresh(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = refresh(ctx, state);
    if (status == TYD_OK || status == TYD_CANCELLED) return status;
    tyd_timer_start(ctx, &(tyd_timer_def){.after = LOOK_PERIOD, .opcode = OP_REFRESH}, NULL);
    return status;
}

static tyd_status look(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    companion *self = state;
    tyd_client_info owner;
    if (tyd_client_describe(ctx, self->client, &owner) != TYD_OK) return TYD_OK;
    Party__Roster *known =
        tyd_decode(ctx, &party__roster__descriptor, tyd_bytes_of(self->roster, self->roster_size));
    if (!known) return TYD_NO_MEMORY;
    if (roster_review(ctx, known, owner.account, owner.name)) {
        TYD_TRY(roster_settle(ctx, owner.account, owner.name));
        return refresh(ctx, self);
    }
    bool is_due = tyd_node_number(ctx) != 0 && ++self->looks % LOOKS_BETWEEN_READS == 0;
    return is_due ? refresh(ctx, self) : TYD_OK;
}

static tyd_status begin_request(tyd_ctx *ctx, companion *self, tyd_client_info *caller) {
    TYD_TRY(caller_describe(ctx, caller));
    return pace_allows(&self->requests, ctx, REQUEST_PERIOD, REQUESTS_BURST)
               ? TYD_OK
               : PARTY__REFUSAL__PARTY_TOO_FAST;
}

/* The change has committed, so the request has succeeded even if the roster has to follow later. */
static tyd_status end_request(tyd_ctx *ctx, companion *self, tyd_status outcome) {
    if (outcome == TYD_OK) refresh(ctx, self);
    return outcome;
}

static tyd_status check_invitation(tyd_ctx *ctx, const companion *self, const char *invitee) {
    if (!is_online(ctx, invitee) || strcmp(invitee, self->account) == 0)
        return PARTY__REFUSAL__CANNOT_INVITE;
    Party__Roster *own, *theirs;
    TYD_TRY(roster_get(ctx, self->account, &own));
    if (own->party && strcmp(own->leader, self->account) != 0)
        return PARTY__REFUSAL__NOT_THE_LEADER;
    if ((int64_t)own->n_members >= tyd_setting_integer(ctx, "size"))
        return PARTY__REFUSAL__PARTY_FULL;
    TYD_TRY(roster_get(ctx, invitee, &theirs));
    return theirs->party ? PARTY__REFUSAL__IN_A_PARTY_ALREADY : TYD_OK;
}

static tyd_status invite(tyd_ctx *ctx, void *state, const Party__Person *invitee) {
    companion *self = state;
    tyd_client_info caller;
    TYD_TRY(begin_request(ctx, self, &caller));
    TYD_TRY(check_invitation(ctx, self, invitee->account));

    /* The invitee's node may die between its commit and its word of that. */
    tyd_timer_def lapse = {
        .after = TYD_SEC(INVITATION_SECONDS + 10), .opcode = OP_REFRESH, .label = "invitation"};
    tyd_timer_cancel(ctx, self->last_answer_due);
    TYD_TRY(tyd_timer_start(ctx, &lapse, &self->last_answer_due));

    Party__Invitation invitation = PARTY__INVITATION__INIT;
    invitation.from = caller.account;
    invitation.from_name = caller.name;
    invitation.seconds = INVITATION_SECONDS;
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, &invitation.base, &body));
    return tyd_publish(ctx, account_topic(EVENT_INVITED, invitee->account), body);
}

/* One who asks again while the last is open is not heard. */
static tyd_status on_invited(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    companion *self = state;
    const Party__Invitation *given = tyd_decode(ctx, &party__invitation__descriptor, msg->body);
    if (!self->invited) self->invited = calloc(1, sizeof *self->invited);
    if (!given || !self->invited) return TYD_NO_MEMORY;
    if (invitations_find(self->invited, ctx, given->from)) return TYD_OK;
    invitations_add(self->invited, ctx, given);
    return unless_away(invitation_push(ctx, self->client, given));
}

static struct invitation *invitation_from(const tyd_ctx *ctx, companion *self, const char *from) {
    return self->invited ? invitations_find(self->invited, ctx, from) : NULL;
}

static tyd_status accept_invitation(tyd_ctx *ctx, void *state, const Party__Person *inviter) {
    companion *self = state;
    tyd_client_info caller;
    TYD_TRY(begin_request(ctx, self, &caller));
    struct invitation *open = invitation_from(ctx, self, inviter->account);
    if (!open) return PARTY__REFUSAL__NO_INVITATION;
    tyd_status status = roster_join(ctx, open->from, open->from_name, caller.account, caller.name);
    if (status == TYD_OK) open->lapses_at = 0;
    return end_request(ctx, self, status);
}

static tyd_status decline(tyd_ctx *ctx, void *state, const Party__Person *inviter) {
    tyd_client_info caller;
    TYD_TRY(begin_request(ctx, state, &caller));
    struct invitation *open = invitation_from(ctx, state, inviter->account);
    if (!open) return PARTY__REFUSAL__NO_INVITATION;
    open->lapses_at = 0;
    Party__Declined news = PARTY__DECLINED__INIT;
    news.by = caller.account;
    news.by_name = caller.name;
    return unless_away(declined_push(ctx, tyd_client_find(ctx, inviter->account), &news));
}

static tyd_status leave(tyd_ctx *ctx, void *state) {
    tyd_client_info caller;
    TYD_TRY(begin_request(ctx, state, &caller));
    return end_request(ctx, state, roster_remove(ctx, caller.account, caller.account));
}

static tyd_status remove_member(tyd_ctx *ctx, void *state, const Party__Person *who) {
    tyd_client_info caller;
    TYD_TRY(begin_request(ctx, state, &caller));
    return end_request(ctx, state, roster_remove(ctx, caller.account, who->account));
}

static tyd_status promote(tyd_ctx *ctx, void *state, const Party__Person *who) {
    tyd_client_info caller;
    TYD_TRY(begin_request(ctx, state, &caller));
    return end_request(ctx, state, roster_promote(ctx, caller.account, who->account));
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    companion *self = state;
    tyd_client_info owner;
    if (!owner_describe(ctx, &owner)) return TYD_OK;
    self->client = owner.client;
    memcpy(self->account, owner.account, sizeof self->account);
    TYD_TRY(tyd_subscribe(ctx, account_topic(EVENT_INVITED, self->account), OP_INVITED));
    TYD_TRY(tyd_subscribe(ctx, account_topic(EVENT_CHANGED, self->account), OP_REFRESH));
    return tyd_send(ctx, tyd_self(ctx), OP_REFRESH, TYD_NO_BODY);
}

static void stop(tyd_ctx *ctx, void *state) {
    companion *self = state;
    free(self->roster);
    free(self->invited);
}

#define FOR_CLIENTS .from_client = true, .awaits = true, .max_size = 256

const tyd_actor_def companion_actor = {
    .name = "party_companion",
    STARTS_AT_LOGIN,
    .state_size = sizeof(companion),
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS(
        {PARTY_INVITE(invite), FOR_CLIENTS}, {PARTY_ACCEPT(accept_invitation), FOR_CLIENTS},
        {PARTY_DECLINE(decline), FOR_CLIENTS}, {PARTY_LEAVE(leave), FOR_CLIENTS},
        {PARTY_REMOVE(remove_member), FOR_CLIENTS}, {PARTY_PROMOTE(promote), FOR_CLIENTS},
        {.opcode = OP_INVITED, .fn = on_invited},
        {.opcode = OP_REFRESH, .fn = on_refresh, .awaits = true},
        {.opcode = OP_LOOK, .fn = look, .awaits = true}),
};
