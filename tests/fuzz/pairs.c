/* Has OpenSSL sign a certificate with its own key. */
#include "pairs.h"

#include <openssl/pem.h>

static tyd_bytes contents_of(BIO *file) {
    char *data;
    long size = BIO_get_mem_data(file, &data);
    CHECK(size > 0);
    return tyd_bytes_of(data, (size_t)size);
}

pair_files make_pair_files(bool is_der) {
    static BIO *kept[2][2];
    BIO **files = kept[is_der];
    CHECK(!files[0] && (files[0] = BIO_new(BIO_s_mem())) && (files[1] = BIO_new(BIO_s_mem())));
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    X509 *cert = X509_new();
    CHECK(key && cert && X509_set_pubkey(cert, key));
    CHECK(X509_gmtime_adj(X509_getm_notBefore(cert), 0));
    CHECK(ASN1_TIME_set_string(X509_getm_notAfter(cert), "99991231235959Z"));
    CHECK(X509_sign(cert, key, EVP_sha256()));
    CHECK(is_der ? i2d_X509_bio(files[0], cert) : PEM_write_bio_X509(files[0], cert));
    CHECK(is_der ? i2d_PrivateKey_bio(files[1], key)
                 : PEM_write_bio_PrivateKey(files[1], key, NULL, NULL, 0, NULL, NULL));
    X509_free(cert);
    EVP_PKEY_free(key);
    return (pair_files){contents_of(files[0]), contents_of(files[1])};
}
