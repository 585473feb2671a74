/* Turns a text into the key of a topic or a group. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/body.h>
#include <tickyard/event.h>

#include "base/digest.h"

/* Hashes have the numbers below this, so that no text can spell another's hash. */
#define LEAST_SPELT (-(1LL << 62))

/* Only as printf spells it, so that no two texts have one number. */
static bool spells_integer(tyd_bytes text, long long *number) {
    char given[sizeof "-9223372036854775808"] = "", spelt[sizeof given];
    if (text.size == 0 || text.size >= sizeof given) return false;
    memcpy(given, text.data, text.size);
    *number = strtoll(given, NULL, 10);
    return (*number || given[0] == '0') &&
           (size_t)snprintf(spelt, sizeof spelt, "%lld", *number) == text.size &&
           memcmp(spelt, given, text.size) == 0;
}

uint64_t tyd_key_of(tyd_bytes text) {
    long long number;
    if (spells_integer(text, &number) && number >= LEAST_SPELT) return (uint64_t)number;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    digest_sha256(text, digest);
    tyd_reader start = tyd_reader_of(TYD_BODY(digest));
    return UINT64_C(1) << 63 | tyd_read_u64(&start) >> 2;
}
