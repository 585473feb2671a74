/* Adds to a configuration, and frees it. */
#include "cli/config.h"

#include <sys/stat.h>
#include <tickyard/game.h>

#include "common/check.h"
#include "common/error.h"
#include "common/module_path.h"
#include "support/must.h"

char *resolve_path(const char *path, place where) {
    const char *slash = where.file && path[0] != '/' ? strrchr(where.file, '/') : NULL;
    if (!slash) return must_format("%s", path);
    return must_format("%.*s/%s", (int)(slash - where.file), where.file, path);
}

char *folder_of(place where) {
    const char *slash = where.file ? strrchr(where.file, '/') : NULL;
    return slash ? must_format("%.*s", (int)(slash - where.file), where.file) : NULL;
}

bool paths_meet(const char *left, const char *right) {
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

config_module *config_add_module(config *self, const char *name, place where, problems *faults) {
    if (*name == '\0') {
        problems_add(faults, where, "a module's name is empty; give a name or a path");
        return NULL;
    }
    bool is_path = module_is_path(name);
    self->modules = must_resize(self->modules, (self->module_count + 1) * sizeof *self->modules);
    config_module *module = &self->modules[self->module_count++];
    *module = (config_module){
        .path = is_path ? resolve_path(name, where) : must_format("%s", name),
        .where = where,
    };
    return module;
}

void config_add_setting(config_module *module, const char *name, const char *value, place where) {
    module->settings =
        must_resize(module->settings, (module->setting_count + 1) * sizeof *module->settings);
    module->settings[module->setting_count++] = (tyd_setting){
        .name = must_format("%s", name),
        .value = must_format("%s", value),
        .origin = must_format("%s:%d", where.file, where.line),
    };
}

static void free_module(config_module *module) {
    for (size_t i = 0; i < module->setting_count; i++) {
        free((void *)module->settings[i].name);
        free((void *)module->settings[i].value);
        free((void *)module->settings[i].origin);
    }
    free(module->settings);
    free(module->path);
}

void config_drop_modules(config *self) {
    while (self->module_count > 0) free_module(&self->modules[--self->module_count]);
}

static void free_listener(tyd_listener_def listener) {
    free((void *)listener.listen);
    free((void *)listener.tls_cert);
    free((void *)listener.tls_key);
}

tyd_status config_add_listener(config *self, tyd_listener_def listener, tyd_error *error) {
    if (self->also_count == ALSO_LISTEN_MAX) {
        free_listener(listener);
        return FAIL(error, TYD_LIMIT, "there may be %d at most", ALSO_LISTEN_MAX);
    }
    self->also_listen[self->also_count++] = listener;
    return TYD_OK;
}

void config_drop_also_listen(config *self) {
    while (self->also_count > 0) free_listener(self->also_listen[--self->also_count]);
}

tyd_runtime_def config_listeners(const config *self) {
    return (tyd_runtime_def){
        .listen = self->listener.listen ? self->listener.listen : DEFAULT_LISTEN,
        .tls_cert = self->listener.tls_cert,
        .tls_key = self->listener.tls_key,
        .proxy_protocol = self->listener.proxy_protocol,
        .also_listen = {self->also_listen, self->also_count},
    };
}

size_t config_find_game(const config *self) {
    size_t i = 0;
    while (i < self->module_count && strcmp(self->modules[i].path, TYD_GAME_MODULE) != 0) i++;
    return i;
}

static void free_node(config_node node) {
    const char *all[] = {node.nats,    node.credentials, node.tls_ca,   node.tls_cert,
                         node.tls_key, node.name,        node.advertise};
    for (size_t i = 0; i < COUNT_OF(all); i++) free((void *)all[i]);
}

void config_free(config *self) {
    free_node(self->node);
    config_drop_modules(self);
    free(self->modules);
    free_listener(self->listener);
    config_drop_also_listen(self);
    for (size_t i = 0; i < self->origin_count; i++) free(self->origins[i]);
    free(self->origins);
    free(self->admin);
    free(self->admin_token);
    free(self->data);
    free(self->store);
}
