/* Who may be written to. A mailbox that is loaded stays in the store for good, so a client's word
 * for an account is looked up first. Both calls await. */
#pragma once

#include <tickyard/tickyard.h>

/* Notes an account that has logged in. */
tyd_status recipient_enrol(tyd_ctx *ctx, tyd_client_info *owner);

/* Gives its name, which lasts until the handler returns, or NO_SUCH_RECIPIENT. */
tyd_status recipient_find(tyd_ctx *ctx, char *account, char **name);
