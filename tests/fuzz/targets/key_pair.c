/* A certificate's file and its key's. The input is both, with a mark between, or one that has both.
 */
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "net/tls/certificate.h"
#include "pairs.h"

#define BETWEEN "<KEY>"

enum { INPUT_MAX = 4096 };

static void check_served(const struct key_pair *pair) {
    CHECK(X509_check_private_key(pair->leaf, pair->key) == 1);
    CHECK(pair->starts_at >= 0 && pair->expires_at >= 0);
    struct certificate *certificate = certificate_new("a.crt", "a.key");
    tyd_error error;
    if (certificate_take(certificate, pair, NULL, &error) == TYD_OK) {
        CHECK(certificate_review(certificate, &error) == pair->expires_at);
        SSL *ssl = certificate_accept(certificate);
        CHECK(ssl && SSL_get_certificate(ssl));
        SSL_free(ssl);
    }
    CHECK(!error.message[0] || strstr(error.message, " a.crt ") ||
          strstr(error.message, " a.key "));
    certificate_free(certificate);
}

static void run(tyd_bytes input) {
    key_file cert = {"a.crt", input}, key = {"a.key", input};
    const char *mark = memmem(input.data, input.size, BETWEEN, strlen(BETWEEN));
    if (mark) {
        cert.bytes.size = (size_t)(mark - (const char *)input.data);
        key.bytes =
            (tyd_bytes){mark + strlen(BETWEEN), input.size - cert.bytes.size - strlen(BETWEEN)};
    }
    struct key_pair pair;
    tyd_error error;
    tyd_status status = key_pair_parse(&pair, cert, key, &error);
    CHECK(ERR_peek_error() == 0);
    if (status == TYD_OK) {
        check_served(&pair);
    } else {
        CHECK(status == TYD_INVALID);
        CHECK(strstr(error.message, " a.crt ") || strstr(error.message, " a.key "));
    }
    key_pair_free(&pair);
    ERR_clear_error();
}

static void add_joined(tyd_bytes first, const char *between, tyd_bytes second) {
    char seed[INPUT_MAX];
    tyd_writer writer = tyd_writer_of(seed, sizeof seed);
    tyd_write_bytes(&writer, first);
    tyd_write_bytes(&writer, tyd_text(between));
    tyd_write_bytes(&writer, second);
    add_seed(tyd_written(&writer));
}

static void sow(void) {
    pair_files pem = make_pair_files(false), der = make_pair_files(true);
    add_joined(pem.cert, BETWEEN, pem.key);
    add_joined(pem.key, "\xef\xbb\xbf", pem.cert);
    add_joined(pem.key, BETWEEN, pem.cert);
    add_joined(der.cert, BETWEEN, der.key);
    add_joined(der.cert, BETWEEN, pem.key);
    add_seed(LITERAL("-----BEGIN PKCS7-----\nCERTIFICATE REQUEST- BEGIN OPENSSH ENCRYPTED"));
}

const fuzz_target key_pair_target = {"key_pair", INPUT_MAX, .sow = sow, .run = run};
