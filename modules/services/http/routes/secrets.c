/* Reads secrets, and checks tokens and signatures. */
#include "routes/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"

enum { SECRET_SIZE_MIN = 16, DIGEST_SIZE = crypto_hash_sha256_BYTES };
enum { SKEW_SECONDS_MAX = 300, SECONDS_DIGITS_MAX = 12 };

static const char *add_line(http_secrets *self, const char *line, size_t size) {
    while (size > 0 && strchr(BLANKS, line[size - 1])) size--;
    for (size_t i = 0; i < size; i++) {
        if (line[i] <= ' ' || line[i] > '~')
            return "a line has a space, or a character that is not ASCII";
    }
    if (line[0] == '"' || line[0] == '\'') return "a line begins with a quote";
    if (size < SECRET_SIZE_MIN) return "a secret has fewer than 16 characters";
    if (self->count == SECRETS_MAX) return "it has over 8 secrets";
    self->items[self->count++] = tyd_bytes_of(line, size);
    return NULL;
}

const char *http_secrets_read(http_secrets *self, tyd_bytes text) {
    self->count = 0;
    if (text.size > SECRETS_SIZE_MAX) return "it has over 4 KiB";
    if (text.size > 0) memmove(self->text, text.data, text.size);
    self->text[text.size] = '\0';
    if (strlen(self->text) < text.size) return "it is UTF-16 or binary; save it as UTF-8";
    const char *at = self->text, *fault = NULL;
    if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) at += strlen(BYTE_ORDER_MARK);
    while (!fault && *(at += strspn(at, BLANKS))) {
        size_t size = strcspn(at, "\r\n");
        if (*at != '#') fault = add_line(self, at, size);
        at += size;
    }
    return fault || self->count > 0 ? fault : "it has no secret";
}

const char *http_secrets_load(http_secrets *self, const char *folder, const char *name) {
    char path[PATH_MAX];
    self->count = 0;
    if (!folder[0]) return "the setting secrets names no folder";
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX)
        return "its path is too long";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return strerrordesc_np(errno);
    ssize_t size = read(fd, self->text, sizeof self->text);
    const char *fault = size < 0 ? strerrordesc_np(errno) : NULL;
    close(fd);
    return size < 0 ? fault : http_secrets_read(self, tyd_bytes_of(self->text, (size_t)size));
}

void http_secrets_wipe(http_secrets *self) {
    sodium_memzero(self, sizeof *self);
}

static bool skip_prefix(const char **text, const char *prefix) {
    bool is_there = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    if (is_there) *text += strlen(prefix);
    return is_there;
}

/* Digests are compared, so that not even the length shows. */
const char *http_token_fault(const http_secrets *self, const char *header) {
    if (!skip_prefix(&header, "Bearer ")) return "it has no bearer token";
    header += strspn(header, " ");
    uint8_t given[DIGEST_SIZE], wanted[DIGEST_SIZE];
    crypto_hash_sha256(given, (const uint8_t *)header, strlen(header));
    bool is_right = false;
    for (const tyd_bytes *each = self->items; each < self->items + self->count; each++) {
        crypto_hash_sha256(wanted, each->data, each->size);
        is_right |= sodium_memcmp(given, wanted, DIGEST_SIZE) == 0;
    }
    return is_right ? NULL : "its token is wrong";
}

typedef struct {
    uint8_t items[SECRETS_MAX][DIGEST_SIZE];
    size_t count;
} signatures;

static void sign(const http_secrets *self, const char *prefix, tyd_bytes body, signatures *made) {
    for (made->count = 0; made->count < self->count; made->count++) {
        tyd_bytes key = self->items[made->count];
        crypto_auth_hmacsha256_state state;
        crypto_auth_hmacsha256_init(&state, key.data, key.size);
        crypto_auth_hmacsha256_update(&state, (const uint8_t *)prefix, strlen(prefix));
        crypto_auth_hmacsha256_update(&state, body.data, body.size);
        crypto_auth_hmacsha256_final(&state, made->items[made->count]);
        sodium_memzero(&state, sizeof state);
    }
}

static bool is_among(const signatures *right, const char *text, size_t size) {
    uint8_t given[DIGEST_SIZE];
    size_t read = 0;
    int failure = size == 2 * (size_t)DIGEST_SIZE
                      ? sodium_hex2bin(given, sizeof given, text, size, NULL, &read, NULL)
                      : sodium_base642bin(given, sizeof given, text, size, NULL, &read, NULL,
                                          sodium_base64_VARIANT_ORIGINAL);
    bool is_right = false;
    for (size_t i = 0; !failure && read == DIGEST_SIZE && i < right->count; i++)
        is_right |= sodium_memcmp(given, right->items[i], DIGEST_SIZE) == 0;
    return is_right;
}

const char *http_hmac_fault(const http_secrets *self, const char *header, tyd_bytes body) {
    if (!header[0]) return "it has no signature";
    skip_prefix(&header, "sha256=");
    signatures right;
    sign(self, "", body, &right);
    return is_among(&right, header, strlen(header)) ? NULL : "its signature is wrong";
}

/* The next value of that name in "t=1,v1=ab,v1=cd", or NULL. */
static const char *find_item(const char *at, const char *name) {
    for (; *at; at += strcspn(at, ",")) {
        at += strspn(at, ", ");
        if (skip_prefix(&at, name)) return at;
    }
    return NULL;
}

const char *http_timed_hmac_fault(const http_secrets *self, const char *header, tyd_bytes body,
                                  tyd_wall_time now) {
    const char *time = find_item(header, "t=");
    size_t digits = time ? strspn(time, "0123456789") : 0;
    if (digits == 0 || digits > SECONDS_DIGITS_MAX) return "it has no signature with a time";
    char prefix[SECONDS_DIGITS_MAX + 2];
    snprintf(prefix, sizeof prefix, "%.*s.", (int)digits, time);
    signatures right;
    sign(self, prefix, body, &right);
    bool is_right = false;
    for (const char *at = header; (at = find_item(at, "v1=")); at += strcspn(at, ","))
        is_right |= is_among(&right, at, strcspn(at, ", "));
    if (!is_right) return "its signature is wrong";
    bool is_fresh = llabs(strtoll(time, NULL, 10) - now / TYD_SEC(1)) <= SKEW_SECONDS_MAX;
    return is_fresh ? NULL : "its signature's time is over 5 minutes from now";
}
