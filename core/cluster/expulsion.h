/* The end of a node that can't go on. It is as a crash, which the others know how to handle. */
#pragma once

#include "cluster/state.h"

/* Any thread. No game code runs after this. */
void cluster_expel(struct cluster *self, const char *why);

/* What can't be refused must not be dropped either, so that is the end too. */
static inline void cluster_need(struct cluster *self, bool has_memory) {
    if (UNLIKELY(!has_memory)) cluster_expel(self, "memory has run out for its links");
}

#define CLUSTER_LOG(self, level, ...) \
    logger_print(&(self)->shared->log, logger_write, level, LOG_NO_CORE, __VA_ARGS__)
