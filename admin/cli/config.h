/* A server's configuration. */
#pragma once

#include <tickyard/runtime.h>

#include "arguments.h"
#include "base/endpoint.h"

#define DEFAULT_LISTEN "127.0.0.1:7100"
#define DEFAULT_ADMIN "127.0.0.1:7180"
#define DEFAULT_DATA "tickyard-data"

enum { ALSO_LISTEN_MAX = TYD_LISTENERS_MAX - 1 };

/* A module to load. It owns its strings, and those of its settings. */
typedef struct {
    char *path;
    place where;
    tyd_setting *settings;
    size_t setting_count;
} config_module;

/* It owns its strings, and each may be NULL. */
typedef struct {
    const char *nats; /* it may have passwords */
    const char *credentials;
    const char *tls_ca;
    const char *tls_cert;
    const char *tls_key;
    const char *name;
    const char *advertise;
} config_node;

typedef struct {
    const char *path;          /* of its file, if that can be read again; or NULL */
    tyd_listener_def listener; /* it owns the strings of these */
    tyd_listener_def also_listen[ALSO_LISTEN_MAX];
    size_t also_count;
    char **origins;
    size_t origin_count;
    char *admin;
    place admin_where;
    char *admin_token;       /* a path, or NULL */
    char *data;              /* or NULL */
    char *store;             /* a URL, or NULL. It may have a password */
    bool data_is_optional;   /* if the folder can't be used, the store is kept in memory */
    size_t unresolved_hosts; /* among the problems */
    bool watch;
    config_node node;
    uint32_t cores;
    tyd_backend backend;
    tyd_log_level log_level;
    tyd_log_format log_format;
    tyd_limits limits;
    config_module *modules;
    size_t module_count;
    const char *encoding; /* from the flag, or NULL */
} config;

void config_free(config *self);

/* The place of "game" among the modules, or else their count. */
size_t config_find_game(const config *self);

/* A path from the folder of `where`, for the caller to free. */
char *resolve_path(const char *path, place where);

/* That folder, for the caller to free, or NULL if it is the working one. */
char *folder_of(place where);

/* Whether both lead to one file that is there. */
bool paths_meet(const char *left, const char *right);

/* Adds a module by name, or by a path from the folder of `where`. The result lasts until the next
 * is added. NULL after adding a problem. */
config_module *config_add_module(config *self, const char *name, place where, problems *faults);
void config_add_setting(config_module *module, const char *name, const char *value, place where);

void config_drop_modules(config *self);

/* Takes over its strings. TYD_LIMIT. */
tyd_status config_add_listener(config *self, tyd_listener_def listener, tyd_error *error);
void config_drop_also_listen(config *self);

/* A runtime's definition that has just its listeners. */
tyd_runtime_def config_listeners(const config *self);
