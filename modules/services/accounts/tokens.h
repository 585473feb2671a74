/* A token is its account's id, a dot, and 256 random bits. */
#pragma once

#include <tickyard/tickyard.h>

tyd_status token_make(tyd_ctx *ctx, const char *account, char **token);

/* Whose it claims to be: empty if it has no token's form. */
void token_read_account(const char *token, char account[TYD_NAME_MAX + 1]);
