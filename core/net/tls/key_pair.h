/* A certificate, its chain and its key, from files as people get and save them. */
#pragma once

#include <openssl/x509.h>
#include <tickyard/status.h>

#include "base/digest.h"

enum { KEY_FILE_MAX = 1 << 20 };

struct key_pair {
    X509 *leaf;
    STACK_OF(X509) * chain; /* the file's other certificates, in its order */
    EVP_PKEY *key;
    tyd_wall_time starts_at; /* all of those are valid between these two */
    tyd_wall_time expires_at;
    unsigned char digest[SHA256_DIGEST_LENGTH]; /* of the certificate's file */
};

typedef struct {
    const char *path;
    tyd_bytes bytes;
} key_file;

/* Each file is PEM or DER, and the two may be one. TYD_INVALID, with the file's name and the cause
 * but none of its content. Free the pair either way. */
tyd_status key_pair_read(struct key_pair *self, const char *cert_path, const char *key_path,
                         tyd_error *error);
tyd_status key_pair_parse(struct key_pair *self, key_file cert, key_file key, tyd_error *error);
void key_pair_free(struct key_pair *self);
