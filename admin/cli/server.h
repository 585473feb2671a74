/* A server's life: load, start, announce, serve until a signal, stop. */
#pragma once

#include <tickyard/console.h>

#include "config_source.h"
#include "service_thread.h"

typedef struct {
    tyd_runtime *runtime;
    tyd_console *console;
    const char
        *data; /* the folder that it has come to use, or TYD_IN_MEMORY. NULL with a database */
    char *own_token; /* a file that lasts only as long as this run, or NULL */
    stop_signal stop;
    config_source new_settings;
    service_thread service_thread;
    char *doorway;          /* the URL of a private file that leads to the console, or NULL */
    bool has_lasting_token; /* from a file that it was given */
    bool is_stuck;          /* the runtime did not stop in time */
    bool should_rejoin;     /* as a new node */
} server;

/* What the calling thread does while the server runs. It returns an exit status, once `stop` has
 * fired or to end the server early. */
typedef int server_pastime(const server *self, void *argument);

/* Returns the exit status. With no pastime, it waits. */
int server_run(const config *settings, server_pastime *pastime, void *argument);

/* The console's page, to print on `fd`. It has the token unless others might read that there. */
const char *server_link(const server *self, int fd);
