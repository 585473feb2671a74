/* The CPUs that this process may use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Those in its affinity mask, capped by its cgroup's quota and by TYD_CORES_MAX. At least 1. */
uint32_t cpus_usable(void);

/* The quota of a cgroup and its ancestors in whole CPUs, rounded up, or UINT32_MAX for none.
 * `membership` is the path of a file such as /proc/self/cgroup, and `root` where cgroups are. */
uint32_t cpus_quota(const char *membership, const char *root);

/* Pins the calling thread to the nth CPU of its mask. Returns 0 or an errno value. */
int cpus_pin(uint32_t nth);

/* Only then are cores pinned. With CPUs to spare, each server of a machine would pick the same. */
bool cpus_are_filled_by(uint32_t cores);
