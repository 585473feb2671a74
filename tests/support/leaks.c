/* Answers LeakSanitizer's question. */
#include "leaks.h"

static int is_forgiven;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void) {
    return is_forgiven;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void forgive_leaks(void) {
    is_forgiven = 1;
}
