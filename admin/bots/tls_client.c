/* Sets OpenSSL up as a client. */
#include "bots/tls_client.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>

#include "common/error.h"
#include "support/must.h"

static bool is_address(const char *host) {
    struct in6_addr ignored;
    return inet_pton(AF_INET, host, &ignored) == 1 || inet_pton(AF_INET6, host, &ignored) == 1;
}

tyd_status tls_client_open(const tls_client_def *def, SSL_CTX **made, tyd_error *error) {
    SSL_CTX *context = must_have(SSL_CTX_new(TLS_client_method()));
    X509_VERIFY_PARAM *checks = SSL_CTX_get0_param(context);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    bool has_host = is_address(def->host) ? X509_VERIFY_PARAM_set1_ip_asc(checks, def->host)
                                          : X509_VERIFY_PARAM_set1_host(checks, def->host, 0);
    bool has_roots = def->ca_path ? SSL_CTX_load_verify_file(context, def->ca_path)
                                  : SSL_CTX_set_default_verify_paths(context);
    *made = has_host && has_roots ? context : NULL;
    if (*made) return TYD_OK;
    SSL_CTX_free(context);
    if (!has_host) return FAIL(error, TYD_FAILED, "no certificate can be for \"%.80s\"", def->host);
    return FAIL(error, TYD_FAILED, "can't read any PEM certificate from %s",
                def->ca_path ? def->ca_path : "the system's store");
}

void tls_client_start(struct tls_stream *stream, SSL_CTX *context, const tls_client_def *def) {
    SSL *ssl = must_have(SSL_new(context));
    SSL_set_connect_state(ssl);
    if (!is_address(def->host)) SSL_set_tlsext_host_name(ssl, def->host);
    tls_start(stream, ssl);
}

void tls_client_explain(const struct tls_stream *stream, tyd_error *error) {
    long verdict = SSL_get_verify_result(stream->ssl);
    bool is_stranger = verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
                       verdict == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
                       verdict == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN;
    if (verdict == X509_V_OK) {
        error_write(error, "TLS failed: %s", stream->fault);
    } else {
        error_write(error, "the server's certificate is refused: %s%s",
                    X509_verify_cert_error_string(verdict),
                    is_stranger ? "; to trust its issuer, give that as --tls-ca" : "");
    }
}
