/* OpenSSL parses the files. When it finds nothing, this says what a file is instead. */
#include "net/tls/key_pair.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <string.h>
#include <unistd.h>

#include "common/check.h"
#include "common/error.h"

#define CERTIFICATE "certificate"
#define KEY "key"

#define REFUSE(error, role, path, format, ...) \
    FAIL(error, TYD_INVALID, "the TLS %s %s " format, role, path, __VA_ARGS__)

/* Returns 0 or an errno value. The open does not wait for a pipe's writer, though reads do. */
static int read_into(char *room, const char *path, size_t *size) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return errno;
    fcntl(fd, F_SETFL, 0);
    ssize_t got;
    while ((got = read(fd, room + *size, KEY_FILE_MAX + 1 - *size)) > 0) *size += (size_t)got;
    int failure = got < 0 ? errno : 0;
    close(fd);
    return failure;
}

static tyd_status read_file(key_file *file, const char *role, tyd_error *error) {
    char *room = malloc(KEY_FILE_MAX + 1);
    if (!room) return FAIL_NO_MEMORY(error);
    file->bytes.data = room;
    int failure = read_into(room, file->path, &file->bytes.size);
    if (failure == EACCES)
        return REFUSE(error, role, file->path,
                      "can't be read: %s; the server's user, %u, must be let into it and each "
                      "folder on the way",
                      strerrordesc_np(failure), geteuid());
    if (failure)
        return REFUSE(error, role, file->path, "can't be read: %s", strerrordesc_np(failure));
    if (file->bytes.size <= KEY_FILE_MAX) return TYD_OK;
    return REFUSE(error, role, file->path, "is over %d bytes, so it must be something else",
                  KEY_FILE_MAX);
}

static void forget_file(key_file file) {
    OPENSSL_cleanse((void *)file.bytes.data, file.bytes.size);
    free((void *)file.bytes.data);
}

tyd_status key_pair_read(struct key_pair *self, const char *cert_path, const char *key_path,
                         tyd_error *error) {
    *self = (struct key_pair){0};
    key_file cert = {cert_path, {0}}, key = {key_path, {0}};
    bool is_one = strcmp(cert_path, key_path) == 0;
    tyd_status status = read_file(&cert, CERTIFICATE, error);
    if (status == TYD_OK && !is_one) status = read_file(&key, KEY, error);
    if (status == TYD_OK) status = key_pair_parse(self, cert, is_one ? cert : key, error);
    forget_file(cert);
    forget_file(key);
    return status;
}

static bool has_text(key_file file, const char *text) {
    return memmem(file.bytes.data, file.bytes.size, text, strlen(text)) != NULL;
}

static BIO *open_bytes(key_file file) {
    return BIO_new_mem_buf(file.bytes.data, (int)file.bytes.size);
}

/* Whether it is DER for one of OpenSSL's structs. */
static bool is_der_of(key_file file, const ASN1_ITEM *kind) {
    const unsigned char *at = file.bytes.data;
    ASN1_VALUE *value = ASN1_item_d2i(NULL, &at, (long)file.bytes.size, kind);
    ASN1_item_free(value, kind);
    return value != NULL;
}

/* For a file in which nothing of use was found. */
static const char *diagnose(key_file file, bool wants_key) {
    if (file.bytes.size == 0) return "is empty";
    if (memmem(file.bytes.data, file.bytes.size, "B\0E\0G\0I\0N", 9))
        return "is in UTF-16; save it as UTF-8";
    if (is_der_of(file, ASN1_ITEM_rptr(PKCS12)))
        return "is PKCS #12; make PEM of it with `openssl pkcs12 -noenc -in FILE -out NEW`";
    if (has_text(file, "BEGIN PKCS7") || is_der_of(file, ASN1_ITEM_rptr(PKCS7)))
        return "is PKCS #7; make PEM of it with `openssl pkcs7 -print_certs -in FILE -out NEW`";
    if (has_text(file, "CERTIFICATE REQUEST-")) return "is only a request for a certificate";
    if (has_text(file, "BEGIN OPENSSH")) return "is a key for SSH";
    if (wants_key && (has_text(file, "ENCRYPTED") || is_der_of(file, ASN1_ITEM_rptr(X509_SIG))))
        return "is encrypted, and a server has nobody to ask for the passphrase; decrypt it with "
               "`openssl pkey -in FILE -out NEW`";
    if (has_text(file, wants_key ? "PRIVATE KEY-" : "BEGIN CERTIFICATE"))
        return "is damaged or cut short";
    if (!wants_key && has_text(file, "PRIVATE KEY-"))
        return "holds a key, and no certificate; are the two files swapped?";
    if (wants_key && (has_text(file, "BEGIN CERTIFICATE") || is_der_of(file, ASN1_ITEM_rptr(X509))))
        return "holds a certificate, and no key; give the key's file as tls_key, or --tls-key";
    if (has_text(file, "PUBLIC KEY-")) return "holds only a public key";
    return wants_key ? "holds no private key, in PEM or DER"
                     : "holds no certificate, in PEM or DER";
}

/* Or OpenSSL would ask at the terminal. */
static int give_no_passphrase(char *into, int room, int is_writing, void *user) {
    return -1;
}

static bool add_certificate(struct key_pair *self, X509 *certificate) {
    if (certificate && sk_X509_push(self->chain, certificate) > 0) return true;
    X509_free(certificate);
    return false;
}

static tyd_status parse_certificates(struct key_pair *self, key_file file, tyd_error *error) {
    BIO *text = open_bytes(file);
    self->chain = text ? sk_X509_new_null() : NULL;
    while (self->chain &&
           add_certificate(self, PEM_read_bio_X509(text, NULL, give_no_passphrase, NULL)))
        continue;
    BIO_free(text);
    if (!self->chain) return FAIL_NO_MEMORY(error);

    /* OpenSSL passes over a block whose first line is broken, as when two files were joined. */
    int count = sk_X509_num(self->chain), begun = 0;
    const char *at = file.bytes.data, *end = at + file.bytes.size;
    for (; (at = memmem(at, (size_t)(end - at), "BEGIN CERTIFICATE-", 18)); at++) begun++;
    if (begun > count)
        return REFUSE(error, CERTIFICATE, file.path,
                      "is damaged or cut short: %d of its %d certificates can be read", count,
                      begun);
    const unsigned char *der = file.bytes.data;
    if (count > 0 || add_certificate(self, d2i_X509(NULL, &der, (long)file.bytes.size)))
        return TYD_OK;
    return REFUSE(error, CERTIFICATE, file.path, "%s", diagnose(file, false));
}

static tyd_status parse_key(struct key_pair *self, key_file file, tyd_error *error) {
    BIO *text = open_bytes(file);
    if (!text) return FAIL_NO_MEMORY(error);
    self->key = PEM_read_bio_PrivateKey(text, NULL, give_no_passphrase, NULL);
    BIO_free(text);
    const unsigned char *der = file.bytes.data;
    if (!self->key) self->key = d2i_AutoPrivateKey(NULL, &der, (long)file.bytes.size);
    return self->key ? TYD_OK : REFUSE(error, KEY, file.path, "%s", diagnose(file, true));
}

/* Some issuers' bundles begin with the root. */
static bool take_leaf(struct key_pair *self) {
    for (int i = 0; i < sk_X509_num(self->chain) && !self->leaf; i++) {
        if (X509_check_private_key(sk_X509_value(self->chain, i), self->key) == 1)
            self->leaf = sk_X509_delete(self->chain, i);
    }
    return self->leaf != NULL;
}

/* "Never" is written as the year 9999, which is past what a tyd_wall_time holds. */
static bool read_date(const ASN1_TIME *date, tyd_wall_time *time) {
    struct tm parts;
    if (!ASN1_TIME_to_tm(date, &parts)) return false;
    int64_t seconds = timegm(&parts);
    *time = TYD_SEC(MIN(MAX(seconds, 0), INT64_MAX / TYD_SEC(1)));
    return true;
}

static bool read_dates(struct key_pair *self) {
    self->expires_at = INT64_MAX;
    for (int i = 0; i < sk_X509_num(self->chain); i++) {
        const X509 *each = sk_X509_value(self->chain, i);
        tyd_wall_time start, end;
        if (!read_date(X509_get0_notBefore(each), &start) ||
            !read_date(X509_get0_notAfter(each), &end))
            return false;
        self->starts_at = MAX(self->starts_at, start);
        self->expires_at = MIN(self->expires_at, end);
    }
    return true;
}

static tyd_status parse(struct key_pair *self, key_file cert, key_file key, tyd_error *error) {
    TYD_TRY(parse_certificates(self, cert, error));
    if (!read_dates(self))
        return REFUSE(error, CERTIFICATE, cert.path, "%s", "has a date that is not valid");
    TYD_TRY(parse_key(self, key, error));
    if (!take_leaf(self))
        return REFUSE(error, KEY, key.path, "does not match the certificate %s", cert.path);
    digest_sha256(cert.bytes, self->digest);
    return TYD_OK;
}

tyd_status key_pair_parse(struct key_pair *self, key_file cert, key_file key, tyd_error *error) {
    *self = (struct key_pair){0};
    tyd_status status = parse(self, cert, key, error);
    ERR_clear_error();
    return status;
}

void key_pair_free(struct key_pair *self) {
    X509_free(self->leaf);
    sk_X509_pop_free(self->chain, X509_free);
    EVP_PKEY_free(self->key);
}
