/* Writes and reads tokens. */
#include "tokens.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum { SECRET_SIZE = 32, FOR_URLS = sodium_base64_VARIANT_URLSAFE_NO_PADDING };

tyd_status token_make(tyd_ctx *ctx, const char *account, char **token) {
    unsigned char secret[SECRET_SIZE];
    char spelt[2 * SECRET_SIZE], whole[TYD_NAME_MAX + 1 + sizeof spelt];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2base64(spelt, sizeof spelt, secret, sizeof secret, FOR_URLS);
    snprintf(whole, sizeof whole, "%s.%s", account, spelt);
    return tyd_set_text(ctx, token, tyd_text(whole));
}

void token_read_account(const char *token, char account[TYD_NAME_MAX + 1]) {
    size_t size = strcspn(token, ".");
    if (size > TYD_NAME_MAX || !token[size]) size = 0;
    memcpy(account, token, size);
    account[size] = '\0';
}
