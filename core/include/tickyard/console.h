/* The console: a live page and JSON routes for one runtime, served over HTTP on loopback.
 * It is a library of its own: link tickyard::console. */
#ifndef TICKYARD_CONSOLE_H
#define TICKYARD_CONSOLE_H

#include <tickyard/runtime.h>

typedef struct tyd_console tyd_console;

typedef struct tyd_console_def {
    const char *listen; /* a loopback "HOST:PORT", port 0 to pick one; default: 127.0.0.1:7180 */
} tyd_console_def;

/* Serves a started runtime from threads of its own, which block asynchronous signals. The caller
 * stops the console before destroying the runtime. Nothing in `def` is kept. Start and stop a
 * process's consoles from one thread at a time.
 *
 * TYD_INVALID for an address that is malformed or not loopback, TYD_FAILED if the system refuses
 * it, as for a port in use, TYD_NO_MEMORY, TYD_UNSUPPORTED. */
TYD_API tyd_status tyd_console_start_sized(tyd_runtime *runtime, const tyd_console_def *def,
                                           size_t def_size, tyd_console **console,
                                           tyd_error *error);

static inline tyd_status tyd_console_start(tyd_runtime *runtime, const tyd_console_def *def,
                                           tyd_console **console, tyd_error *error) {
    return tyd_console_start_sized(runtime, def, sizeof *def, console, error);
}

/* Such as "http://127.0.0.1:7180". It lasts as long as the console does. Any thread. */
TYD_API const char *tyd_console_url(const tyd_console *console);

/* Closes the port, waits for the console's threads, and frees it. NULL is allowed. */
TYD_API void tyd_console_stop(tyd_console *console);

#endif
