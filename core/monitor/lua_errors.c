/* Lists the latest errors of each core's Lua. */
#include "base/script.h"
#include "monitor/rows.h"

static void fill_row(lua_error_row *row, const struct script_error *error, struct shard *shard) {
    _Static_assert(sizeof row->traceback == sizeof error->traceback, "a row has all of it");
    tyd_duration age = shard_now(shard) - error->time;
    tyd_wall_time last_at = shard->reactor->ops->wall_now(shard->reactor) - age;
    *row = (lua_error_row){row->head, last_at, error->actor, .count = error->count};
    memcpy(row->module, error->module, sizeof row->module);
    memcpy(row->actor_type, error->actor_type, sizeof row->actor_type);
    memcpy(row->traceback, error->traceback, sizeof row->traceback);
}

static bool copy_errors(struct shard *shard, void *best) {
    for (size_t i = 0; shard->interpreter && i < SCRIPT_ERRORS_KEPT; i++) {
        const struct script_error *error = &shard->interpreter->errors[i];
        if (error->count == 0) continue;
        lua_error_row *row = ranking_offer(best, ~(uint64_t)error->time, shard->core);
        if (row) fill_row(row, error, shard);
    }
    return true;
}

tyd_status tyd_monitor_lua_errors(tyd_runtime *runtime, row_list *errors) {
    ranking asked = ranking_of(sizeof(lua_error_row), MIN(errors->limit, SCRIPT_ERRORS_KEPT));
    return query_for_list(NULL, runtime, copy_errors, TYD_BODY(asked), errors);
}
