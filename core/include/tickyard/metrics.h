/* The figures that each core keeps. Any thread may read them, and reading never holds up a core. */
#ifndef TICKYARD_METRICS_H
#define TICKYARD_METRICS_H

#include <tickyard/runtime.h>

#define TYD_ALL_CORES UINT32_MAX

typedef struct tyd_metric_info {
    const char *name;
    const char *help;
    tyd_metric_kind kind;
} tyd_metric_info;

/* Lists the metrics: static descriptions from index 0, then NULL. Names stay the same from one
 * release to the next; indexes may not. */
TYD_API const tyd_metric_info *tyd_metric_at(size_t index);

/* One core's value of one of those, or over TYD_ALL_CORES their sum, or a peak's highest. Once the
 * runtime has started, "module_NAME" is a module's own counter or gauge, or how many values its
 * histogram has had. TYD_NOT_FOUND for an unknown name, TYD_INVALID for an unknown core. */
TYD_API tyd_status tyd_metric_read(const tyd_runtime *runtime, uint32_t core, const char *name,
                                   int64_t *value);

/* Each call below reads one core. TYD_INVALID for an unknown one, or before the start. */

/* The timers that one module has started with one label. The strings last as the runtime does. */
typedef struct tyd_label_figures {
    const char *module;
    const char *label; /* "" for those with none */
    uint64_t timers;   /* live now */
    uint64_t started;
    uint64_t fired;
} tyd_label_figures;

/* From index 0. Each core has its own order, and only adds to it. TYD_NOT_FOUND past the last. */
TYD_API tyd_status tyd_label_read(const tyd_runtime *runtime, uint32_t core, size_t index,
                                  tyd_label_figures *figures);

/* Game code that has run for longer than the `handler_timeout` limit, and is running still. The
 * strings last as the runtime does. */
typedef struct tyd_stuck {
    const char *module;
    const char *actor_type; /* "" in a module's hook */
    const char *hook;       /* such as "on_stop", or "" in a handler */
    tyd_actor actor;
    uint64_t opcode;
    tyd_duration duration; /* at least */
} tyd_stuck;

/* TYD_NOT_FOUND if the core is not stuck. TYD_ALL_CORES finds the first that is. */
TYD_API tyd_status tyd_stuck_read(const tyd_runtime *runtime, uint32_t core, tyd_stuck *stuck);

/* Room for every bucket of a histogram. */
#define TYD_BUCKETS_MAX 1024

typedef struct tyd_bucket {
    tyd_duration max; /* at most 1/16 above any value in it */
    uint64_t count;
} tyd_bucket;

/* Lists a histogram's buckets that are not empty, lowest first. "timer_lateness" is the time from
 * a timer's tick to its handler, or to the queueing of its work. "step_time" is the length of a
 * core's step, without its sleep. TYD_NOT_FOUND for another name. */
TYD_API tyd_status tyd_histogram_read(const tyd_runtime *runtime, uint32_t core, const char *name,
                                      tyd_bucket buckets[TYD_BUCKETS_MAX], size_t *count);

#endif
