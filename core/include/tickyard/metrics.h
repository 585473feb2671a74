/* The figures that each core keeps. Any thread may read them, and reading never holds up a core. */
#ifndef TICKYARD_METRICS_H
#define TICKYARD_METRICS_H

#include <tickyard/runtime.h>

#define TYD_ALL_CORES UINT32_MAX

typedef enum tyd_metric_kind {
    TYD_COUNTER = 0, /* a total since the start */
    TYD_GAUGE,       /* a level now */
    TYD_PEAK,        /* the highest level so far; over all cores, the highest of them */
} tyd_metric_kind;

typedef struct tyd_metric_info {
    const char *name;
    const char *help;
    tyd_metric_kind kind;
    uint32_t reserved;
} tyd_metric_info;

/* Lists the metrics: static descriptions from index 0, then NULL. Names stay the same from one
 * release to the next; indexes may not. */
TYD_API const tyd_metric_info *tyd_metric_at(size_t index);

/* One core's value of a metric, or the sum over TYD_ALL_CORES.
 * TYD_NOT_FOUND for an unknown name, TYD_INVALID for an unknown core. */
TYD_API tyd_status tyd_metric_read(const tyd_runtime *runtime, uint32_t core, const char *name,
                                   uint64_t *value);

#endif
