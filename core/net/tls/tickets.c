/* OpenSSL's own key would last as long as the process, and whoever got it could open all that was
 * ever sent under TLS 1.2. These are replaced, and wiped at the first handshake after their tickets
 * have run out. */
#include "net/tls/tickets.h"

#include <openssl/core_names.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <string.h>

#include "base/clock.h"

enum { LIFETIME_SECONDS = 2 * 3600 };
enum { FAILED = -1, NO_TICKET = 0, SEALED = 1, OPENED_AND_RENEWED = 2 };

void tickets_init(struct tickets *self) {
    *self = (struct tickets){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void tickets_forget(struct tickets *self) {
    pthread_mutex_lock(&self->lock);
    OPENSSL_cleanse(&self->latest, sizeof self->latest);
    OPENSSL_cleanse(&self->former, sizeof self->former);
    pthread_mutex_unlock(&self->lock);
}

static void rotate(struct tickets *self, tyd_time now) {
    if (self->latest.ends_at <= now) {
        self->former = self->latest;
        bool is_made =
            RAND_priv_bytes((unsigned char *)&self->latest.random, sizeof self->latest.random) == 1;
        self->latest.ends_at = is_made ? now + TYD_SEC(LIFETIME_SECONDS) : 0;
    }
    if (self->former.ends_at + TYD_SEC(LIFETIME_SECONDS) <= now)
        OPENSSL_cleanse(&self->former, sizeof self->former);
}

/* The one with this name, or with NULL the latest. */
static bool find_key(struct tickets *self, const unsigned char *name, struct ticket_key *key) {
    size_t size = sizeof key->random.name;
    pthread_mutex_lock(&self->lock);
    rotate(self, clock_monotonic());
    *key = name && memcmp(name, self->latest.random.name, size) != 0 ? self->former : self->latest;
    pthread_mutex_unlock(&self->lock);
    return key->ends_at != 0 && (!name || memcmp(name, key->random.name, size) == 0);
}

static bool use_key(struct ticket_key *key, unsigned char *iv, EVP_CIPHER_CTX *cipher,
                    EVP_MAC_CTX *mac, bool is_sealing) {
    const OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6),
                                 OSSL_PARAM_END};
    return (!is_sealing || RAND_bytes(iv, EVP_MAX_IV_LENGTH) == 1) &&
           EVP_CipherInit_ex(cipher, EVP_aes_256_cbc(), NULL, key->random.cipher, iv, is_sealing) &&
           EVP_MAC_init(mac, key->random.mac, sizeof key->random.mac, digest);
}

static int on_ticket(SSL *ssl, unsigned char *name, unsigned char *iv, EVP_CIPHER_CTX *cipher,
                     EVP_MAC_CTX *mac, int is_sealing) {
    struct ticket_key key;
    int outcome = NO_TICKET;
    if (find_key(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)), is_sealing ? NULL : name, &key)) {
        if (is_sealing) memcpy(name, key.random.name, sizeof key.random.name);
        outcome = is_sealing ? SEALED : OPENED_AND_RENEWED;
        if (!use_key(&key, iv, cipher, mac, is_sealing)) outcome = FAILED;
    }
    OPENSSL_cleanse(&key, sizeof key);
    return outcome;
}

void tickets_serve(struct tickets *self, SSL_CTX *context) {
    SSL_CTX_set_app_data(context, self);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_timeout(context, LIFETIME_SECONDS);
    SSL_CTX_set_num_tickets(context, 1);
    SSL_CTX_set_tlsext_ticket_key_evp_cb(context, on_ticket);
}
