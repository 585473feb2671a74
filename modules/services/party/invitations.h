/* The invitations that one client has been given. They are not saved. */
#pragma once

#include "tickyard/party.tyd.h"

enum { INVITATIONS_MAX = 8, INVITATION_SECONDS = 60 };

/* Zero has none. */
typedef struct {
    struct invitation {
        char from[TYD_NAME_MAX + 1];
        char from_name[TYD_LOGIN_NAME_MAX + 1];
        tyd_time lapses_at;
    } all[INVITATIONS_MAX];
} invitations;

/* The one that is open, or NULL. */
struct invitation *invitations_find(invitations *self, const tyd_ctx *ctx, const char *from);

/* In place of the oldest. */
void invitations_add(invitations *self, const tyd_ctx *ctx, const Party__Invitation *given);
