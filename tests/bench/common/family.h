/* The CPU time of several processes together. */
#pragma once

#include <sys/types.h>
#include <tickyard/base.h>

/* User and system time of a process, of those that its first thread has started, and so on. */
tyd_duration family_cpu(pid_t head);
