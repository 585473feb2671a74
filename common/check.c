/* Reports a broken invariant. */
#include "common/check.h"

#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "tickyard: %s:%d: broken invariant: %s\n", file, line, condition);
    abort();
}
