/* The console: a live page and JSON routes for one runtime, served over HTTP.
 * It is a library of its own: link tickyard::console. */
#ifndef TICKYARD_CONSOLE_H
#define TICKYARD_CONSOLE_H

#include <tickyard/runtime.h>

typedef struct tyd_console tyd_console;

typedef struct tyd_console_def {
    const char *listen; /* "HOST:PORT", port 0 to pick one; default: 127.0.0.1:7180 */
    /* Holds the token, and is made if it is missing. Beyond loopback it is required. Without one,
     * the token is random, and only tyd_console_link has it. */
    const char *token_file;
} tyd_console_def;

/* Serves a started runtime from threads of its own, which block asynchronous signals. The caller
 * stops the console before destroying the runtime. Nothing in `def` is kept. Start and stop a
 * process's consoles from one thread at a time.
 *
 * TYD_INVALID for a bad address or token file, or a runtime that is not running, TYD_FAILED if the
 * system refuses it, as for a port in use, TYD_NO_MEMORY. */
TYD_API tyd_status tyd_console_start(tyd_runtime *runtime, const tyd_console_def *def,
                                     tyd_console **console, tyd_error *error);

/* Such as "http://127.0.0.1:7180". It lasts as long as the console does. Any thread. */
TYD_API const char *tyd_console_url(const tyd_console *console);

/* The same with the token, which lets a browser in. Keep it from whoever should not act on the
 * server. */
TYD_API const char *tyd_console_link(const tyd_console *console);

/* Closes the port, waits for the console's threads, and frees it. NULL is allowed. */
TYD_API void tyd_console_stop(tyd_console *console);

#endif
