/* The planted faults, in a plain program. */
#include "faults.h"

int main(void) {
    commit_fault();
    return 0;
}
