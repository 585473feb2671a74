/* Reloads what has changed on the disk. The runtime logs each outcome. */
#include "watch.h"

static watched watched_from(uint64_t mark) {
    return (watched){mark, mark};
}

/* Each path is followed anew, so a link that now leads elsewhere is a change. */
static uint64_t mark_of_certificates(const tyd_runtime *runtime) {
    uint64_t mark = NO_FILE;
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(runtime, i, &each) == TYD_OK; i++)
        mark += mark_of_file(each.tls_cert) + mark_of_file(each.tls_key);
    return mark;
}

watch watch_of(tyd_runtime *runtime, const config *settings) {
    watch self = {runtime, .modules = module_watch_of(runtime, settings)};
    self.tables = watched_from(mark_of_folder(find_tables_folder(runtime)));
    self.certificates = watched_from(mark_of_certificates(runtime));
    return self;
}

void watch_free(watch *self) {
    module_watch_free(&self->modules);
}

static void reload_tables(const watch *self) {
    tyd_actor tables = tyd_runtime_find(self->runtime, TYD_TABLES_SERVICE);
    tyd_status status = tyd_post(self->runtime, tables, TYD_OP_RELOAD_TABLES, TYD_NO_BODY);
    if (status == TYD_OK) return;
    tyd_runtime_log(self->runtime, TYD_LOG_ERROR, "can't ask for a reload of the tables: %s",
                    tyd_status_text(status));
}

void watch_look(watch *self) {
    module_watch_look(&self->modules);
    if (watched_is_due(&self->tables, mark_of_folder(find_tables_folder(self->runtime))))
        reload_tables(self);
    if (watched_is_due(&self->certificates, mark_of_certificates(self->runtime)))
        tyd_runtime_reload_certificates(self->runtime, NULL);
}

void watch_reload_now(watch *self) {
    tyd_runtime_log(self->runtime, TYD_LOG_INFO, "reloading what has changed, on SIGHUP");
    module_watch_reload(&self->modules);
    if (find_tables_folder(self->runtime)) reload_tables(self);
    tyd_runtime_reload_certificates(self->runtime, NULL);
}
