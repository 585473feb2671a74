/* Planted faults, which prove that a sanitizer's finding fails the run. */
#pragma once

/* Commits the fault that the environment variable FAULT names, if any. */
void commit_fault(void);
