/* Codes base64 with OpenSSL, which by itself would pass over some faults. */
#include "protobuf/base64.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

char *base64_write(tyd_bytes bytes) {
    unsigned char *text = malloc((bytes.size + 2) / 3 * 4 + 1);
    if (text) EVP_EncodeBlock(text, bytes.data, (int)bytes.size);
    return (char *)text;
}

bool base64_read(const char *text, unsigned char *bytes, size_t *size) {
    size_t digits = strspn(text, DIGITS), padding = strspn(text + digits, "="), rest = digits % 4;
    if (text[digits + padding] || rest == 1 || (padding > 0 && (!rest || rest + padding != 4)))
        return false;
    int whole = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)(digits - rest));
    unsigned char last[] = "AAAA";
    memcpy(last, text + digits - rest, rest);
    *size = digits * 3 / 4;
    return whole >= 0 && (!rest || EVP_DecodeBlock(bytes + whole, last, 4) >= 0);
}
