/* Keeps invitations until they lapse. */
#include "invitations.h"

#include <stdio.h>
#include <string.h>

struct invitation *invitations_find(invitations *self, const tyd_ctx *ctx, const char *from) {
    for (struct invitation *each = self->all; each < self->all + INVITATIONS_MAX; each++) {
        if (each->lapses_at > tyd_now(ctx) && strcmp(each->from, from) == 0) return each;
    }
    return NULL;
}

void invitations_add(invitations *self, const tyd_ctx *ctx, const Party__Invitation *given) {
    struct invitation *oldest = self->all;
    for (struct invitation *each = self->all; each < self->all + INVITATIONS_MAX; each++) {
        if (each->lapses_at < oldest->lapses_at) oldest = each;
    }
    snprintf(oldest->from, sizeof oldest->from, "%s", given->from);
    snprintf(oldest->from_name, sizeof oldest->from_name, "%s", given->from_name);
    oldest->lapses_at = tyd_now(ctx) + TYD_SEC(given->seconds);
}
