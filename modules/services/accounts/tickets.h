/* Tickets from a studio's login server: JSON Web Tokens, signed with Ed25519. */
#pragma once

#include <tickyard/tickyard.h>

#include "keeping.tyd.h"

/* Its texts last until the handler returns. */
typedef struct {
    char *subject;
    char *name; /* or NULL */
    Digest use; /* which tells it from any other, until it expires */
} ticket;

/* BAD_TICKET, with the cause in the log. */
tyd_status ticket_read(tyd_ctx *ctx, const char *text, ticket *read);

/* An `on_prepare`. It shares the keys of the setting `ticket_keys`, for `free` to free. */
tyd_status tickets_load_keys(tyd_ctx *ctx);
