/* Reads the affinity mask and the cgroup's quota. */
#include "host/cpus.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/runtime.h>

#include "common/check.h"

/* Up to two numbers from a file's first line. What is missing, or is no number, is 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char text[PATH_MAX + NAME_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    char *at = file ? fgets(text, sizeof text, file) : NULL;
    for (int i = 0; i < 2; i++) numbers[i] = at ? strtoll(at, &at, 10) : 0;
    if (file) fclose(file);
}

static uint32_t folder_quota(const char *folder) {
    long long share[2];
    read_numbers(folder, "cpu.max", share);
    if (share[0] <= 0) {
        long long period[2];
        read_numbers(folder, "cpu.cfs_quota_us", share);
        read_numbers(folder, "cpu.cfs_period_us", period);
        share[1] = period[0];
    }
    if (share[0] <= 0 || share[1] <= 0) return UINT32_MAX;
    return (uint32_t)MIN((share[0] - 1) / share[1] + 1, UINT32_MAX);
}

/* A line is "id:controllers:path", with no controllers for version 2. */
static uint32_t line_quota(char *line, const char *root) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line) return UINT32_MAX;
    bool has_cpu = strcmp(controllers, "cpu") == 0 || strstr(controllers, "cpu,");
    if (controllers[0] && !has_cpu) return UINT32_MAX;

    char folder[PATH_MAX];
    size_t top = (size_t)snprintf(folder, sizeof folder, "%s/%s", root, controllers);
    if (top >= sizeof folder) return UINT32_MAX;
    snprintf(folder + top, sizeof folder - top, "%s", strsep(&line, "\n"));
    for (uint32_t quota = UINT32_MAX;;) {
        uint32_t own = folder_quota(folder);
        quota = MIN(quota, own);
        char *last_slash = strrchr(folder + top, '/');
        if (!last_slash) return quota;
        *last_slash = '\0';
    }
}

uint32_t cpus_quota(const char *membership, const char *root) {
    uint32_t quota = UINT32_MAX;
    FILE *file = fopen(membership, "re");
    if (!file) return quota;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        uint32_t own = line_quota(line, root);
        quota = MIN(quota, own);
    }
    fclose(file);
    return quota;
}

static uint32_t allowed_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

uint32_t cpus_usable(void) {
    uint32_t count = MIN(allowed_count(), TYD_CORES_MAX);
    uint32_t quota = cpus_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return MIN(count, quota);
}

bool cpus_are_filled_by(uint32_t cores) {
    return cores == allowed_count();
}

int cpus_pin(uint32_t nth) {
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0) return errno;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &set) || nth-- > 0) continue;
        CPU_ZERO(&set);
        CPU_SET(cpu, &set);
        return sched_setaffinity(0, sizeof set, &set) == 0 ? 0 : errno;
    }
    return EINVAL;
}
