/* The CPU time of several processes together. */
#include "common/family.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "common/bench.h"

tyd_duration family_cpu(pid_t head) {
    char path[sizeof "/proc/-2147483648/task/-2147483648/children"];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", head, head);
    FILE *children = fopen(path, "r");
    clockid_t clock;
    struct timespec own;
    bool is_there = clock_getcpuclockid(head, &clock) == 0 && clock_gettime(clock, &own) == 0;
    REQUIRE(children || !is_there);
    tyd_duration used = is_there ? TYD_SEC(own.tv_sec) + own.tv_nsec : 0;
    for (char child[12]; children && fscanf(children, "%11s", child) == 1;)
        used += family_cpu((pid_t)strtol(child, NULL, 10));
    if (children) fclose(children);
    return used;
}
