/* What running game code can learn from its core: time, chance, settings and the log. */
#ifndef TICKYARD_CONTEXT_H
#define TICKYARD_CONTEXT_H

#include <tickyard/status.h>

/* The first argument of every handler and hook. It is valid until that function returns, and only
 * on its thread; so is every call that takes one. */
typedef struct tyd_ctx tyd_ctx;

/* The core's clock. It is cached, and read again after each wait, and often within a long step. */
TYD_API tyd_time tyd_now(const tyd_ctx *ctx);

/* The core that this code runs on, from 0, and how many the runtime has. */
TYD_API uint32_t tyd_core_index(const tyd_ctx *ctx);
TYD_API uint32_t tyd_core_count(const tyd_ctx *ctx);

/* Whether shutdown has begun, so that a stop hook can tell that from a stop of its actor alone.
 * It is true too in an actor that is stopping to move to another node. */
TYD_API bool tyd_is_shutting_down(const tyd_ctx *ctx);

/* Whether this is the simulator, where a module must start no thread, and leave the network alone.
 */
TYD_API bool tyd_is_simulated(const tyd_ctx *ctx);

/* A uniform number below `bound`, or any 64 bits if `bound` is 0. The simulator replays these
 * from its seed. Not for secrets. */
TYD_API uint64_t tyd_random(tyd_ctx *ctx, uint64_t bound);

typedef enum tyd_log_level {
    TYD_LOG_DEBUG = -1,
    TYD_LOG_INFO = 0,
    TYD_LOG_WARNING = 1,
    TYD_LOG_ERROR = 2,
} tyd_log_level;

/* Logs one line of up to 400 bytes under the module's name, with control characters escaped. It
 * never blocks: if the log can't keep up, the line is dropped and counted. */
TYD_API void tyd_log(tyd_ctx *ctx, tyd_log_level level, const char *format, ...) TYD_PRINTF(3, 4);

#endif
