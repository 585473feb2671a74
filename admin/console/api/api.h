/* The routes, which docs/openapi.json describes. */
#pragma once

#include "exchange.h"

/* These read counters. */
route_fn api_status, api_cores, api_history, api_timers, api_opcodes, api_modules, api_schema;
route_fn api_nodes;

/* These ask the cores. */
route_fn api_actors, api_actor, api_upcoming, api_clients, api_zones, api_zone, api_zone_level,
    api_slow_steps, api_client, api_names;
route_fn api_find_actor, api_stop_actor, api_cancel_timer, api_disconnect_client, api_lua_errors;

/* These read the store. */
route_fn api_keys, api_saved, api_saved_state, api_edit;

/* In a cluster, these go to every node. */
route_fn api_check, api_load, api_reload, api_rollback, api_reload_tables;

route_fn api_log_level, api_backup, api_reload_certificates, api_drain;

bool find_module(tyd_runtime *runtime, const char *name, tyd_module_info *info);

/* Logs what an action has done, and for whom, and makes that its response. */
void put_done(exchange *self, const char *format, ...) TYD_PRINTF(2, 3);

/* Why it should be sent no clients, or NULL. */
const char *server_obstacle(tyd_runtime *runtime);

/* From debug to error, and then NULL. */
extern const char *const log_level_names[];
