/* The planted faults, under Criterion, whose runner ignores a test's exit status by default. */
#include <criterion/criterion.h>

#include "faults.h"

Test(sanitizer, finds_the_planted_fault) {
    commit_fault();
}
