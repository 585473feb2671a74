/* Makes OpenSSL's context from a pair, and swaps one for the next. */
#include "net/tls/certificate.h"

#include <inttypes.h>
#include <openssl/ssl.h>

#include "base/clock.h"
#include "common/error.h"
#include "net/tls/stream.h"

/* Each has forward secrecy. A system's default groups may include some that take milliseconds. */
#define GROUPS "X25519:P-256:P-384"
#define CIPHERS_1_3 "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256"
#define CIPHERS_1_2 "ECDHE+AESGCM+AES128:ECDHE+AESGCM:ECDHE+CHACHA20"

#define NOTICE TYD_DAYS(14)

enum { SECURITY_BITS_MIN = 112 };

struct certificate *certificate_new(const char *cert_path, const char *key_path) {
    struct certificate *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (struct certificate){strdup(cert_path), strdup(key_path ? key_path : cert_path),
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    tickets_init(&self->tickets);
    if (self->cert_path && self->key_path) return self;
    certificate_free(self);
    return NULL;
}

void certificate_free(struct certificate *self) {
    if (!self) return;
    SSL_CTX_free(self->served.context);
    tickets_forget(&self->tickets);
    free(self->cert_path);
    free(self->key_path);
    free(self);
}

/* OpenSSL would take others, and then fail each handshake. */
static bool suits_clients(const EVP_PKEY *key) {
    char curve[16] = "";
    if (!EVP_PKEY_is_a(key, "EC"))
        return EVP_PKEY_is_a(key, "ED25519") ||
               ((EVP_PKEY_is_a(key, "RSA") || EVP_PKEY_is_a(key, "RSA-PSS")) &&
                EVP_PKEY_get_security_bits(key) >= SECURITY_BITS_MIN);
    EVP_PKEY_get_group_name(key, curve, sizeof curve, NULL);
    return strcmp(curve, SN_X9_62_prime256v1) == 0 || strcmp(curve, SN_secp384r1) == 0 ||
           strcmp(curve, SN_secp521r1) == 0;
}

static bool configure(SSL_CTX *context, const struct key_pair *pair) {
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION |
                                     SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
           SSL_CTX_set1_groups_list(context, GROUPS) &&
           SSL_CTX_set_ciphersuites(context, CIPHERS_1_3) &&
           SSL_CTX_set_cipher_list(context, CIPHERS_1_2) &&
           SSL_CTX_use_cert_and_key(context, pair->leaf, pair->key, pair->chain, true);
}

static bool is_valid_at(const served_pair *pair, tyd_wall_time now) {
    return pair->starts_at <= now && now < pair->expires_at;
}

static void write_warning(const struct certificate *self, const served_pair *pair,
                          tyd_wall_time now, tyd_error *warning) {
    bool is_early = now < pair->starts_at;
    time_t seconds = (is_early ? pair->starts_at : pair->expires_at) / TYD_SEC(1);
    char date[sizeof "2000-01-01 00:00 UTC"];
    strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC", gmtime_r(&seconds, &(struct tm){0}));
    if (!is_valid_at(pair, now)) {
        error_write(warning, "the TLS certificate %s %s %s, so clients refuse it", self->cert_path,
                    is_early ? "is not valid until" : "expired at", date);
    } else if (pair->expires_at - now <= NOTICE) {
        int64_t hours = (pair->expires_at - now) / TYD_HOURS(1);
        error_write(warning, "the TLS certificate %s expires in %" PRId64 " %s, at %s",
                    self->cert_path, hours < 48 ? hours : hours / 24,
                    hours == 1   ? "hour"
                    : hours < 48 ? "hours"
                                 : "days",
                    date);
    }
}

/* Only a holder of the lock may follow the copy's `context`. */
static served_pair copy_served(struct certificate *self) {
    pthread_mutex_lock(&self->lock);
    served_pair served = self->served;
    pthread_mutex_unlock(&self->lock);
    return served;
}

tyd_wall_time certificate_review(struct certificate *self, tyd_error *warning) {
    served_pair served = copy_served(self);
    warning->message[0] = '\0';
    write_warning(self, &served, clock_read(CLOCK_REALTIME), warning);
    return served.expires_at;
}

/* The old pair may have been replaced because it leaked, so its tickets go with it. */
static void serve(struct certificate *self, served_pair next) {
    tickets_serve(&self->tickets, next.context);
    pthread_mutex_lock(&self->lock);
    SSL_CTX *former = self->served.context;
    self->served = next;
    pthread_mutex_unlock(&self->lock);
    tickets_forget(&self->tickets);
    SSL_CTX_free(former);
}

tyd_status certificate_take(struct certificate *self, const struct key_pair *pair, bool *is_new,
                            tyd_error *error) {
    served_pair former = copy_served(self), next = {NULL, pair->starts_at, pair->expires_at, {0}};
    memcpy(next.digest, pair->digest, sizeof next.digest);
    bool differs = memcmp(next.digest, former.digest, sizeof next.digest) != 0;
    if (is_new) *is_new = differs;
    if (!differs) return TYD_OK;

    /* One that is out of date is better than none, since other listeners must still start. */
    tyd_wall_time now = clock_read(CLOCK_REALTIME);
    if (is_valid_at(&former, now) && !is_valid_at(&next, now)) {
        write_warning(self, &next, now, error);
        return TYD_INVALID;
    }
    if (!suits_clients(pair->key))
        return FAIL(error, TYD_INVALID,
                    "the TLS key %s is %s of %d bits, of a kind that clients refuse; use ECDSA "
                    "with P-256, or RSA of 2048 bits or more",
                    self->key_path, EVP_PKEY_get0_type_name(pair->key),
                    EVP_PKEY_get_bits(pair->key));
    next.context = SSL_CTX_new(TLS_server_method());
    if (!next.context || !configure(next.context, pair)) {
        SSL_CTX_free(next.context);
        return FAIL(error, TYD_INVALID, "the TLS certificate %s can't be used: %s", self->cert_path,
                    tls_take_error());
    }
    serve(self, next);
    return TYD_OK;
}

tyd_status certificate_load(struct certificate *self, bool *is_new, tyd_error *error) {
    struct key_pair pair;
    tyd_status status = key_pair_read(&pair, self->cert_path, self->key_path, error);
    if (status == TYD_OK) status = certificate_take(self, &pair, is_new, error);
    key_pair_free(&pair);
    return status;
}

SSL *certificate_accept(struct certificate *self) {
    pthread_mutex_lock(&self->lock);
    SSL_CTX *context = self->served.context;
    SSL_CTX_up_ref(context);
    pthread_mutex_unlock(&self->lock);
    SSL *ssl = SSL_new(context);
    SSL_CTX_free(context);
    if (ssl) SSL_set_accept_state(ssl);
    return ssl;
}
