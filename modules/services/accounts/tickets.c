/* Checks the signature first, and by one algorithm whatever the header says. So only what the
 * studio has written is ever parsed. */
#include "tickets.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "common/seconds.h"
#include "digests.h"
#include "tickyard/accounts.tyd.h"

enum { KEYS_MAX = 8, CLAIMS_SIZE_MAX = 4096, SUBJECT_SIZE_MAX = 255 };

/* In seconds. The second is how far ahead the login server's clock may be. */
enum { LIFE_MAX = 3600, SKEW = 60 };

typedef struct {
    unsigned char keys[KEYS_MAX][crypto_sign_PUBLICKEYBYTES];
    size_t count;
} keyring;

/* Returns what is wrong, or NULL. */
static const char *add_key(keyring *self, const char *kind, const unsigned char *der, long size) {
    if (strcmp(kind, PEM_STRING_PUBLIC) != 0)
        return "it has more than public keys; make it with `openssl pkey -pubout`";
    if (self->count == KEYS_MAX) return "it has more than 8 keys";
    EVP_PKEY *key = d2i_PUBKEY(NULL, &der, size);
    bool is_good =
        key && EVP_PKEY_is_a(key, "ED25519") &&
        EVP_PKEY_get_raw_public_key(key, self->keys[self->count++], &(size_t){sizeof *self->keys});
    EVP_PKEY_free(key);
    return is_good ? NULL : "a key is not of the kind Ed25519";
}

static const char *read_keys(keyring *self, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) return strerror(errno);
    const char *fault = NULL;
    char *kind, *headers;
    unsigned char *der;
    for (long size; !fault && PEM_read(file, &kind, &headers, &der, &size);) {
        fault = add_key(self, kind, der, size);
        OPENSSL_free(kind);
        OPENSSL_free(headers);
        OPENSSL_clear_free(der, (size_t)size);
    }
    fclose(file);
    bool is_at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    if (fault) return fault;
    if (!is_at_end) return "a key is damaged, or cut short";
    return self->count > 0 ? NULL : "it has no line \"-----BEGIN PUBLIC KEY-----\" in plain text";
}

tyd_status tickets_load_keys(tyd_ctx *ctx) {
    const char *path = tyd_setting_text(ctx, "ticket_keys");
    keyring *ring = calloc(1, sizeof *ring);
    if (!ring) return TYD_NO_MEMORY;
    const char *fault = path[0] ? read_keys(ring, path) : NULL;
    if (fault) tyd_log(ctx, TYD_LOG_ERROR, "can't use ticket_keys, %s: %s", path, fault);
    tyd_status status = fault ? TYD_INVALID : tyd_module_share(ctx, ring);
    if (status != TYD_OK) free(ring);
    return status;
}

/* The size of what is decoded, or 0. */
static size_t decode(const char *from, const char *to, void *bytes, size_t room) {
    size_t size;
    return sodium_base642bin(bytes, room, from, (size_t)(to - from), NULL, &size, NULL,
                             sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0
               ? size
               : 0;
}

static bool is_signed(const keyring *ring, const char *text, const char *last_dot) {
    unsigned char signature[crypto_sign_BYTES];
    if (decode(last_dot + 1, strchr(text, '\0'), signature, sizeof signature) != sizeof signature)
        return false;
    for (size_t i = 0; i < ring->count; i++) {
        if (crypto_sign_verify_detached(signature, (const unsigned char *)text,
                                        (size_t)(last_dot - text), ring->keys[i]) == 0)
            return true;
    }
    return false;
}

static bool is_text(const cJSON *value, const char *text) {
    return cJSON_IsString(value) && strcmp(value->valuestring, text) == 0;
}

static bool is_meant_for(const cJSON *audience, const char *wanted) {
    if (!audience) return !wanted[0];
    const cJSON *each;
    cJSON_ArrayForEach(each, audience) {
        if (is_text(each, wanted)) return true;
    }
    return is_text(audience, wanted);
}

static const cJSON *claim(const cJSON *claims, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(claims, name);
}

static const char *read_claims(tyd_ctx *ctx, const cJSON *claims, ticket *read) {
    const cJSON *expiry = claim(claims, "exp"), *start = claim(claims, "nbf");
    const char *subject = cJSON_GetStringValue(claim(claims, "sub"));
    const char *name = cJSON_GetStringValue(claim(claims, "name"));
    double now = (double)seconds_now(ctx);
    if (!cJSON_IsObject(claims)) return "its claims are no JSON object of up to 4 KiB";
    if (!cJSON_IsNumber(expiry)) return "it has no number \"exp\"";
    if (expiry->valuedouble <= now) return "it has expired";
    if (expiry->valuedouble > now + LIFE_MAX + SKEW)
        return "its \"exp\", which is in seconds, is more than an hour ahead";
    if (start && (!cJSON_IsNumber(start) || start->valuedouble > now + SKEW))
        return "its \"nbf\" has not come";
    if (!is_meant_for(claim(claims, "aud"), tyd_setting_text(ctx, "ticket_audience")))
        return "its \"aud\" is not the setting ticket_audience";
    if (!subject || !subject[0] || strlen(subject) > SUBJECT_SIZE_MAX ||
        tyd_set_text(ctx, &read->subject, tyd_text(subject)) != TYD_OK)
        return "its \"sub\" is no text of 1 to 255 bytes";
    if (name && tyd_set_text(ctx, &read->name, tyd_text(name)) != TYD_OK) read->name = NULL;
    read->use.expires_at = (int64_t)expiry->valuedouble;
    return NULL;
}

static const char *judge(tyd_ctx *ctx, const char *text, ticket *read) {
    const keyring *ring = tyd_module_shared(ctx);
    const char *first_dot = strchr(text, '.'), *last_dot = strrchr(text, '.');
    if (ring->count == 0) return "the setting ticket_keys names no file";
    if (first_dot == last_dot) return "it is no JWT";
    if (!is_signed(ring, text, last_dot)) return "none of ticket_keys has signed it with EdDSA";
    char json[CLAIMS_SIZE_MAX];
    cJSON *claims = cJSON_ParseWithLength(json, decode(first_dot + 1, last_dot, json, sizeof json));
    const char *fault = read_claims(ctx, claims, read);
    cJSON_Delete(claims);
    return fault;
}

tyd_status ticket_read(tyd_ctx *ctx, const char *text, ticket *read) {
    *read = (ticket){.use = DIGEST__INIT};
    const char *fault = judge(ctx, text, read);
    if (fault) {
        tyd_log(ctx, TYD_LOG_INFO, "a ticket is refused: %s", fault);
        return ACCOUNTS__REFUSAL__BAD_TICKET;
    }
    tyd_bytes signed_part = {text, (size_t)(strrchr(text, '.') - text)};
    return digest_set(ctx, &read->use, signed_part, read->use.expires_at);
}
