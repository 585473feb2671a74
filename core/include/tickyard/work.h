/* Work that blocks or takes long, run on a pool of threads apart from the cores. */
#ifndef TICKYARD_WORK_H
#define TICKYARD_WORK_H

#include <tickyard/message.h>

/* One run of a work function. It is valid until that returns, and only on its thread. */
typedef struct tyd_job tyd_job;

/* Runs on a worker, beside other jobs and every handler, so it must not touch an actor's state.
 * `input` is its own copy, aligned for any type. Its status goes back to the actor. */
typedef tyd_status tyd_work_fn(tyd_job *job, tyd_bytes input);

/* What an export of the kind "work" points to. */
typedef struct tyd_work_def {
    tyd_work_fn *fn;
} tyd_work_def;

/* An item for TYD_EXPORTS. */
#define TYD_WORK(name, function) \
    { "work", (name), &(const tyd_work_def){(function)}, sizeof(tyd_work_def) }

/* Sets the body that goes back, to a copy of `result`. TYD_INVALID, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_job_reply(tyd_job *job, tyd_bytes result);

/* False once nobody waits for the result, so that long work can give up. */
TYD_API bool tyd_job_is_wanted(const tyd_job *job);

/* True once shutdown has begun, which waits for all work, wanted or not. */
TYD_API bool tyd_job_is_shutting_down(const tyd_job *job);

/* As tyd_log, under the name of the module that exports the work. */
TYD_API void tyd_job_log(tyd_job *job, tyd_log_level level, const char *format, ...)
    TYD_PRINTF(3, 4);

typedef struct tyd_work_ask_def {
    const char *work;
    tyd_bytes body;        /* copied, as the work's input */
    uint16_t reply_opcode; /* this actor's handler for the outcome */
    tyd_duration timeout;  /* default: the `request_timeout` limit. TYD_FOREVER for none */
    uint64_t tag;          /* comes back with the outcome */
} tyd_work_ask_def;

/* Queues work. It is a request: after TYD_OK, exactly one message with `reply_opcode` follows, with
 * the work's status and result, or TYD_TIMEOUT. The work runs even if that has passed, or the actor
 * has stopped.
 *
 * TYD_NOT_FOUND for unknown work, TYD_UNKNOWN_OPCODE, TYD_LIMIT, TYD_NO_MEMORY, TYD_INVALID. */
TYD_API tyd_status tyd_work_ask(tyd_ctx *ctx, const tyd_work_ask_def *def);

#endif
